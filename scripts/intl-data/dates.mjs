// The patterns of dates and times. runtime/intl/src/date_time reads them.
const NUMERIC = [undefined, "numeric", "2-digit"];
const TEXT = [undefined, "short", "long", "narrow"];
const ZONES = [undefined, "short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];
const STYLES = [undefined, "full", "long", "medium", "short"];
const FIELDS = ["weekday", "era", "year", "month", "day", "dayPeriod", "hour", "minute", "second", "fractionalSecondDigits", "timeZoneName", "dateStyle", "timeStyle"];
const CODES = { numeric: "1", "2-digit": "2", short: "s", long: "l", narrow: "n", full: "f", medium: "m", shortOffset: "o", longOffset: "O", shortGeneric: "g", longGeneric: "G", 1: "1", 2: "2", 3: "3" };

// Each field of these moments has one digit, so that padding shows.
const at = ({ year = 2009, month = 1, day = 3, hour = 4, minute = 5, second = 6 }) => Date.UTC(year, month, day, hour, minute, second);
const SAMPLE = at({});
/** For each field, a moment that differs from the sample in no larger one. */
const OTHER = { era: at({ year: -2107 }), fraction: SAMPLE + 123, year: at({ year: 2108 }), month: at({ month: 2 }), day: at({ day: 4 }), dayPeriod: at({ hour: 16 }), hour: at({ hour: 5 }), minute: at({ minute: 6 }), second: at({ second: 7 }) };
const times = (length, moment) => Array.from({ length }, (_, index) => moment(index));
/** The moments that show each name of a field. The last day period is noon sharp. */
const NAMED = {
  era: [at({ year: -1000 }), SAMPLE],
  month: times(12, (month) => at({ month })),
  weekday: times(7, (index) => at({ day: 2 + index })),
  dayPeriod: [...times(24, (hour) => at({ hour })), at({ hour: 12, minute: 0, second: 0 })],
};

function* product(dimensions) {
  const [first, ...rest] = Object.entries(dimensions);
  if (!first) return yield {};
  for (const others of product(Object.fromEntries(rest))) for (const value of first[1]) yield { [first[0]]: value, ...others };
}

const keyOf = (options) =>
  FIELDS.map((field) => CODES[options[field]] ?? "-").join("") + (options.hour || options.timeStyle ? options.hourCycle.slice(1) : "");

/** `lists` numbers the lists of names, alike for all the locales of a language. */
export function dates(locale, lists) {
  const table = new Map();
  const own = new Intl.DateTimeFormat(locale, { hour: "numeric" }).resolvedOptions();
  const cycle = (hour12) => new Intl.DateTimeFormat(locale, { hour: "numeric", hour12 }).resolvedOptions().hourCycle;
  table.set("defaults", [own.calendar, own.numberingSystem, own.hourCycle, cycle(true), cycle(false)].join("|"));
  for (const numberingSystem of ["latn", "arab", "arabext", own.numberingSystem]) {
    table.set(`decimal/${numberingSystem}`, new Intl.NumberFormat(locale, { numberingSystem }).formatToParts(0.5)[1].value);
  }
  for (const [timeZoneName, sign, minutes] of [...product({ 0: ["shortOffset", "longOffset"], 1: ["+", "-"], 2: ["00", "30"] })].map(Object.values)) {
    const format = new Intl.DateTimeFormat(locale, { timeZone: `${sign}05:${minutes}`, timeZoneName, numberingSystem: "latn" });
    const name = format.formatToParts(SAMPLE).find((part) => part.type === "timeZoneName").value;
    table.set(`${timeZoneName}/${sign}${minutes === "00" ? "" : "minutes"}`, name.replace("05", "{HH}").replace("5", "{H}").replace(minutes, "{mm}"));
  }
  // These calendars have the Gregorian months, and years that differ by a constant.
  const calendars = { gregory: 0, ...(own.calendar === "buddhist" && { buddhist: 543 }), ...(["en", "en-US", "en-GB"].includes(locale) && { iso8601: 0 }) };
  for (const [calendar, yearOffset] of Object.entries(calendars)) {
    table.set(`${calendar}/yearOffset`, String(yearOffset));
    const make = (options) => new Intl.DateTimeFormat(locale, { calendar, numberingSystem: "latn", timeZone: "UTC", ...options });
    const known = new Map();
    const nameOf = (format, type, moment) => format.formatToParts(moment).find((part) => part.type === type)?.value ?? "";
    const describe = (format, options, { type, value }) => {
      if (type === "literal") return `literal:${value}`;
      if (type === "fractionalSecond") return `${type}:${value.length}`;
      if (type === "timeZoneName") return `${type}:${options.timeZoneName ?? (options.timeStyle === "full" && value !== "UTC" ? "long" : "short")}`;
      if (/^\d+$/.test(value)) return `${type}:${value.length === 2 ? "2-digit" : "numeric"}`;
      // A name can take another form beside a day or a year, in some months only.
      const context = [type, value, options[type], options.dateStyle, type === "dayPeriod" ? [!options.hour, !options.minute, !options.second] : [!options.day, !options.year, !options.month, !options.hour]].join();
      if (!known.has(context)) {
        const names = NAMED[type].map((moment) => nameOf(format, type, moment)).join("|");
        if (!lists.has(names)) lists.set(names, lists.size);
        table.set(`names/${lists.get(names)}`, names);
        known.set(context, { type, names: names.split("|"), piece: `${type}:${format.resolvedOptions()[type] ?? ""}:${lists.get(names)}` });
      }
      return known.get(context).piece;
    };
    const record = (options) => {
      const format = make(options);
      // A few patterns show the year of the week, on which V8's `formatToParts` aborts.
      if (options.year && calendar === "gregory" && format.format(Date.UTC(2008, 11, 31)).includes("09")) return [];
      const pattern = format.formatToParts(SAMPLE).map((part) => describe(format, options, part));
      table.set(`${calendar}/${keyOf(options)}`, pattern.join("|"));
      return pattern;
    };
    const recordRanges = (options) => {
      const [format, pattern] = [make(options), record(options)];
      if (pattern.length === 0) return;
      for (const [difference, other] of Object.entries(OTHER)) {
        if (difference === "era" && calendar === "buddhist") continue;
        const parts = format.formatRangeToParts(SAMPLE, other);
        const pieces = parts.map((part) => {
          const mark = { shared: "", startRange: "<", endRange: ">" }[part.source];
          if (!NAMED[part.type] || /^\d+$/.test(part.value)) {
            const isAfternoon = part.type === "hour" && part.value === "16";
            return mark + (isAfternoon ? `hour:${parts.find(({ type }) => type === "hour").value.length === 2 ? "2-digit" : "numeric"}` : describe(format, options, part));
          }
          const date = new Date(mark === ">" ? other : SAMPLE);
          const index = { era: Number(date.getUTCFullYear() > 0), month: date.getUTCMonth(), weekday: (date.getUTCDay() + 6) % 7, dayPeriod: date.getUTCHours() }[part.type];
          const fitting = [...known.values()].filter(({ type, names }) => type === part.type && names[index] === part.value);
          const list = fitting.find(({ piece }) => pattern.includes(piece)) ?? fitting[0];
          return list && mark + list.piece;
        });
        if (pieces.every(Boolean)) table.set(`${calendar}/${keyOf(options)}/${difference}`, parts.every((part) => part.source === "shared") ? "" : pieces.join("|"));
      }
    };

    const months = [...NUMERIC, ...TEXT.slice(1)];
    for (const options of product({ weekday: TEXT, era: TEXT, year: NUMERIC, month: months, day: NUMERIC })) {
      if (options.weekday || options.year || options.month || options.day) record(options);
    }
    const clock = { hourCycle: ["h12", "h23"], hour: NUMERIC, minute: NUMERIC, second: NUMERIC };
    for (const options of [
      ...product({ ...clock, timeZoneName: ZONES, weekday: TEXT }),
      ...product({ ...clock, dayPeriod: TEXT.slice(1), timeZoneName: ZONES.slice(0, 3) }),
      ...product({ hourCycle: ["h12"], fractionalSecondDigits: [3] }),
    ]) {
      if ((options.hour || options.hourCycle === "h12") && (options.hour || options.minute || options.second || options.dayPeriod || options.fractionalSecondDigits)) record(options);
    }
    // What joins a date and a time depends on the month and the weekday. A zone without a time is joined likewise.
    for (const { month, weekday } of product({ month: ["numeric", "short", "long"], weekday: [undefined, "long"] })) {
      const date = { year: "numeric", month, day: "numeric", weekday };
      for (const [name, time] of [["time", { hour: "numeric", minute: "numeric", hourCycle: "h23" }], ["zone", { timeZoneName: "short" }]]) {
        const show = (options) => make(options).formatToParts(SAMPLE).map((part) => part.value).join("");
        const glue = show({ ...date, ...time }).replace(show(date), "{1}").replace(name === "zone" ? "UTC" : show(time), "{0}");
        if (glue.includes("{0}") && glue.includes("{1}")) table.set(`${calendar}/${name}/${month}/${weekday ? "weekday" : ""}`, glue);
      }
    }
    for (const options of product({ dateStyle: STYLES, timeStyle: STYLES, hourCycle: clock.hourCycle })) {
      if (options.timeStyle || (options.dateStyle && options.hourCycle === "h12")) recordRanges(options);
    }
    const one = [undefined, "numeric"];
    for (const options of product({ weekday: TEXT.slice(0, 3), year: one, month: months.slice(0, 5), day: NUMERIC })) {
      if (options.weekday ? options.month && options.day === "numeric" : options.year || options.month) recordRanges(options);
    }
    for (const options of product({ hourCycle: clock.hourCycle, hour: NUMERIC.slice(1), minute: NUMERIC, second: one })) recordRanges(options);
    for (const options of product({ hourCycle: clock.hourCycle, month: ["numeric", "short", "long"], minute: NUMERIC.slice(1), second: one })) {
      recordRanges({ ...options, year: "numeric", day: "numeric", hour: "numeric" });
    }
    const [date, time] = [{ year: "numeric", month: "numeric", day: "numeric" }, { hour: "numeric", minute: "numeric", second: "numeric" }];
    for (const hourCycle of clock.hourCycle) {
      for (const options of product({ weekday: TEXT.slice(0, 3), year: one, month: ["short", "long"] })) {
        recordRanges({ ...options, hourCycle, day: "numeric", hour: "numeric", minute: "2-digit" });
      }
      recordRanges({ hourCycle, hour: "numeric", minute: "2-digit", timeZoneName: "short" });
      for (const era of TEXT.slice(1)) recordRanges({ hourCycle, era, ...date, ...time });
    }
    for (const options of product({ era: TEXT.slice(1), day: one })) recordRanges({ ...date, ...options });
    for (const fractionalSecondDigits of [1, 2, 3]) recordRanges({ minute: "numeric", second: "numeric", fractionalSecondDigits });
    recordRanges({ weekday: "long" });
  }
  return table;
}
