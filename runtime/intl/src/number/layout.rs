//! Turns an amount into digits, with a sign and a symbol around them, and a unit around those.

use fixed_decimal::{Decimal, Sign};

use super::{Amount, Notation, NumberFormat, Style};
use crate::parts::Parts;

/// What stands before and after a number.
#[derive(Default, PartialEq)]
pub struct Affixes {
    pub before: Parts,
    pub after: Parts,
    /// Whether they are words that include the number, as "mille" is in French.
    pub hides_number: bool,
}

impl Affixes {
    pub fn around(&self, inner: &Parts) -> Parts {
        let mut parts = self.before.clone();
        if !self.hides_number {
            parts.append(inner, None);
        }
        parts.append(&self.after, None);
        parts
    }
}

#[derive(PartialEq)]
pub struct Layout {
    pub digits: Parts,
    /// The sign, the symbol of a currency or a percentage, and the word of compact notation.
    pub affixes: Affixes,
    pub category: &'static str,
    /// Whether it is in scientific notation, or has a compact word.
    pub is_scaled: bool,
}

impl NumberFormat {
    pub(super) fn assemble(&self, layout: &Layout) -> Parts {
        self.unit(layout.category).around(&layout.affixes.around(&layout.digits))
    }

    pub(super) fn lay_out(&self, amount: &Amount, is_approximate: bool) -> Layout {
        let word = |kind, is_negative, is_zero| {
            let mut digits = Parts::default();
            digits.push(kind, self.symbols.get(kind));
            // No space parts the code of a currency from what is not a digit.
            let sign = self.sign(is_negative, is_zero);
            let affixes =
                self.affixes(&if is_approximate { sign.into() } else { format!("{sign}word") }, is_approximate, None);
            Layout { digits, affixes, category: "other", is_scaled: false }
        };
        match amount {
            Amount::NotANumber => word("nan", false, true),
            Amount::Infinite { is_negative } => word("infinity", *is_negative, false),
            Amount::Finite(number) => self.lay_out_finite(number.clone(), is_approximate),
        }
    }

    fn lay_out_finite(&self, mut number: Decimal, is_approximate: bool) -> Layout {
        if matches!(self.style, Style::Percent) {
            number.absolute.multiply_pow10(2);
        }
        let compact_unit = |magnitude| {
            [self.symbols.system.as_str(), "latn"].iter().find_map(|system| {
                Notation::compact_unit(self.symbols.table, &format!("{system}/{}", self.compact_pattern), magnitude)
            })
        };
        let (rounded, exponent) = self.digits.scale(&number, |magnitude| match self.notation.name {
            "scientific" => magnitude,
            "engineering" => magnitude.div_euclid(3) * 3,
            "compact" => compact_unit(magnitude).map_or(0, |(_, exponent)| exponent),
            _ => 0,
        });
        let sign = self.sign(rounded.sign == Sign::Negative, rounded.absolute.is_zero());
        let mut digits = self.symbols.spell(&rounded, self.grouping);
        let is_scientific = matches!(self.notation.name, "scientific" | "engineering");
        if is_scientific {
            for (kind, text) in pieces(self.symbols.get("exponent")).take(if exponent < 0 { usize::MAX } else { 1 }) {
                digits.push(kind, text);
            }
            digits.push("exponentInteger", &self.symbols.numerals.spell(exponent.unsigned_abs().into(), 1));
        }
        let compact = (self.notation.is_compact() && exponent != 0).then(|| {
            let (key, _) = compact_unit(rounded.absolute.nonzero_magnitude_start() + exponent)?;
            let category = self.rules.category(&rounded, 0);
            Some((key, if rounded.absolute.to_string() == "1" { "1" } else { category }))
        });
        Layout {
            digits,
            is_scaled: is_scientific || compact.is_some(),
            affixes: self.affixes(sign, is_approximate, compact.flatten()),
            category: self.rules.category(&rounded, exponent),
        }
    }

    fn sign(&self, is_negative: bool, is_zero: bool) -> &'static str {
        match self.sign_display {
            "never" => "",
            "exceptZero" | "negative" if is_zero => "",
            _ if is_negative => "-",
            "always" | "exceptZero" => "+",
            _ => "",
        }
    }

    /// `compact` is the key of a compact pattern and the plural category to take from it.
    fn affixes(&self, sign: &str, is_approximate: bool, compact: Option<(String, &str)>) -> Affixes {
        // In a compact pattern, the sign for "about" stands where a plus would.
        let shown = if is_approximate && sign.is_empty() { "+" } else { sign };
        let pattern = compact.and_then(|(key, form)| self.symbols.table.plural(&format!("{key}/{shown}"), form));
        let (is_compact, about) = (pattern.is_some(), if is_approximate { "~" } else { "" });
        let pattern = pattern.unwrap_or_else(|| self.symbols.get(&format!("{}/{about}{sign}", self.pattern)));
        let mut affixes = Affixes { hides_number: true, ..Affixes::default() };
        for (kind, text) in pieces(pattern) {
            let side = if affixes.hides_number { &mut affixes.before } else { &mut affixes.after };
            if is_approximate && is_compact && matches!(kind, "plusSign" | "minusSign") {
                side.push("approximatelySign", self.symbols.get("approximately"));
            }
            match kind {
                "number" => affixes.hides_number = false,
                "currency" => side.push(kind, &self.currency_symbol),
                "percentSign" if matches!(self.style, Style::Unit { .. }) => side.push("unit", text),
                "plusSign" if sign.is_empty() => {}
                _ => side.push(kind, text),
            }
        }
        affixes
    }

    /// The unit, or the name of the currency.
    pub(super) fn unit(&self, category: &str) -> Affixes {
        let form = |key: &str| self.symbols.table.plural(key, category);
        let (kind, pattern) = match &self.style {
            _ if self.pattern != "decimal" => return Affixes::default(),
            Style::Decimal => return Affixes::default(),
            Style::Percent => ("unit", form("percent/short").map(str::to_owned)),
            Style::Currency { code, .. } => {
                let unknown = || form("name/XYZ").map(|pattern| pattern.replace("XYZ", code));
                ("currency", form(&format!("name/{code}")).map(str::to_owned).or_else(unknown))
            }
            Style::Unit { name, display } => {
                let ratio = || {
                    let (numerator, denominator) = name.split_once("-per-")?;
                    let per = form(&format!("per/{denominator}/{display}"))?;
                    Some(per.replace("{0}", form(&format!("{numerator}/{display}"))?))
                };
                ("unit", form(&format!("{name}/{display}")).map(str::to_owned).or_else(ratio))
            }
        };
        let pattern = pattern.expect("the data has every unit in every locale");
        let (before, after) = pattern.split_once("{0}").unwrap_or((&pattern, ""));
        let mut affixes = Affixes { hides_number: !pattern.contains("{0}"), ..Affixes::default() };
        affixes.before.push_word(kind, before);
        affixes.after.push_word(kind, after);
        affixes
    }
}

/// The type and the text of each piece of a pattern.
fn pieces(pattern: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    pattern.split('|').filter_map(|piece| piece.split_once(':'))
}
