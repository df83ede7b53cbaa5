// Computed keys on small literals: their own keys, equal strings made at run time, and keys that they lack.
const keys = ["north", "south", ["ea", "st"].join(""), "up", "toString"];
function tally(rounds: number, freeze: boolean) {
  const totals: Record<string, number> = { north: 0, south: 10, east: 20 };
  if (freeze) Object.freeze(totals);
  const seen: string[] = [];
  for (let i = 0; i < rounds; i++) {
    const key = keys[i % keys.length];
    seen.push(typeof totals[key]);
    totals[key] = i;
  }
  return [totals, seen.join(" ")];
}
for (let i = 0; i < 4; i++) console.log(tally(3 * i + 1, i === 2));
