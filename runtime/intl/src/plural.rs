//! `Intl.PluralRules`.

use ingot_core::prelude::*;

use crate::data::Table;
use crate::digits::{Digits, to_decimal};
use crate::negotiation::Resolved;
use crate::number::{Notation, patterns};
use crate::options::{Options, Report, strings};
use crate::plural_rules::Rules;
use crate::service::{Service, formatter, range_ends, service};

service!(
    Plurals,
    "PluralRules",
    "ingot_part_intl_plural_rules",
    [Builtin::method("select", 1, select), Builtin::method("selectRange", 2, select_range)]
);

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
        let names = strings(report.cx, self.rules.categories());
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
