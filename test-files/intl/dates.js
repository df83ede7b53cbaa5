const date = new Date(Date.UTC(2024, 6, 4, 7, 5, 9, 87));
const timeZone = "America/New_York";

for (const locale of ["en-US", "en-GB", "de", "fr", "es-MX", "ru", "ja", "zh-CN", "ar-EG", "th"]) {
  for (const options of [
    {},
    { dateStyle: "full", timeStyle: "long" },
    { dateStyle: "short", timeStyle: "short", hour12: false },
    { month: "long" },
    { weekday: "short", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" },
    { year: "2-digit", month: "2-digit", day: "2-digit", era: "short" },
    { hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2, timeZoneName: "long" },
    { hour: "numeric", dayPeriod: "long", hour12: true },
  ]) {
    console.log(date.toLocaleString(locale, { timeZone, ...options }));
  }
  const medium = new Intl.DateTimeFormat(locale, { timeZone, dateStyle: "medium" });
  console.log([0, 2, 40, 400].map((days) => medium.formatRange(date, +date + days * 864e5)).join(" | "));
}

const format = new Intl.DateTimeFormat("de", { timeZone: "asia/kolkata", hour: "numeric", minute: "numeric" });
console.log(format.resolvedOptions(), format.formatToParts(date));
console.log(new Date(-8.64e15).toLocaleDateString("en", { timeZone: "+01:00", era: "long" }));

const zoned = Temporal.ZonedDateTime.from("2020-03-04T15:06:07[Europe/Berlin]");
for (const value of [zoned, zoned.toPlainDateTime(), zoned.toPlainDate(), zoned.toPlainTime()]) {
  for (const options of [undefined, { dateStyle: "long" }, { timeStyle: "full" }, { hour: "numeric" }]) {
    try {
      console.log(value.toLocaleString("fr", options));
    } catch (error) {
      console.log(error.name, error.message);
    }
  }
}
console.log(format.format(zoned.toInstant()), format.format(zoned.toPlainTime()), zoned.toLocaleString());
