//! Ranges of numbers, where the two ends share their unit and any long symbol.

use super::layout::Affixes;
use super::{Amount, NumberFormat};
use crate::parts::{END, Parts, SHARED, START};

impl NumberFormat {
    pub(super) fn range(&self, start: &Amount, end: &Amount) -> Parts {
        let (first, second, mut parts) = (self.lay_out(start, false), self.lay_out(end, false), Parts::default());
        if first == second {
            parts.append(&self.assemble(&self.lay_out(start, true)), Some(SHARED));
            return parts;
        }
        let Affixes { before, after, .. } = &first.affixes;
        let length: usize = before.0.iter().chain(&after.0).map(|piece| piece.text.chars().count()).sum();
        let has_compact_word = first.is_scaled && self.notation.is_compact() && self.currency_symbol.is_empty();
        let is_shared = length > 1 && first.affixes == second.affixes && !has_compact_word;
        let is_spaced = !is_shared && length > 0 || first.is_scaled && !self.notation.is_compact();
        let separator = self.symbols.get("range");
        let pad = |is_padded: bool| if is_spaced && !is_padded { " " } else { "" };
        let separator = [pad(separator.starts_with(' ')), separator, pad(separator.ends_with(' '))].concat();

        let unit = self.unit(self.rules.range(first.category, second.category));
        parts.append(&unit.before, Some(SHARED));
        let [left, right] =
            [&first, &second].map(|end| if is_shared { end.digits.clone() } else { end.affixes.around(&end.digits) });
        if is_shared {
            parts.append(before, Some(SHARED));
        }
        parts.append(&left, Some(START));
        parts.push_noted("literal", &separator, Some(SHARED));
        parts.append(&right, Some(END));
        if is_shared {
            parts.append(after, Some(SHARED));
        }
        parts.append(&unit.after, Some(SHARED));
        parts
    }
}
