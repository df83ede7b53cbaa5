//! `Intl.PluralRules`.

use icu_plurals::{PluralCategory, PluralRules};
use ingot_core::prelude::*;

use crate::digits::{Digits, to_decimal};
use crate::options::Options;
use crate::service::{Service, formatter, service};
use crate::unsupported;

service!(
    Plurals,
    "Intl.PluralRules",
    [
        Builtin::method("select", 1, select),
        Builtin::method("selectRange", 2, |cx, _, _| unsupported(cx, "selectRange"))
    ]
);

pub struct Plurals {
    rules: PluralRules,
    digits: Digits,
}

impl Service for Plurals {
    const NAME: &'static str = "PluralRules";

    fn new(cx: &mut Context, options: &Options, _: Args) -> JsResult<Self> {
        let load = match options.resolve(cx, "type", &["cardinal", "ordinal"])? {
            "ordinal" => PluralRules::try_new_ordinal,
            _ => PluralRules::try_new_cardinal,
        };
        let rules = load((&options.locale).into()).or_else(|error| cx.range_error(error))?;
        options.only(cx, "notation", &["standard"])?;
        options.report_text(cx, "notation", "standard");
        let digits = Digits::new(cx, options, (0, 3), false, |cx| {
            let names: List = rules.categories().map(name).collect();
            let names = JsArray::from_values(cx, &names);
            options.report(cx, "pluralCategories", names.into());
        })?;
        Ok(Self { rules, digits })
    }
}

fn name(category: PluralCategory) -> Value {
    Value::from(match category {
        PluralCategory::Zero => string!("zero"),
        PluralCategory::One => string!("one"),
        PluralCategory::Two => string!("two"),
        PluralCategory::Few => string!("few"),
        PluralCategory::Many => string!("many"),
        PluralCategory::Other => string!("other"),
    })
}

fn select(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (plurals, number) = (formatter::<Plurals>(cx, this, "select")?, args.get(0).to_number(cx)?);
    let rounded = number.is_finite().then(|| plurals.digits.round(to_decimal(number)));
    Ok(name(rounded.map_or(PluralCategory::Other, |rounded| plurals.rules.category_for(&rounded))))
}
