//! A table of the reads that take no more than a load or two, by shape and key.
//!
//! It serves the sites that see many shapes, and computed keys. Unlike the table of all accesses, it has no branch on
//! the kind of access, which such sites would mispredict, and no expiry: its rows are cleared when they end.

use std::cell::{Cell, RefCell};
use std::hint::select_unpredictable;

use ingot_abi::cells::{Array, Elements, Str, slot_offset};
use ingot_abi::{Header, Representation, ShapeId};
use ingot_heap::Collection;

use super::{Access, Action, Entry, is_young, row_index};
use crate::object::Place;
use crate::prelude::*;
use crate::typed_array::Fixed;

const ROWS: usize = 2048;

/// What the word that a row leads to holds.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum Form {
    Tagged = 0,
    Integer,
    Float,
    /// A `u32`, in its first half.
    Length,
    /// Nothing: the receiver is a typed array, whose length is wanted.
    TypedLength,
}

impl Form {
    /// Kept apart, or else the test for `Tagged` would become part of a jump through a table.
    #[inline(never)]
    fn decode(self, word: u64, receiver: Gc<Header>) -> Value {
        match self {
            Self::Length => (word as u32).into(),
            Self::Integer => Value::integer(word as i64),
            Self::Float => Value::number(f64::from_bits(word)),
            Self::Tagged => unreachable!("such a word needs no decoding"),
            Self::TypedLength => Fixed::of(receiver.into()).map_or(0, Fixed::len).into(),
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Row {
    /// The address of the key, plus the access. Zero in an empty row.
    tag: u64,
    constant: u64,
    shape: ShapeId,
    /// The offset in the receiver of the pointer to the store that has the value, or zero if the receiver has it.
    store: u32,
    /// The offset of the value, or zero if it is `constant`.
    offset: u32,
    form: Form,
    /// Whether the row is in the list of those that are filled.
    is_listed: bool,
}

impl Row {
    /// `receiver` has the row's shape.
    #[inline(always)]
    pub fn read(&self, receiver: Gc<Header>) -> Value {
        // SAFETY: the offsets are those of the shape, and at zero there is a header.
        unsafe {
            let load = |base: usize, offset: u32| *((base + offset as usize) as *const u64);
            let holder = select_unpredictable(
                self.store == 0,
                receiver.address(),
                load(receiver.address(), self.store) as usize,
            );
            let word = select_unpredictable(self.offset == 0, self.constant, load(holder, self.offset));
            if self.form == Form::Tagged { Value::from_bits(word) } else { self.form.decode(word, receiver) }
        }
    }

    /// Whether the row stands for no getter.
    #[inline(always)]
    pub fn is_data(&self) -> bool {
        self.form != Form::TypedLength
    }

    /// Whether the row is that of an own property, for a receiver that is no dictionary.
    #[inline(always)]
    pub fn is_own(&self) -> bool {
        self.offset != 0
    }

    #[inline(always)]
    pub fn is_missing(&self) -> bool {
        self.offset == 0 && self.constant == Value::UNDEFINED.bits()
    }
}

pub(super) struct Quick {
    rows: &'static [Cell<Row>; ROWS],
    filled: RefCell<Vec<u16>>,
    /// The rows that a minor collection ends.
    young: RefCell<Vec<u16>>,
}

impl Default for Quick {
    fn default() -> Self {
        // SAFETY: a row of zeroes is empty.
        Self { rows: unsafe { crate::process::zeroed_table() }, filled: RefCell::default(), young: RefCell::default() }
    }
}

impl Quick {
    /// The row is valid until the table is next changed.
    #[inline(always)]
    pub fn find(&self, access: Access, shape: ShapeId, key: Value) -> Option<&Row> {
        let tag = key.bits() + access as u64;
        // SAFETY: callers read the row before they do anything else.
        let row = unsafe { &*self.rows[row_index(tag, shape, ROWS)].as_ptr() };
        (row.tag == tag && row.shape == shape).then_some(row)
    }

    /// Takes a read, if it is of a kind that a row can describe.
    #[inline]
    pub fn offer(&self, key: PropertyKey, &Entry { shape, action, .. }: &Entry) {
        let (store, offset, form) = match action {
            // No cell has the shape that stands for numbers.
            _ if shape == ShapeId::NONE => return,
            Action::Constant(value) => return self.add_constant(Access::Get, shape, key.as_stored(), value),
            Action::Missing => return self.add_constant(Access::Get, shape, key.as_stored(), Value::UNDEFINED),
            Action::Own(Place::Inline { slot, representation }) => {
                let form = match representation {
                    Representation::Integer => Form::Integer,
                    Representation::Float => Form::Float,
                    Representation::Tagged => Form::Tagged,
                };
                (0, slot_offset(slot as usize), form)
            }
            Action::Own(Place::Overflow { slot, index }) => (
                slot_offset(slot as usize),
                Elements::ITEMS.offset + usize::from(index) * size_of::<Value>(),
                Form::Tagged,
            ),
            Action::Length if shape.is_string() => (0, Str::LENGTH.offset, Form::Length),
            Action::Length => (0, Array::LENGTH.offset, Form::Length),
            Action::TypedLength => (0, 0, Form::TypedLength),
            _ => return,
        };
        let (tag, store, offset) = (key.as_stored().bits() + Access::Get as u64, store as u32, offset as u32);
        self.add(Row { tag, constant: 0, shape, store, offset, form, is_listed: true }, is_young(key.as_stored()));
    }

    pub fn add_constant(&self, access: Access, shape: ShapeId, key: Value, value: Value) {
        let (tag, constant) = (key.bits() + access as u64, value.bits());
        let row = Row { tag, constant, shape, store: 0, offset: 0, form: Form::Tagged, is_listed: true };
        self.add(row, is_young(key) || is_young(value));
    }

    /// `moves` is whether the row refers to a young cell.
    #[inline(never)]
    fn add(&self, row: Row, moves: bool) {
        if self.young.borrow().len() == ROWS {
            self.clear(Collection::Minor);
        }
        let index = row_index(row.tag, row.shape, ROWS);
        if !self.rows[index].replace(row).is_listed {
            self.filled.borrow_mut().push(index as u16);
        }
        self.young.borrow_mut().extend(moves.then_some(index as u16));
    }

    pub fn clear(&self, collection: Collection) {
        let clear = |list: &RefCell<Vec<u16>>, is_listed| {
            for index in list.borrow_mut().drain(..) {
                self.rows[usize::from(index)].update(|row| Row { tag: 0, is_listed, ..row });
            }
        };
        clear(&self.young, true);
        if collection == Collection::Major {
            clear(&self.filled, false);
        }
    }
}
