// Writes runtime/intl/data from the CLDR data in the Node that runs it: node scripts/intl-data/main.mjs [TOPIC...]
import { writeFileSync } from "node:fs";
import { deflateRawSync } from "node:zlib";
import { dates } from "./dates.mjs";
import { numbers, samplesByCategory } from "./numbers.mjs";

/** Each language with the regions and scripts that have patterns. Its main region is added. */
const LOCALES = {
  en: "GB AU CA IN IE NZ SG ZA PH NG HK DE NL SE DK FI AT CH BE IL AE KE MY PK 001 150", de: "AT CH LU LI BE", fr: "CA CH BE LU MA", es: "MX US AR CO CL PE VE EC UY CR GT DO 419", pt: "PT AO", zh: "TW HK SG Hans Hant Hans-CN Hant-TW Hant-HK",
  ar: "SA AE MA", nl: "BE", it: "CH", ja: "", ko: "", ru: "UA KZ", uk: "", pl: "", cs: "", sk: "", hu: "", ro: "", bg: "", el: "",
  tr: "", sv: "FI", da: "", nb: "", fi: "", he: "", hi: "", th: "", vi: "", id: "",
  no: "", ca: "", hr: "", sl: "", sr: "", lt: "", lv: "", et: "", ms: "", bn: "", fa: "",
};

const file = (name) => new URL(`../../runtime/intl/data/${name}`, import.meta.url);
const lines = (table) => [...table].map(([key, value]) => `${key}\t${value}\n`).join("");

/** A line with a tag, the two lengths and the tag of any parent, then the deflated lines. */
function section(tag, table, parent = "") {
  const bytes = deflateRawSync(lines(table), { level: 9 });
  return [Buffer.from(`${tag} ${bytes.length} ${Buffer.byteLength(lines(table))} ${parent}\n`), bytes];
}

function differences(parent, table) {
  const removed = [...parent.keys()].filter((key) => !table.has(key)).map((key) => [key, "\0"]);
  return [...[...table].filter(([key, value]) => parent.get(key) !== value), ...removed];
}

function patterns(record) {
  const sections = Object.entries(LOCALES).flatMap(([language, variants]) => {
    const lists = new Map();
    const base = record(language, lists);
    const done = new Map([[language, base]]);
    const suffixes = [new Intl.Locale(language).maximize().region, ...variants.split(" ").filter(Boolean)];
    return [section(language, base), ...suffixes.map((suffix) => {
      const tag = `${language}-${suffix}`;
      const table = record(tag, lists);
      const candidates = [...done].map(([parent, entries]) => ({ parent, changes: differences(entries, table) }));
      const [{ parent, changes }] = candidates.sort((a, b) => a.changes.length - b.changes.length);
      done.set(tag, table);
      return section(tag, changes, parent);
    })];
  });
  return Buffer.concat(sections.flat());
}

function common() {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const pairs = letters.flatMap((first) => letters.map((second) => first + second));
  const candidates = [...pairs, ...pairs.flatMap((pair) => letters.map((third) => pair + third))];
  const languages = Intl.NumberFormat.supportedLocalesOf(candidates, { localeMatcher: "lookup" }).filter((tag) => !tag.includes("-"));
  const regionNames = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  const regions = [...pairs.map((pair) => pair.toUpperCase()), "001", "150", "419"].filter((region) => regionNames.of(region));
  const exists = (tag) => new Intl.ListFormat(tag, { localeMatcher: "lookup" }).resolvedOptions().locale === tag;
  const locales = languages.flatMap((language) => {
    const scripts = ["Latn", "Cyrl", "Arab", "Hans", "Hant", "Deva", "Guru"].map((script) => `${language}-${script}`).filter(exists);
    return [language, ...scripts].flatMap((tag) => [tag, ...regions.map((region) => `${tag}-${region}`).filter(exists)]);
  });
  const table = new Map([["locale", locales.join("|")]]);
  for (const key of ["calendar", "collation", "currency", "numberingSystem", "timeZone", "unit"]) table.set(key, Intl.supportedValuesOf(key).join("|"));
  for (const numberingSystem of Intl.supportedValuesOf("numberingSystem")) {
    const format = new Intl.NumberFormat("en", { numberingSystem });
    table.set(`digits/${numberingSystem}`, [...Array(10).keys()].map(format.format).join(""));
  }
  for (const tag of locales) {
    const locale = new Intl.Locale(tag);
    const [[system], [cycle], collations] = [locale.getNumberingSystems(), locale.getHourCycles(), locale.getCollations()];
    if (system !== "latn") table.set(`system/${tag}`, system);
    if (cycle !== "h23") table.set(`cycle/${tag}`, cycle);
    const { collation } = new Intl.Collator(tag).resolvedOptions();
    if (collation !== "default") table.set(`collation/${tag}`, collation);
    if (collations.length > 2) table.set(`collations/${tag}`, collations.join("|"));
  }
  for (const service of ["Collator", "PluralRules"]) {
    table.set(`locale/${service}`, locales.filter((tag) => new Intl[service](tag).resolvedOptions().locale === tag).join("|"));
  }
  for (const language of languages) {
    const rules = new Intl.PluralRules(language);
    const samples = samplesByCategory(language);
    table.set(`list/${language}`, new Intl.ListFormat(language).format(["a", "b", "c"]));
    for (const type of ["cardinal", "ordinal"]) {
      table.set(`${type}/${language}`, new Intl.PluralRules(language, { type }).resolvedOptions().pluralCategories.length);
    }
    for (const [first, start] of samples) {
      for (const [second, end] of samples) {
        const category = rules.selectRange(start, end);
        if (category !== "other") table.set(`range/${language}/${first}/${second}`, category);
      }
    }
  }
  for (const region of regions) {
    const locale = new Intl.Locale("und", { region });
    const { firstDay, weekend } = locale.getWeekInfo();
    table.set(`week/${region}`, [firstDay, ...weekend].join("|"));
    table.set(`cycles/${region}`, locale.getHourCycles().join("|"));
    table.set(`calendars/${region}`, locale.getCalendars().join("|"));
    table.set(`zones/${region}`, locale.getTimeZones().join("|"));
  }
  for (const currency of candidates.filter((code) => code.length === 3).map((code) => code.toUpperCase())) {
    const { maximumFractionDigits } = new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions();
    if (maximumFractionDigits !== 2) table.set(`decimals/${currency}`, maximumFractionDigits);
  }
  return Buffer.concat(section("und", table));
}

const TOPICS = { common, numbers: () => patterns(numbers), dates: () => patterns(dates) };
for (const topic of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TOPICS)) {
  writeFileSync(file(`${topic}.bin`), TOPICS[topic]());
}
