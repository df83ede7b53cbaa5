// Exercises Records: balances and totals kept in plain objects with computed string keys.
const scale = Number(process.argv[2] ?? 1);

const CURRENCIES = ["usd", "eur", "gbp", "jpy"] as const;
type Currency = (typeof CURRENCIES)[number];
const RATES: Record<Currency, number> = { usd: 1, eur: 1.09, gbp: 1.27, jpy: 0.0067 };
const ACCOUNTS = Array.from({ length: 300 }, (_, i) => `account-${i}`);

let seed = 17;
function random(bound: number) {
  seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return (seed >>> 9) % bound;
}

function transfers(count: number) {
  return Array.from({ length: count }, () => ({
    from: ACCOUNTS[random(ACCOUNTS.length)],
    to: ACCOUNTS[random(ACCOUNTS.length)],
    currency: CURRENCIES[random(CURRENCIES.length)],
    cents: random(50_000),
  }));
}

function settle(batch: ReturnType<typeof transfers>) {
  const balances: Record<string, Record<Currency, number>> = {};
  const wallet = (name: string) => (balances[name] ??= { usd: 0, eur: 0, gbp: 0, jpy: 0 });
  for (const { from, to, currency, cents } of batch) {
    wallet(from)[currency] -= cents;
    wallet(to)[currency] += cents;
  }
  return balances;
}

const days: Record<string, number> = {};
let largest = 0;
for (let day = 0; day < 500 * scale; day++) {
  for (const [name, wallet] of Object.entries(settle(transfers(5000)))) {
    const worth = CURRENCIES.reduce((total, currency) => total + wallet[currency] * RATES[currency], 0);
    if (worth > 0) days[name] = (days[name] ?? 0) + 1;
    largest = Math.max(largest, worth);
  }
}
console.log(`largest ${largest.toFixed(2)}`);
console.log(`days in credit ${ACCOUNTS.slice(0, 6).map((name) => days[name]).join(" ")}`);
