//! `Intl.PluralRules`.

use fixed_decimal::Decimal;
use icu_locale::subtags::Language;
use icu_plurals::{PluralCategory, PluralOperands, PluralRules};
use ingot_core::prelude::*;

use crate::data::{COMMON, Table};
use crate::digits::{Digits, to_decimal};
use crate::negotiation::Resolved;
use crate::number::{Notation, patterns};
use crate::options::{Options, Report, strings};
use crate::service::{Service, formatter, range_ends, service};

service!(
    Plurals,
    "PluralRules",
    "ingot_part_intl_plural_rules",
    [Builtin::method("select", 1, select), Builtin::method("selectRange", 2, select_range)]
);

/// The plural rules of a locale, with categories by their names.
pub struct Rules {
    rules: PluralRules,
    language: Language,
}

impl Rules {
    pub fn new(cx: &mut Context, resolved: &Resolved, kind: &str) -> JsResult<Self> {
        let load = if kind == "ordinal" { PluralRules::try_new_ordinal } else { PluralRules::try_new_cardinal };
        let language = resolved.locale.id.language;
        // In Node, Portugal's rules do not extend to the regions that inherit its patterns.
        let locale = if resolved.tag == "pt-PT" { resolved.locale.clone() } else { language.into() };
        let rules = load((&locale).into()).or_else(|error| cx.range_error(error))?;
        // For a language that it does not know, ICU4X gives the rules of the root locale.
        if COMMON.get(&format!("{kind}/{language}")) != Some(&rules.categories().count().to_string()) {
            return crate::unsupported(cx, format_args!("Intl.PluralRules in the locale {language}"));
        }
        Ok(Self { rules, language })
    }

    /// The category of `significand` times ten to the `exponent`.
    pub fn category(&self, significand: &Decimal, exponent: i16) -> &'static str {
        category_name(self.rules.category_for(match u8::try_from(exponent) {
            Ok(exponent) => PluralOperands::from_significand_and_exponent(&significand.absolute, exponent),
            Err(_) => (&significand.absolute.clone().multiplied_pow10(exponent)).into(),
        }))
    }

    /// For a pair that CLDR does not list, ICU4X answers with the end, and Node with `other`.
    pub fn range(&self, start: &str, end: &str) -> &'static str {
        COMMON.get(&format!("range/{}/{start}/{end}", self.language)).unwrap_or("other")
    }
}

pub struct Plurals {
    kind: &'static str,
    rules: Rules,
    notation: Notation,
    /// The patterns that give the exponents of compact notation.
    compact: Option<&'static Table>,
    digits: Digits,
}

impl Service for Plurals {
    const NAME: &'static str = "Intl.PluralRules";

    fn new(cx: &mut Context, resolved: &mut Resolved, options: &Options) -> JsResult<Self> {
        options.matcher(cx)?;
        let kind = options.first_or(cx, "type", &["cardinal", "ordinal"])?;
        let notation = Notation::new(cx, options)?;
        let digits = Digits::new(cx, options, (0, 3), notation.is_compact())?;
        resolved.narrow("PluralRules");
        let rules = Rules::new(cx, resolved, kind)?;
        let compact = notation.is_compact().then(|| patterns(cx, "PluralRules", resolved.tag)).transpose()?;
        Ok(Self { kind, rules, notation, compact, digits })
    }

    fn report(&self, report: &mut Report) {
        report.text("type", self.kind);
        self.notation.report(report);
        self.digits.report_counts(report);
        let names = strings(report.cx, self.rules.rules.categories().map(category_name));
        report.value("pluralCategories", names);
        self.digits.report_rounding(report);
    }
}

impl Plurals {
    fn category(&self, number: f64) -> &'static str {
        if !number.is_finite() {
            return "other";
        }
        let (rounded, exponent) = self.digits.scale(&to_decimal(number), |magnitude| match self.compact {
            Some(table) => Notation::compact_unit(table, &format!("latn/{}", self.notation.length), magnitude)
                .map_or(0, |(_, exponent)| exponent),
            None if self.notation.name == "scientific" => magnitude,
            None if self.notation.name == "engineering" => magnitude.div_euclid(3) * 3,
            None => 0,
        });
        self.rules.category(&rounded, exponent)
    }
}

fn category_name(category: PluralCategory) -> &'static str {
    match category {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    }
}

fn select(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (plurals, number) = (formatter::<Plurals>(cx, this, "select")?, args.get(0).to_number(cx)?);
    Ok(JsString::new(cx, plurals.category(number)).into())
}

fn select_range(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let plurals = formatter::<Plurals>(cx, this, "selectRange")?;
    let [start, end] = range_ends(cx, args, ["startRange", "endRange"])?;
    let (start, end) = (start.to_number(cx)?, end.to_number(cx)?);
    if start.is_nan() || end.is_nan() {
        return cx.range_error(format_args!("Invalid {}Range : NaN", if start.is_nan() { "start" } else { "end" }));
    }
    let category = plurals.rules.range(plurals.category(start), plurals.category(end));
    Ok(JsString::new(cx, category).into())
}
