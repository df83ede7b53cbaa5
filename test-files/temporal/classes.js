// Each class of Temporal: arithmetic, text, printing, errors, and the order in which arguments are read.
const { Duration, Instant, Now, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, ZonedDateTime } = Temporal;

const date = PlainDate.from("2024-01-31");
const zoned = ZonedDateTime.from("2024-03-09T02:30[America/New_York]");
for (const value of [
  date.add({ months: 1 }),
  date.until("2030-06-01", { largestUnit: "years" }),
  Duration.from({ minutes: -1000 }).round({ largestUnit: "days" }),
  new PlainTime(23, 59, 30).round("minute"),
  new PlainDateTime(2024, 2, 29, 13).with({ year: 2023 }),
  date.withCalendar("gregory").toPlainYearMonth().subtract({ months: 2 }),
  PlainMonthDay.from({ monthCode: "M02", day: 29, calendar: "gregory" }),
  zoned.add({ days: 1 }),
  zoned.withTimeZone("Asia/Kolkata"),
]) {
  console.log(value, String(value), JSON.stringify(value), value.toLocaleString());
}

const instant = new Date(86_400_123).toTemporalInstant();
console.log(instant, instant.epochNanoseconds, instant.toString({ timeZone: "+01:00", smallestUnit: "second" }));
console.log(Instant.compare(instant, Now.instant()), Temporal, Now);
console.log(zoned.getTimeZoneTransition("next").hoursInDay, Duration.from("P1M").total({ unit: "days", relativeTo: date }));
const hebrew = date.withCalendar("hebrew");
console.log(hebrew.year, hebrew.monthCode, hebrew.inLeapYear, date.era, date.weekOfYear);

class Birthday extends PlainDate {}
console.log(new Birthday(2000, 1, 1));

const reads = [];
const watch = (bag) => new Proxy(bag, { get: (target, key) => (reads.push(key), target[key]) });
ZonedDateTime.from(watch({ year: 2024, month: 1, day: 1, timeZone: "UTC" }), watch({}));
console.log(reads.join(" "));

for (const fail of [
  () => date < date,
  () => date.with({}),
  () => date.with({ day: -1 }),
  () => PlainYearMonth.prototype.add.call(1),
  () => PlainDate.from("x"),
]) {
  try {
    fail();
  } catch (error) {
    console.log(String(error));
  }
}
