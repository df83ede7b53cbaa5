//! The entries that an object has besides its properties.

use ingot_core::collection::{Cursor, next_entry};
use ingot_core::iteration::Yields;
use ingot_core::prelude::*;
use ingot_core::promise::Outcome;

use super::Inspector;
use super::layout::{Block, ListLayout};
use super::text::{Style, plural};

#[derive(Clone, Copy)]
pub enum Contents {
    None,
    /// So many elements, holes included.
    Elements(u64),
    /// What remains of a map or a set. `None` shows `key => value`.
    Entries(Cursor, Option<Yields>),
    Promise(Option<Outcome>),
    /// The bytes of a buffer, in hexadecimal.
    Bytes(JsString),
    Unknown,
}

impl Contents {
    pub fn is_empty(self) -> bool {
        match self {
            Self::None | Self::Elements(0) => true,
            Self::Entries(cursor, _) => cursor.table.is_empty(),
            _ => false,
        }
    }
}

fn more_items(count: u64) -> Option<String> {
    (count > 0).then(|| format!("... {count} more item{}", plural(count)))
}

impl Inspector {
    pub(super) fn list_contents(
        &mut self,
        cx: &mut Context,
        object: JsObject,
        contents: Contents,
        block: &mut Block,
    ) -> JsResult<()> {
        let entry = match contents {
            Contents::None => return Ok(()),
            Contents::Elements(length) => return self.elements(cx, object, length, block),
            Contents::Entries(cursor, yields) => return self.entries(cx, cursor, yields, block),
            Contents::Promise(None) => self.paint(Style::SPECIAL, "<pending>"),
            Contents::Promise(Some(Ok(value))) => self.nested(cx, value)?,
            Contents::Promise(Some(Err(reason))) => {
                format!("{} {}", self.paint(Style::SPECIAL, "<rejected>"), self.nested(cx, reason)?)
            }
            Contents::Bytes(bytes) => bytes.to_string(),
            Contents::Unknown => self.paint(Style::SPECIAL, "<items unknown>"),
        };
        block.entries.push(entry);
        Ok(())
    }

    fn elements(&mut self, cx: &mut Context, object: JsObject, length: u64, block: &mut Block) -> JsResult<()> {
        let (mut index, mut numeric, mut keys) = (0, true, None);
        while index < length && block.entries.len() < self.options.max_items {
            if let Some(element) = object.get_own_property(cx, PropertyKey::index(index))? {
                numeric &= element.value().is_some_and(|value| value.is_number() || value.as_bigint().is_some());
                block.entries.push(self.content(cx, object, element.content)?);
                index += 1;
                continue;
            }
            let keys = match &keys {
                Some(keys) => keys,
                None => keys.insert(object.own_keys(cx)?),
            };
            let next = keys.iter().filter_map(|key| key.as_index()).map(u64::from).find(|&other| other > index);
            let holes = next.unwrap_or(length) - index;
            block.entries.push(self.paint(Style::UNDEFINED, format_args!("<{holes} empty item{}>", plural(holes))));
            (index, numeric) = (index + holes, false);
        }
        block.entries.extend(more_items(length.saturating_sub(index)));
        block.list = Some(ListLayout { numeric, truncated: index < length });
        Ok(())
    }

    fn entries(
        &mut self,
        cx: &mut Context,
        mut cursor: Cursor,
        yields: Option<Yields>,
        block: &mut Block,
    ) -> JsResult<()> {
        let mut remaining = std::iter::from_fn(|| next_entry(&mut cursor));
        for (key, value) in remaining.by_ref().take(self.options.max_items) {
            block.entries.push(match yields {
                None => format!("{} => {}", self.nested(cx, key)?, self.nested(cx, value)?),
                Some(yields) => {
                    let item = yields.select(cx, key, value);
                    self.nested(cx, item)?
                }
            });
        }
        block.entries.extend(more_items(remaining.count() as u64));
        Ok(())
    }
}
