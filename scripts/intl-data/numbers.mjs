// The patterns of numbers, currencies, units and relative times. runtime/intl/src/number reads them.
const DIGITS = new Set(["integer", "group", "decimal", "fraction", "infinity"]);
const SIGNS = { "": ["auto", 1], "-": ["auto", -1], "+": ["always", 1] };
const LENGTHS = ["long", "short", "narrow"];
const SAMPLES = [...Array(130).keys(), 200, 1000, 1001, 1002, 1003, 1011, 1000000, 1.5, 2.5, 10.5, 100.5];
const BUILT_IN_RATIOS = ["kilometer-per-hour", "mile-per-hour", "meter-per-second", "mile-per-gallon", "liter-per-kilometer"];
const UNITS = Intl.supportedValuesOf("unit");

/** The parts with each run of digits as one part of the type `number`. */
function collapse(parts) {
  return parts
    .filter((part, index) => !(DIGITS.has(part.type) && DIGITS.has(parts[index - 1]?.type)))
    .map((part) => (DIGITS.has(part.type) ? { type: "number", value: "" } : part));
}
const pieces = (parts) => collapse(parts).map(({ type, value }) => `${type}:${type === "currency" ? "" : value}`).join("|");
const text = (parts) => collapse(parts).map(({ type, value }) => (type === "number" ? "{0}" : value)).join("");
const find = (parts, type) => parts.find((part) => part.type === type)?.value;

export function samplesByCategory(locale, candidates = SAMPLES) {
  const rules = new Intl.PluralRules(locale);
  return new Map(candidates.toReversed().map((sample) => [rules.select(sample), sample]));
}

/** Stores the form `other` under `key`, and the forms that differ from it under `key/category`. */
function putPlurals(table, key, samples, render) {
  const forms = new Map([...samples].map(([category, sample]) => [category, render(sample)]));
  const other = forms.get("other") ?? forms.values().next().value;
  table.set(key, other);
  for (const [category, form] of forms) if (form !== other) table.set(`${key}/${category}`, form);
}

