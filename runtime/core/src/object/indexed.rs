//! The indexed properties of ordinary objects, and the elements of sparse arrays.
//!
//! They are in a hidden property: a store with holes while all of them are plain and close together,
//! and otherwise a table.

use std::ops::Range;

use ingot_abi::cells::Elements;

use super::Dictionary;
use crate::array::store;
use crate::prelude::*;
use crate::table::Table;

pub(crate) static KEY: StaticSymbol = StaticSymbol::hidden();

#[derive(Clone, Copy)]
pub(crate) enum Indexed {
    Dense(Gc<Elements>),
    Sparse(Dictionary),
}

/// Whether `count` properties below `length` are worth a store.
pub(crate) fn is_dense(count: usize, length: usize) -> bool {
    length <= count * 16 + 32
}

/// Whether `key` may be an integer that is no array index. Such keys are watched under [`KEY`] too.
pub(crate) fn looks_like_integer(key: PropertyKey) -> bool {
    key.as_name().and_then(|name| name.units().get(0)).is_some_and(|first| matches!(first as u8, b'-' | b'0'..=b'9'))
}

#[inline]
pub(crate) fn of(cx: &mut Context, object: JsObject) -> Option<Indexed> {
    let shape = object.shape(cx);
    let value = match shape.indexed {
        Some(position) => object.read(shape.place(position as usize)),
        None if shape.is_dictionary() => object.get_hidden(cx, &KEY)?,
        None => return None,
    };
    store::as_elements(value)
        .map(Indexed::Dense)
        .or_else(|| Table::from_value(value).map(Dictionary).map(Indexed::Sparse))
}

#[inline(always)]
fn ordinary_store(cx: &Context, object: JsObject) -> Option<Gc<Elements>> {
    let shape = object.shape(cx);
    let position = shape.indexed.filter(|_| shape.class.exotic.is_none())?;
    store::as_elements(object.read(shape.place(position as usize)))
}

/// The store, if the object is ordinary and has an element at `index` in one.
#[inline(always)]
pub(crate) fn store_with(cx: &Context, object: JsObject, index: usize) -> Option<Gc<Elements>> {
    ordinary_store(cx, object).filter(|store| store.items().get(index).is_some_and(|value| !value.is_hole()))
}

/// The elements in `range`, if the object is ordinary or `arguments`, and has them all in a store.
/// They are to be copied before any code runs.
#[inline]
pub(crate) fn values<'a>(cx: &mut Context, object: JsObject, range: Range<usize>) -> Option<&'a [Value]> {
    let store = ordinary_store(cx, object).or_else(|| crate::arguments::current_store(cx, object))?;
    let items = store.items().without_barrier().get(range)?;
    // SAFETY: a `Cell` has the layout of its contents, and a pointer into the store pins it.
    let values = unsafe { &*(std::ptr::from_ref(items) as *const [Value]) };
    (!values.contains(&Value::HOLE)).then_some(values)
}

impl Indexed {
    #[inline]
    pub fn get(self, index: u32) -> Option<Property> {
        match self {
            Self::Dense(store) => {
                let value = store.items().get(index as usize).filter(|value| !value.is_hole())?;
                Some(Property::data(value, Attributes::DEFAULT))
            }
            Self::Sparse(table) => {
                let entry = table.entry_of(PropertyKey::index(index.into()))?;
                Some(Property::from_stored(table.value(entry), table.attributes(entry)))
            }
        }
    }

    /// In ascending order.
    pub fn indices(self) -> Vec<u32> {
        match self {
            Self::Dense(store) => {
                (0..).zip(store.items().iter()).filter(|(_, value)| !value.is_hole()).map(|(index, _)| index).collect()
            }
            Self::Sparse(table) => {
                let mut indices: Vec<_> = table.properties().filter_map(|(_, key, _)| key.as_index()).collect();
                indices.sort_unstable();
                indices
            }
        }
    }
}

