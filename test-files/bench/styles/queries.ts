// Exercises a fluent query builder over `any` rows: filters by field name, grouping and ordering.
const scale = Number(process.argv[2] ?? 1);

const OPERATORS: Record<string, (a: any, b: any) => boolean> = {
  "=": (a, b) => a === b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
};

const query = (rows: any[]) => ({
  where: (field: string, operator: string, value: any) => query(rows.filter((row) => OPERATORS[operator](row[field], value))),
  orderBy: (field: string) => query(rows.toSorted((a, b) => b[field] - a[field])),
  sumBy(group: string, field: string) {
    const sums = new Map<any, number>();
    for (const row of rows) sums.set(row[group], (sums.get(row[group]) ?? 0) + row[field]);
    return query([...sums].map(([key, total]) => ({ key, total })));
  },
  get first() {
    return rows[0];
  },
});

let seed = 19;
const random = (bound: number) => (seed = (seed * 48271) % 2147483647) % bound;
const REGIONS = ["north", "south", "east", "west"];
const sales = Array.from({ length: 4000 }, (_, id) => ({
  id,
  region: REGIONS[random(4)],
  seller: random(60),
  units: 1 + random(20),
  price: random(4000) / 8,
}));

let checksum = 0;
for (let i = 0; i < 2500 * scale; i++) {
  const best = query(sales).where("region", "=", REGIONS[i % 4]).where("price", ">", i % 200).where("units", "<", 18)
    .sumBy("seller", "units").orderBy("total").first;
  checksum = (checksum * 31 + best.key + best.total) % 1_000_003;
}
console.log(`checksum ${checksum}`);
