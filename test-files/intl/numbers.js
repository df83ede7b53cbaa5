const show = (locale, options, ...values) => console.log(values.map(new Intl.NumberFormat(locale, options).format).join(" | "));
const attempt = (run) => {
  try {
    run();
  } catch (error) {
    console.log(error.name, error.message);
  }
};

for (const locale of ["en-US", "en-IN", "de-CH", "fr", "es", "pt-BR", "ja", "ru", "ar-EG"]) {
  show(locale, {}, 1234, -1234567.891, NaN, -Infinity, "12345678901234567890.125", 10n ** 20n);
  show(locale, { style: "percent", signDisplay: "exceptZero" }, 0, 0.256, -12.5);
  for (const currencyDisplay of ["symbol", "code", "name"]) {
    show(locale, { style: "currency", currency: "usd", currencyDisplay, currencySign: "accounting" }, 1, -1234.5);
  }
  show(locale, { style: "currency", currency: "JPY", notation: "compact" }, 999, 1234, -5e9);
  show(locale, { notation: "compact", compactDisplay: "long" }, 1000, 2500, 999999, 1.2e12);
  show(locale, { notation: "engineering" }, 0.00012, 45678);
  show(locale, { style: "unit", unit: "megabyte-per-second", unitDisplay: "long" }, 1, 2, 5.5);
  const euros = new Intl.NumberFormat(locale, { style: "currency", currency: "EUR", maximumFractionDigits: 0 });
  console.log(euros.formatRange(3, 5), euros.formatRange(2.9, 3.1));
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "short" });
  console.log(relative.format(-1, "day"), relative.format(3, "weeks"), relative.format(-1234.5, "year"));
}

show("en", { maximumFractionDigits: 2, minimumFractionDigits: 2, roundingIncrement: 5 }, 1.024, 1.026);
show("en", { maximumFractionDigits: 1, maximumSignificantDigits: 2, roundingPriority: "lessPrecision" }, 123.45, 0.123);
show("en", { minimumFractionDigits: 2, trailingZeroDisplay: "stripIfInteger", roundingMode: "floor" }, 3, -3.0001);
show("en-u-nu-thai", { minimumIntegerDigits: 3, useGrouping: false }, 7, 12345);
console.log(new Intl.NumberFormat("de", { style: "unit", unit: "celsius", notation: "compact" }).formatToParts(-2.5e6));
console.log(new Intl.NumberFormat(["tlh", "de-u-nu-arab-ca-roc"], { notation: "compact" }).resolvedOptions());
console.log(new Intl.PluralRules("ru").selectRange(1, 3), Intl.NumberFormat.supportedLocalesOf(["EN-gb", "tlh", "iw"]));
console.log(String(new Intl.Locale("zh-TW", { numeric: true }).maximize()), new Intl.Locale("en-US").getWeekInfo());
attempt(() => (1).toLocaleString("en", { style: "currency" }));
attempt(() => (1).toLocaleString("en", { unit: "furlong" }));
attempt(() => (1).toLocaleString("en_US"));