pub(crate) fn put(cx: &mut Context, object: JsObject, index: u32, property: Property) {
    let plain = property.value().filter(|_| property.attributes == Attributes::DEFAULT);
    let current = of(cx, object).unwrap_or(Indexed::Dense(store::empty()));
    let position = index as usize;
    if let (Indexed::Dense(store), Some(value)) = (current, plain) {
        if position < store.capacity() {
            return store.set_items_at(position, value);
        }
        if is_dense(store.items().iter().filter(|value| !value.is_hole()).count(), position) {
            let grown = store::grow_elements(cx, store, position + position / 2 + 4);
            grown.set_items_at(position, value);
            return object.set_hidden(cx, &KEY, grown.into());
        }
    }
    let table = put_sparse(cx, object, index, property);
    let length =
        || table.properties().filter_map(|(_, key, _)| key.as_index()).max().map_or(0, |last| last as usize + 1);
    if let Some(store) = is_due(table).then(length).and_then(|length| to_store(cx, table, length)) {
        object.set_hidden(cx, &KEY, store.into());
    }
}

/// Whether it is time to see if a table has become dense. That costs a pass, so it is rare.
pub(crate) fn is_due(table: Dictionary) -> bool {
    table.0.used() as usize == table.0.capacity()
}

/// The properties of `table`, all below `length`, as a store, if they are plain and dense.
pub(crate) fn to_store(cx: &mut Context, table: Dictionary, length: usize) -> Option<Gc<Elements>> {
    // The margin keeps an object from going back and forth.
    if !is_dense(table.0.len() / 2, length) || table.properties().any(|(_, _, is)| is != Attributes::DEFAULT) {
        return None;
    }
    let store = store::new_elements(cx, length);
    for (entry, key, _) in table.properties() {
        store.set_items_at(key.as_index()? as usize, table.value(entry));
    }
    Some(store)
}

pub(crate) fn put_sparse(cx: &mut Context, object: JsObject, index: u32, property: Property) -> Dictionary {
    let (table, key, stored) = (make_sparse(cx, object), PropertyKey::index(index.into()), property.to_stored(cx));
    if let Some(entry) = table.entry_of(key) {
        table.set_attributes(cx, entry, property.attributes);
        table.set_value(cx, entry, stored);
        return table;
    }
    let table = table.with(cx, key, stored, property.attributes);
    object.set_hidden(cx, &KEY, table.0.into());
    table
}

pub(crate) fn make_sparse(cx: &mut Context, object: JsObject) -> Dictionary {
    let store = match of(cx, object) {
        Some(Indexed::Sparse(table)) => return table,
        Some(Indexed::Dense(store)) => store,
        None => store::empty(),
    };
    let mut table = Dictionary::new(cx, 0);
    for (index, value) in (0..).zip(store.items().iter()).filter(|(_, value)| !value.is_hole()) {
        table = table.with(cx, PropertyKey::index(index), value, Attributes::DEFAULT);
    }
    object.set_hidden(cx, &KEY, table.0.into());
    table
}

pub(crate) fn remove(cx: &mut Context, object: JsObject, index: u32) {
    match of(cx, object) {
        Some(Indexed::Dense(store)) if (index as usize) < store.capacity() => {
            store.set_items_at(index as usize, Value::HOLE)
        }
        Some(Indexed::Sparse(table)) => {
            let Some(entry) = table.entry_of(PropertyKey::index(index.into())) else { return };
            let table = table.without(cx, entry);
            // A prototype that has no elements left is as good as one that never had any.
            if table.0.is_empty() {
                object.remove(cx, KEY.key());
            } else {
                object.set_hidden(cx, &KEY, table.0.into());
            }
        }
        _ => {}
    }
}

/// Takes `removed` from the attributes of each property.
pub(crate) fn restrict(cx: &mut Context, object: JsObject, removed: Attributes) {
    if of(cx, object).is_some() {
        let table = make_sparse(cx, object);
        table.properties().for_each(|(entry, _, attributes)| table.set_attributes(cx, entry, attributes - removed));
    }
}
