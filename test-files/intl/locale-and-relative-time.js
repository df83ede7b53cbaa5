// Intl.Locale, also as the locale of other functions, and Intl.RelativeTimeFormat.
const locale = new Intl.Locale("SV-latn-se-u-hc-h23-kn");
console.log(`${locale}`, locale.language, locale.script, locale.region, locale.baseName, locale.hourCycle, locale.numeric, locale.calendar);
console.log((1234.5).toLocaleString(new Intl.Locale("de")), "ä".localeCompare("z", locale), Intl.getCanonicalLocales([locale, "en"]));
for (const numeric of ["always", "auto"]) {
  const format = new Intl.RelativeTimeFormat("en", { numeric });
  for (const unit of ["second", "hours", "day", "quarter"]) console.log([-1234.5678, -1, -0, 0, 1, 2].map((n) => format.format(n, unit)).join(" | "));
}
for (const amount of [1, NaN]) {
  try { new Intl.RelativeTimeFormat("en").format(amount, "eon"); } catch (e) { console.log(e.name); }
}