export function numbers(locale) {
  const table = new Map();
  const make = (options) => new Intl.NumberFormat(locale, { numberingSystem: "latn", ...options });
  const putStyle = (key, options) => {
    const parts = make({ ...options, minimumFractionDigits: 1 }).formatToParts(1e12);
    const sizes = parts.filter((part) => part.type === "integer").map((part) => [...part.value].length);
    table.set(`${key}/separators`, [find(parts, "decimal"), find(parts, "group"), sizes.at(-1), sizes.at(-2)].join("|"));
    for (const [sign, [signDisplay, factor]] of Object.entries(SIGNS)) {
      const format = make({ ...options, signDisplay });
      table.set(`${key}/${sign}`, pieces(format.formatToParts(factor)));
      table.set(`${key}/${sign}word`, pieces(format.formatToParts(factor * Infinity)));
      table.set(`${key}/~${sign}`, pieces(format.formatRangeToParts(factor, factor)));
    }
  };
  const magnitudes = Array.from({ length: 17 }, (_, index) => index + 3);
  const scaledSamples = magnitudes.map((_, zeros) => {
    const least = 10 ** zeros;
    const candidates = [...Array(30).keys(), 0.5].map((step) => least + step).filter((sample) => sample < least * 10);
    return samplesByCategory(locale, candidates.filter((sample) => sample !== 1));
  });
  const putCompact = (key, options) => {
    for (const [sign, [signDisplay, factor]] of Object.entries(SIGNS)) {
      const format = make({ ...options, signDisplay, notation: "compact", maximumFractionDigits: 1, minimumFractionDigits: 0, useGrouping: false });
      for (const magnitude of magnitudes) {
        const digits = find(format.formatToParts(10 ** magnitude * 2), "integer").length;
        const exponent = magnitude + 1 - digits;
        // Beyond this, the last patterns hold.
        if (magnitude > 14 && exponent <= 12 && digits > 4) break;
        table.set(`${key}/${magnitude}`, String(exponent));
        if (exponent === 0) continue;
        const samples = new Map(scaledSamples[digits - 1]);
        if (digits === 1) samples.set("1", 1);
        putPlurals(table, `${key}/${magnitude}/${sign}`, samples, (n) => pieces(format.formatToParts(factor * n * 10 ** exponent)));
      }
    }
  };

  // Currencies whose symbols are placed and spaced alike share a class.
  const classes = new Map();
  const currencies = [...Intl.supportedValuesOf("currency"), "XXX"];
  const classOf = (options) => {
    const format = make({ ...options, minimumFractionDigits: 1 });
    const parts = format.formatToParts(12345);
    const symbol = find(parts, "currency");
    const shape = [pieces(parts), find(parts, "group"), find(parts, "decimal"), /^[\p{S}\p{Z}]/u.test(symbol), /[\p{S}\p{Z}]$/u.test(symbol)].join();
    if (!classes.has(shape)) classes.set(shape, { name: `currency${classes.size}`, options });
    return `${classes.get(shape).name}|${symbol}`;
  };
  const fallback = classOf({ style: "currency", currency: "XYZ" }).split("|")[0];
  const samples = samplesByCategory(locale);
  for (const currency of ["XYZ", ...currencies]) {
    for (const currencyDisplay of ["symbol", "narrowSymbol", "code"]) {
      const entry = classOf({ style: "currency", currency, currencyDisplay });
      if (entry !== `${fallback}|${currency}`) table.set(`${currencyDisplay}/${currency}`, entry);
    }
    const format = make({ style: "currency", currency, currencyDisplay: "name", minimumFractionDigits: 0, maximumFractionDigits: 1 });
    // Where the region's own currency has a pattern, ICU mixes a symbol into the name. An empty entry says so.
    if (format.formatToParts(1).filter((part) => part.type === "currency").length > 1) table.set(`name/${currency}`, "");
    else putPlurals(table, `name/${currency}`, samples, (n) => text(format.formatToParts(n)));
  }

  const probe = (numberingSystem) => {
    const parts = make({ numberingSystem, style: "percent", minimumFractionDigits: 1 }).formatToParts(-12345);
    const money = make({ numberingSystem, style: "currency", currency: "XYZ" }).formatToParts(1);
    return pieces(parts) + pieces(money) + find(parts, "group") + find(parts, "decimal");
  };
  const own = new Intl.NumberFormat(locale).resolvedOptions().numberingSystem;
  const latin = probe("latn");
  table.set("system", own);
  table.set("minimumGrouping", String([1e3, 1e4, 1e5].findIndex((n) => find(make().formatToParts(n), "group")) + 1));
  for (const numberingSystem of Intl.supportedValuesOf("numberingSystem")) {
    if (!["latn", own].includes(numberingSystem) && probe(numberingSystem) === latin) continue;
    const plain = make({ numberingSystem });
    const range = plain.formatRangeToParts(1, 2).filter((part) => part.source === "shared");
    const exponent = make({ numberingSystem, notation: "scientific" }).formatToParts(0.1);
    table.set(`${numberingSystem}/nan`, plain.format(NaN));
    table.set(`${numberingSystem}/infinity`, plain.format(Infinity));
    table.set(`${numberingSystem}/range`, text(range));
    table.set(`${numberingSystem}/approximately`, find(plain.formatRangeToParts(1, 1), "approximatelySign") ?? "");
    table.set(`${numberingSystem}/exponent`, pieces(exponent.slice(1, -1)));
    putStyle(`${numberingSystem}/decimal`, { numberingSystem });
    putStyle(`${numberingSystem}/percent`, { numberingSystem, style: "percent" });
    for (const { name, options } of classes.values()) {
      for (const currencySign of ["standard", "accounting"]) {
        putStyle(`${numberingSystem}/${name}/${currencySign}`, { ...options, numberingSystem, currencySign });
      }
    }
    for (const compactDisplay of ["short", "long"]) putCompact(`${numberingSystem}/${compactDisplay}`, { numberingSystem, compactDisplay });
    for (const { name, options } of classes.values()) putCompact(`${numberingSystem}/${name}`, { ...options, numberingSystem });
  }

  for (const unitDisplay of LENGTHS) {
    const render = (unit, notation) => {
      const format = make({ style: "unit", unit, unitDisplay, notation });
      return (n) => text(format.formatToParts(n));
    };
    const numerator = render("acre")(100);
    for (const unit of [...UNITS, ...BUILT_IN_RATIOS]) {
      // Only compact notation shows the percent as a unit of its own.
      const isPercent = unit === "percent";
      const small = new Map([...samples].filter(([, sample]) => !isPercent || sample < 1000));
      putPlurals(table, `${unit}/${unitDisplay}`, small, render(unit, isPercent ? "compact" : "standard"));
    }
    for (const unit of UNITS) {
      const ratio = render(`acre-per-${unit}`)(100);
      if (ratio.includes(numerator)) table.set(`per/${unit}/${unitDisplay}`, ratio.replace(numerator, "{0}"));
    }
    const [always, auto] = ["always", "auto"].map((numeric) => new Intl.RelativeTimeFormat(locale, { style: unitDisplay, numeric, numberingSystem: "latn" }));
    for (const unit of ["second", "minute", "hour", "day", "week", "month", "quarter", "year"]) {
      for (const [tense, factor] of [["past", -1], ["future", 1]]) {
        putPlurals(table, `${tense}/${unit}/${unitDisplay}`, samples, (n) => text(always.formatToParts(factor * n, unit)));
      }
      for (const offset of [-2, -1, 0, 1, 2]) {
        const words = auto.format(offset, unit);
        if (words !== always.format(offset, unit)) table.set(`${offset}/${unit}/${unitDisplay}`, words);
      }
    }
  }
  return table;
}
