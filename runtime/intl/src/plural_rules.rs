//! The plural categories of numbers.

use fixed_decimal::Decimal;
use icu_locale::subtags::Language;
use icu_plurals::{PluralCategory, PluralOperands, PluralRules};
use ingot_core::prelude::*;

use crate::data::COMMON;
use crate::negotiation::Resolved;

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

    pub fn categories(&self) -> impl Iterator<Item = &'static str> {
        self.rules.categories().map(category_name)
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
