//! What depends on the locale. The default locale is `en-US`.

use std::cell::RefCell;
use std::rc::Rc;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;
use ingot_core::prelude::*;

use crate::string::{this_string, wide};

/// The first locale in the `locales` argument of a method.
pub fn requested(cx: &mut Context, locales: Value) -> JsResult<Option<JsString>> {
    let first = match locales.variant() {
        Variant::Undefined | Variant::String(_) => locales,
        _ => locales.to_object(cx)?.get(cx, PropertyKey::index(0))?,
    };
    first.defined().map(|tag| tag.to_string(cx)).transpose()
}

/// Refuses the arguments of a `toLocale…String` method, unless they ask for the default format.
pub fn require_default(cx: &mut Context, args: Args) -> JsResult<()> {
    if requested(cx, args.get(0))?.is_some_and(|tag| !tag.is("en-US") && !tag.is("en")) || !args.get(1).is_undefined() {
        return cx.range_error("Formatting with options, or in a locale other than en-US, is not supported");
    }
    Ok(())
}

/// Puts commas into a decimal number.
pub fn group_thousands(number: &str) -> String {
    let (first, point) = (usize::from(number.starts_with('-')), number.find('.').unwrap_or(number.len()));
    let mut grouped = String::new();
    for (index, c) in number.char_indices() {
        if index > first && index < point && (point - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(c);
    }
    grouped
}

/// ECMA-402 `sup-String.prototype.localeCompare`
pub fn compare(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (left, right) = (this_string(cx, this, "localeCompare")?, args.get(0).to_string(cx)?);
    let collator = Collation::from_arguments(cx, args.get(1), args.get(2))?.collator(cx)?;
    let order = match (left.units().as_ascii(), right.units().as_ascii()) {
        (Some(left), Some(right)) => collator.compare(left, right),
        _ => collator.compare_utf16(&wide(left.units()), &wide(right.units())),
    };
    Ok(Value::smi(order as i32))
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Collation {
    preferences: CollatorPreferences,
    strength: Option<Strength>,
    case_level: Option<CaseLevel>,
    punctuation: Option<AlternateHandling>,
}

impl Collation {
    fn from_arguments(cx: &mut Context, locales: Value, options: Value) -> JsResult<Self> {
        let mut collation = Self::default();
        if let Some(tag) = requested(cx, locales)? {
            let Ok(locale) = tag.to_string().parse::<Locale>() else {
                return cx.range_error("Incorrect locale information provided");
            };
            collation.preferences = locale.into();
        }
        let Some(options) = options.defined() else { return Ok(collation) };
        if let Some(numeric) = options.get(cx, key!("numeric"))?.defined() {
            use CollationNumericOrdering::{False, True};
            collation.preferences.numeric_ordering = Some(if numeric.to_boolean() { True } else { False });
        }
        let orders = [
            ("upper", CollationCaseFirst::Upper),
            ("lower", CollationCaseFirst::Lower),
            ("false", CollationCaseFirst::False),
        ];
        collation.preferences.case_first =
            choice(cx, options, key!("caseFirst"), &orders)?.or(collation.preferences.case_first);
        let sensitivities = [
            ("base", (Strength::Primary, CaseLevel::Off)),
            ("accent", (Strength::Secondary, CaseLevel::Off)),
            ("case", (Strength::Primary, CaseLevel::On)),
            ("variant", (Strength::Tertiary, CaseLevel::Off)),
        ];
        (collation.strength, collation.case_level) = choice(cx, options, key!("sensitivity"), &sensitivities)?.unzip();
        collation.punctuation =
            options.get(cx, key!("ignorePunctuation"))?.to_boolean().then_some(AlternateHandling::Shifted);
        Ok(collation)
    }

    /// A sort asks for the same collator many times, so the latest is kept.
    fn collator(self, cx: &mut Context) -> JsResult<Rc<CollatorBorrowed<'static>>> {
        thread_local! {
            static LATEST: RefCell<Option<(Collation, Rc<CollatorBorrowed<'static>>)>> = const { RefCell::new(None) };
        }
        if let Some((collation, collator)) = LATEST.with_borrow(Clone::clone)
            && collation == self
        {
            return Ok(collator);
        }
        let mut options = CollatorOptions::default();
        (options.strength, options.case_level, options.alternate_handling) =
            (self.strength, self.case_level, self.punctuation);
        let collator =
            Rc::new(CollatorBorrowed::try_new(self.preferences, options).or_else(|error| cx.range_error(error))?);
        LATEST.set(Some((self, collator.clone())));
        Ok(collator)
    }
}

fn choice<T: Copy>(cx: &mut Context, options: Value, key: PropertyKey, choices: &[(&str, T)]) -> JsResult<Option<T>> {
    let Some(value) = options.get(cx, key)?.defined() else { return Ok(None) };
    let value = value.to_string(cx)?;
    match choices.iter().find(|(name, _)| value.is(name)) {
        Some(&(_, choice)) => Ok(Some(choice)),
        None => cx.range_error(format_args!("Value {value} out of range for Intl.Collator options property {key}")),
    }
}
