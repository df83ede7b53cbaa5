// Exercises result types: validation steps that return `{ ok, value }` or `{ ok, error }`, composed by `pipe`.
const scale = Number(process.argv[2] ?? 1);

type Result<T> = { ok: true; value: T } | { ok: false; error: string };
const ok = <T>(value: T): Result<T> => ({ ok: true, value });
const fail = (error: string): Result<never> => ({ ok: false, error });
const pipe = <T>(...steps: ((value: T) => Result<T>)[]) => (value: T) =>
  steps.reduce((result, step) => (result.ok ? step(result.value) : result), ok(value));

interface Booking {
  nights: number;
  guests: number;
  rate: number;
  coupon?: { percent: number };
  total?: number;
}

const within = (field: "nights" | "guests", low: number, high: number) => (booking: Booking) =>
  booking[field] >= low && booking[field] <= high ? ok(booking) : fail(field);
const price = (booking: Booking) => ok({ ...booking, total: booking.nights * booking.rate * (1 + booking.guests / 10) });
const discount = (booking: Booking) => {
  const percent = booking.coupon?.percent ?? 0;
  return percent > 50 ? fail("coupon") : ok({ ...booking, total: (booking.total! * (100 - percent)) / 100 });
};
const check = pipe<Booking>(within("nights", 1, 28), within("guests", 1, 6), price, discount);

let seed = 29;
const random = (bound: number) => (seed = (seed * 48271) % 2147483647) % bound;
const errors: Record<string, number> = {};
let revenue = 0;
for (let i = 0; i < 2_500_000 * scale; i++) {
  const booking: Booking = { nights: random(32), guests: random(8), rate: 40 + random(200) };
  if (random(3) === 0) booking.coupon = { percent: random(60) };
  const result = check(booking);
  if (result.ok) revenue += result.value.total!;
  else errors[result.error] = (errors[result.error] ?? 0) + 1;
}
console.log(`revenue ${revenue.toFixed(0)} ${JSON.stringify(errors)}`);
