//! The order of texts in a locale.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;
use ingot_core::prelude::*;

use crate::locale::requested;
use crate::string::{this_string, wide};

/// ECMA-402 `sup-String.prototype.localeCompare`
pub fn compare(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (left, right) = (this_string(cx, this, "localeCompare")?, args.get(0).to_string(cx)?);
    if let (Some(left), Some(right), 1) = (left.flat_latin1(), right.flat_latin1(), args.len())
        && let Some(order) = compare_ascii(left, right)
    {
        return Ok(Value::smi(order as i32));
    }
    Collation::from_arguments(cx, args.get(1), args.get(2))?.compare(cx, left, right)
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Collation {
    preferences: CollatorPreferences,
    strength: Option<Strength>,
    case_level: Option<CaseLevel>,
    punctuation: Option<AlternateHandling>,
}

impl Collation {
    pub fn compare(self, cx: &mut Context, left: JsString, right: JsString) -> JsResult {
        if let (Units::Latin1(left), Units::Latin1(right)) = (left.inline_units(), right.inline_units())
            && self == Self::default()
            && let Some(order) = compare_ascii(left, right)
        {
            return Ok(Value::smi(order as i32));
        }
        let collator = self.collator(cx)?;
        let order = match (left.units().as_ascii(), right.units().as_ascii()) {
            (Some(left), Some(right)) => collator.compare(left, right),
            _ => collator.compare_utf16(&wide(left.units()), &wide(right.units())),
        };
        Ok(Value::smi(order as i32))
    }

    #[inline]
    pub fn from_arguments(cx: &mut Context, locales: Value, options: Value) -> JsResult<Self> {
        if locales.is_undefined() && options.is_undefined() {
            Ok(Self::default())
        } else {
            Self::read(cx, locales, options)
        }
    }

    fn read(cx: &mut Context, locales: Value, options: Value) -> JsResult<Self> {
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

/// The default collation of ASCII, but for the control characters that it ignores and for capitals.
const ASCII_ORDER: &[u8] = b"\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";

/// The place of each character in [`ASCII_ORDER`], counting from one. Zero is for those that have none.
static RANKS: [u8; 256] = {
    let (mut ranks, mut index) = ([0; 256], 0);
    while index < ASCII_ORDER.len() {
        ranks[ASCII_ORDER[index] as usize] = index as u8 + 1;
        ranks[ASCII_ORDER[index].to_ascii_uppercase() as usize] = index as u8 + 1;
        index += 1;
    }
    ranks
};

/// The default order of two texts, if their ASCII decides it. Where nothing else differs, small letters come first.
fn compare_ascii(left: &[u8], right: &[u8]) -> Option<Ordering> {
    let rank =
        |byte: Option<&u8>| byte.map_or(Some(0), |&byte| Some(RANKS[usize::from(byte)]).filter(|&rank| rank > 0));
    for index in 0..left.len().max(right.len()) {
        let order = rank(left.get(index))?.cmp(&rank(right.get(index))?);
        if order.is_ne() {
            return Some(order);
        }
    }
    Some(right.cmp(left))
}

fn choice<T: Copy>(cx: &mut Context, options: Value, key: PropertyKey, choices: &[(&str, T)]) -> JsResult<Option<T>> {
    let Some(value) = options.get(cx, key)?.defined() else { return Ok(None) };
    let value = value.to_string(cx)?;
    match choices.iter().find(|(name, _)| value.is(name)) {
        Some(&(_, choice)) => Ok(Some(choice)),
        None => cx.range_error(format_args!("Value {value} out of range for Intl.Collator options property {key}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ascii_is_ordered_as_the_collator_orders_it() {
        let collator = CollatorBorrowed::try_new(Default::default(), Default::default()).unwrap();
        let (mut rng, mut decided) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..50_000 {
            let mut byte = || if rng.bool() { rng.u8(..) } else { rng.choice(*b"aAbB").unwrap() };
            let [left, right] = [(); 2].map(|()| (0..byte() % 4).map(|_| byte()).collect::<Vec<_>>());
            let Some(order) = compare_ascii(&left, &right) else { continue };
            assert_eq!(order, collator.compare_utf16(&wide(Units::Latin1(&left)), &wide(Units::Latin1(&right))));
            decided += 1;
        }
        assert!(decided > 10_000);
    }
}
