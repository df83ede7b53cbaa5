//! The digits and separators of a locale in one numbering system.

use fixed_decimal::Decimal;
use ingot_core::prelude::*;

use crate::data::{Numerals, Table};
use crate::negotiation::Resolved;
use crate::parts::Parts;

static FILE: &[u8] = include_bytes!("../../data/numbers.bin");

pub fn patterns(cx: &mut Context, service: &str, tag: &str) -> JsResult<&'static Table> {
    Table::load(cx, FILE, service, tag)
}

pub struct Symbols {
    pub table: &'static Table,
    pub system: String,
    pub numerals: Numerals,
    decimal: &'static str,
    group: &'static str,
    /// The size of the last group of digits, and that of the others.
    sizes: [i16; 2],
    /// How many digits the first group needs for a number to be grouped at all.
    minimum_grouping: i16,
}

impl Symbols {
    pub fn new(cx: &mut Context, service: &str, resolved: &mut Resolved, system: Option<String>) -> JsResult<Self> {
        let (table, (system, numerals)) = (patterns(cx, service, resolved.tag)?, resolved.numbering_system(system));
        let minimum_grouping = table.get("minimumGrouping").and_then(|count| count.parse().ok()).unwrap_or(1);
        let mut symbols = Self { table, system, numerals, decimal: "", group: "", sizes: [3; 2], minimum_grouping };
        symbols.use_separators("decimal");
        Ok(symbols)
    }

    pub fn use_separators(&mut self, pattern: &str) {
        let mut items = self.get(&format!("{pattern}/separators")).split('|');
        let [decimal, group, last, others] = std::array::from_fn(|_| items.next().unwrap_or_default());
        (self.decimal, self.group, self.sizes) = (decimal, group, [last, others].map(|size| size.parse().unwrap_or(3)));
    }

    /// An entry of the numbering system. Most systems have those of the Latin digits.
    pub fn get(&self, key: &str) -> &'static str {
        let entry = |system| self.table.get(&format!("{system}/{key}"));
        entry(self.system.as_str()).or_else(|| entry("latn")).unwrap_or_default()
    }

    /// The digits of a rounded number, without its sign. `grouping` is the option `useGrouping`.
    pub fn spell(&self, number: &Decimal, grouping: Option<&str>) -> Parts {
        let (mut parts, magnitudes, [last, others]) = (Parts::default(), number.absolute.magnitude_range(), self.sizes);
        let is_grouped = grouping.is_some_and(|grouping| {
            let minimum = match grouping {
                "always" => 1,
                "min2" => 2,
                _ => self.minimum_grouping,
            };
            magnitudes.end() + 1 >= last + minimum
        });
        for magnitude in magnitudes.rev() {
            if magnitude == -1 {
                parts.push("decimal", self.decimal);
            }
            let digit = self.numerals.digit(number.absolute.digit_at(magnitude));
            parts.push(if magnitude < 0 { "fraction" } else { "integer" }, digit.encode_utf8(&mut [0; 4]));
            if is_grouped && magnitude >= last && (magnitude - last) % others == 0 {
                parts.push("group", self.group);
            }
        }
        parts
    }
}
