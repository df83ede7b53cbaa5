//! Declaring heap layouts.
//!
//! From one [`heap_layout!`](crate::heap_layout) follow the `repr(C)` struct, its accessors with the write barrier,
//! the [`Field`] constants that codegen takes offsets from, and the [`Layout`](crate::layout::Layout) that the tracer, the
//! verifier and the debug printer walk. Padding is a build error:
//!
//! ```compile_fail
//! use ingot_abi::{Header, Value, heap_layout};
//! heap_layout! { struct Padded: Header { small: u32, value: Value } }
//! ```
//!
//! ```
//! use ingot_abi::{Header, Value, heap_layout};
//! heap_layout! { struct Packed: Header { small: u32, other: u32, value: Value } }
//! assert_eq!(Packed::VALUE.offset, 16);
//! ```

use std::cell::Cell;

use crate::gc::Gc;
use crate::header::Header;
use crate::layout::{Field, HeapLayout};
use crate::mutator::write_barrier;
use crate::value::Value;

/// A type that a field can have.
///
/// # Safety
/// `TRACED` is true exactly if the type is one word that may point at a cell.
pub unsafe trait Member: Copy {
    const TRACED: bool = false;

    #[inline(always)]
    fn as_value(self) -> Option<Value> {
        None
    }
}

macro_rules! raw_members {
    ($($ty:ty),*) => {$(
        // SAFETY: a number is no pointer.
        unsafe impl Member for $ty {}
    )*};
}
raw_members!(bool, u8, u16, u32, u64, usize, i32, i64, f64);

// SAFETY: a raw pointer leads outside the heap.
unsafe impl<T> Member for *const T {}
// SAFETY: a raw pointer leads outside the heap.
unsafe impl<T> Member for *mut T {}
// SAFETY: a static reference leads outside the heap.
unsafe impl<T> Member for &'static T {}
// SAFETY: bytes are no pointers.
unsafe impl<const N: usize> Member for [u8; N] {}

macro_rules! traced_members {
    ($([$($generics:tt)*] $ty:ty => $as_value:expr;)*) => {$(
        // SAFETY: the type is one word, which is zero or is encoded as a value.
        unsafe impl<$($generics)*> Member for $ty {
            const TRACED: bool = true;

            #[inline(always)]
            fn as_value(self) -> Option<Value> {
                $as_value(self)
            }
        }
    )*};
}
traced_members! {
    [] Value => Some;
    [] Option<Value> => |value| value;
    [T: HeapLayout] Gc<T> => |cell| Some(Value::from(cell));
    [T: HeapLayout] Option<Gc<T>> => |cell: Self| cell.map(Value::from);
}

/// Stores `value` in `slot`, a member of `holder`, with the write barrier.
#[inline(always)]
pub fn store<M: Member>(holder: &Header, slot: &Cell<M>, value: M) {
    slot.set(value);
    if let Some(value) = value.as_value() {
        write_barrier(holder, slot.as_ptr().cast(), value);
    }
}

/// Declares the layout of a kind of cell.
///
/// For a field `name` this gives `name()`, `set_name()` and the constant `NAME`. The struct's own
/// fields are public only so that a new cell can be written as a whole. A tail
/// `+ items: [Item; Owner::LENGTH]` gives the slice `items()`, `set_items_at()` and `ITEMS`.
#[macro_export]
macro_rules! heap_layout {
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $name:ident : $base:ty {
            $($(#[$field_meta:meta])* $field:ident : $ty:ty),* $(,)?
        }
        $(+ $tail:ident : [$item:ty; $length:expr])?
    )*) => {$($crate::pastey::paste! {
        $(#[$meta])*
        #[repr(C)]
        $vis struct $name {
            pub base: $base,
            $($(#[$field_meta])* pub $field: ::std::cell::Cell<$ty>,)*
        }

        const _: () = {
            assert!(
                ::std::mem::size_of::<$name>() == ::std::mem::size_of::<$base>() $(+ ::std::mem::size_of::<$ty>())*,
                concat!(stringify!($name), " has implicit padding"),
            );
            assert!(
                <$base as $crate::layout::HeapLayout>::LAYOUT.tail.is_none(),
                concat!(stringify!($name), " extends a layout that has a tail"),
            );
        };

        // SAFETY: the struct is `repr(C)`, and the description comes from the same declaration.
        unsafe impl $crate::layout::HeapLayout for $name {
            type Base = $base;
            const LAYOUT: &'static $crate::layout::Layout = &$crate::layout::Layout {
                name: stringify!($name),
                size: ::std::mem::size_of::<Self>(),
                base: Some(<$base as $crate::layout::HeapLayout>::LAYOUT),
                fields: &[$(Self::[<$field:upper>]),*],
                tail: [$(Some($crate::layout::Tail { items: Self::[<$tail:upper>], length: $length }),)? None][0],
            };
        }

        impl ::std::ops::Deref for $name {
            type Target = $base;

            #[inline(always)]
            fn deref(&self) -> &$base {
                &self.base
            }
        }

        #[allow(dead_code)]
        impl $name {
            $(
                pub const [<$field:upper>]: $crate::layout::Field = $crate::layout::Field {
                    name: stringify!($field),
                    offset: ::std::mem::offset_of!(Self, $field),
                    size: ::std::mem::size_of::<$ty>(),
                    traced: <$ty as $crate::member::Member>::TRACED,
                };

                $(#[$field_meta])*
                #[inline(always)]
                pub fn $field(&self) -> $ty {
                    self.$field.get()
                }

                #[inline(always)]
                pub fn [<set_ $field>](&self, value: $ty) {
                    $crate::member::store(self, &self.$field, value);
                }
            )*

            $(
                pub const [<$tail:upper>]: $crate::layout::Field = $crate::layout::Field {
                    name: stringify!($tail),
                    offset: ::std::mem::size_of::<Self>(),
                    size: ::std::mem::size_of::<$item>(),
                    traced: <$item as $crate::member::Member>::TRACED,
                };

                #[inline(always)]
                pub fn $tail(&self) -> &$crate::member::Items<$item> {
                    // SAFETY: the cell was allocated with as many items as its length field says.
                    unsafe { $crate::member::Items::of(self, Self::[<$tail:upper>], $length) }
                }

                #[inline(always)]
                pub fn [<set_ $tail _at>](&self, index: usize, value: $item) {
                    $crate::member::store(self, &self.$tail().without_barrier()[index], value);
                }
            )?
        }
    })*};
}

/// The items of a tail.
#[repr(transparent)]
pub struct Items<M>([Cell<M>]);

impl<M: Member> Items<M> {
    /// # Safety
    /// `items` and `length` are the tail of the cell that starts with `holder`, and the field that counts it.
    #[inline(always)]
    pub unsafe fn of(holder: &Header, items: Field, length: Field) -> &Self {
        let start = std::ptr::from_ref(holder) as usize;
        // SAFETY: the caller vouches for both fields.
        unsafe {
            let count = length.read_length(start);
            &*(std::ptr::slice_from_raw_parts((start + items.offset) as *const Cell<M>, count) as *const Self)
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> M {
        self.0[index].get()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<M> {
        self.0.get(index).map(Cell::get)
    }

    #[inline(always)]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = M> + ExactSizeIterator + Clone {
        self.0.iter().map(Cell::get)
    }

    /// The items themselves. Whoever stores a pointer through them owes the write barrier.
    #[inline(always)]
    pub fn without_barrier(&self) -> &[Cell<M>] {
        &self.0
    }
}
