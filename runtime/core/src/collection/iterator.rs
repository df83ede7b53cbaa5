//! The iterators of maps and sets.

use super::{Collection, Cursor, MAP_ITERATOR_PROTOTYPE, SET_ITERATOR_PROTOTYPE, Table, next_entry};
use crate::iteration::{Yields, next_method};
use crate::prelude::*;

object_class! {
    /// Its table is `None` once it is finished.
    pub struct CollectionIterator { table: Option<Gc<Table>>, position: u32, yields: u16, of_map: u16 } as Class::new("Iterator");
}

pub static MAP_NEXT: Intrinsic = Intrinsic::function(next_method(|cx, this| step(cx, this, true)), &[]);
pub static SET_NEXT: Intrinsic = Intrinsic::function(next_method(|cx, this| step(cx, this, false)), &[]);

impl CollectionIterator {
    pub fn start(cx: &mut Context, table: Gc<Table>, yields: Yields) -> Gc<Self> {
        let (cursor, of_map) = (Cursor::new(table), table.stride() == 2);
        let prototype = if of_map { &MAP_ITERATOR_PROTOTYPE } else { &SET_ITERATOR_PROTOTYPE }.get(cx);
        Self::create(cx, prototype, Some(cursor.table), 0, yields as u16, of_map.into())
    }

    /// The iterator and its `next` method, if `value` is a map or a set that is iterated as usual.
    #[inline]
    pub(crate) fn of_pristine(cx: &mut Context, value: Value) -> Option<(JsObject, Value)> {
        let (collection, yields, next) = match Collection::pristine_map(cx, value) {
            Some(map) => (map, Yields::Entries, &MAP_NEXT),
            None => (Collection::pristine_set(cx, value)?, Yields::Values, &SET_NEXT),
        };
        Some((Self::start(cx, collection.table(), yields).into(), next.value(cx)))
    }

    #[inline]
    pub fn cursor(&self) -> Option<Cursor> {
        self.table().map(|table| Cursor { table, position: self.position() as usize })
    }

    /// The next key and value.
    #[inline(always)]
    pub(crate) fn advance(&self) -> Option<(Value, Value)> {
        let mut cursor = self.cursor()?;
        let entry = next_entry(&mut cursor);
        let table = entry.map(|_| cursor.table);
        if table != self.table() {
            self.set_table(table);
        }
        self.set_position(cursor.position as u32);
        entry
    }
}

#[inline(always)]
fn step(cx: &mut Context, this: Value, of_map: bool) -> JsResult<Option<Value>> {
    let Some(iterator) = this.downcast::<CollectionIterator>().filter(|iterator| iterator.of_map() == of_map.into())
    else {
        return cx.incompatible_receiver(
            if of_map { "Map Iterator.prototype.next" } else { "Set Iterator.prototype.next" },
            this,
        );
    };
    Ok(iterator.advance().map(|(key, value)| Yields::from_field(iterator.yields().into()).select(cx, key, value)))
}
