// A counter that starts at -0 keeps its sign, and stays in optimised code.
// stats default: guard_exits == 0
function offsets(radius: number): string {
  const seen: string[] = [];
  for (let d = -radius; d <= radius; d++) seen.push(Object.is(d, -0) ? "-0" : String(1 / d));
  return seen.join(" ");
}
function alternate(start: number, steps: number): number {
  let value = start | 0;
  for (let i = 0; i < steps; i++) value = -value;
  return value;
}
for (let i = 0; i < 3; i++) console.log(offsets(i), alternate(0, i), alternate(7, i));
