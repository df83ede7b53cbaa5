// The constructors of Intl in several locales, their parts and their errors.
const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.message); } };
for (const locale of ["en-US", "en-IN", "de", "fr", "es", "ja"]) {
  console.log((-1234567.891).toLocaleString(locale), (999999).toLocaleString(locale, { notation: "compact" }));
}
for (const options of [
  { maximumSignificantDigits: 2 }, { minimumSignificantDigits: 8 }, { signDisplay: "always" }, { style: "percent" },
  { maximumFractionDigits: 0, roundingMode: "halfEven" }, { notation: "compact", compactDisplay: "long" },
  { style: "currency", currency: "eur" }, { style: "currency", currency: "JPY" }, { style: "currency", currency: "CHF" },
]) {
  for (const locale of ["en", "de"]) console.log([1234.5, -0, -Infinity, 10n].map(new Intl.NumberFormat(locale, options).format).join(" | "));
}
console.log(new Intl.NumberFormat("en", { style: "currency", currency: "USD" }).formatToParts(-1234.5));
console.log([1, 2, 3, 11].map((n) => new Intl.PluralRules("en", { type: "ordinal" }).select(n)), new Intl.PluralRules("ru").resolvedOptions());
console.log(new Intl.ListFormat("en").format(["a", "b", "c"]), new Intl.ListFormat("de", { type: "disjunction" }).formatToParts(["a", "b"]));
console.log(["z", "ä", "a"].sort(Intl.Collator("sv").compare), new Intl.Collator("en", { numeric: true }).resolvedOptions());
console.log([...new Intl.Segmenter("en", { granularity: "word" }).segment("It's ok.")], new Intl.Segmenter().segment("ab").containing(2));
const day = new Date(Date.UTC(2021, 2, 4, 17, 6, 7));
for (const options of [
  {}, { dateStyle: "full" }, { dateStyle: "medium", timeStyle: "short" }, { month: "long", year: "numeric" },
  { year: "2-digit", month: "2-digit", day: "2-digit" }, { hour: "2-digit", minute: "2-digit" },
]) {
  console.log(["en-US", "en-GB", "de", "fr"].map((locale) => day.toLocaleString(locale, { timeZone: "UTC", ...options })).join(" | "));
}
console.log(new Intl.DateTimeFormat("en", { timeZone: "UTC" }).formatToParts(day), Intl.getCanonicalLocales(["EN-us", "en-US"]));
attempt(() => new Intl.NumberFormat("e_n"));
attempt(() => new Intl.NumberFormat("en", { style: "x" }));
attempt(() => new Intl.NumberFormat("en", { style: "currency" }));
attempt(() => new Intl.DateTimeFormat("en").format(NaN));
attempt(() => new Intl.ListFormat().format([1]));
