//! Declaring heap layouts.
//!
//! From one [`heap_layout!`](crate::heap_layout) follow the `repr(C)` struct, its accessors with the write barrier,
//! the [`Field`] constants that codegen takes offsets from, and the [`Layout`] that the tracer, the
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
use std::fmt;
use std::ops::Deref;
use std::ptr::NonNull;

use crate::header::Header;
use crate::mutator::write_barrier;
use crate::value::Value;

/// A pointer to a cell. On the machine stack it pins the cell; in Rust's own heap it is invisible.
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// A live `T` is at `address`.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: no cell is at address zero.
        Self(unsafe { NonNull::new_unchecked(address as *mut T) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// # Safety
    /// The cell is a `U`.
    #[inline(always)]
    pub unsafe fn cast<U>(self) -> Gc<U> {
        Gc(self.0.cast())
    }
}

impl<T: HeapLayout> Gc<T> {
    /// The same cell, as the layout that `T` extends.
    #[inline(always)]
    pub fn upcast(self) -> Gc<T::Base> {
        Gc(self.0.cast())
    }
}

impl<T> Clone for Gc<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the cell is alive, and stays where it is while the stack points into it.
        unsafe { self.0.as_ref() }
    }
}

impl<T: HeapLayout> fmt::Debug for Gc<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} {:#x}>", T::LAYOUT.name, self.address())
    }
}

/// A type declared by [`heap_layout!`](crate::heap_layout).
///
/// # Safety
/// The type starts with a `Base`, and `LAYOUT` describes it exactly.
pub unsafe trait HeapLayout: 'static {
    type Base: HeapLayout;
    const LAYOUT: &'static Layout;
}

// SAFETY: a header starts with itself and has no traced field.
unsafe impl HeapLayout for Header {
    type Base = Self;
    const LAYOUT: &'static Layout =
        &Layout { name: "Header", size: size_of::<Self>(), base: None, fields: &[], tail: None };
}

/// The description of a layout.
#[derive(Debug)]
pub struct Layout {
    pub name: &'static str,
    /// The bytes before the tail, header included.
    pub size: usize,
    pub base: Option<&'static Layout>,
    /// The fields that this layout adds to its base.
    pub fields: &'static [Field],
    pub tail: Option<Tail>,
}

impl Layout {
    /// Bit `i` is set if word `i` of the cell, counting the header, is a traced field.
    pub const fn traced_words(&self) -> u64 {
        let mut words = match self.base {
            Some(base) => base.traced_words(),
            None => 0,
        };
        let mut index = 0;
        while index < self.fields.len() {
            if self.fields[index].traced {
                words |= 1 << (self.fields[index].offset / 8);
            }
            index += 1;
        }
        words
    }

    /// The size of a cell whose tail has `length` items.
    #[inline(always)]
    pub const fn size_with_tail(&self, length: usize) -> usize {
        match &self.tail {
            Some(tail) => (self.size + length * tail.items.size).next_multiple_of(8),
            None => self.size,
        }
    }
}

/// One member of a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub size: usize,
    /// Whether the field is a word that holds a value, a pointer to a cell, or zero.
    pub traced: bool,
}

/// The variable-length end of a layout.
#[derive(Clone, Copy, Debug)]
pub struct Tail {
    /// The first item.
    pub items: Field,
    /// The unsigned field that counts the items.
    pub length: Field,
}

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
                    traced: <$ty as $crate::layout::Member>::TRACED,
                };

                $(#[$field_meta])*
                #[inline(always)]
                pub fn $field(&self) -> $ty {
                    self.$field.get()
                }

                #[inline(always)]
                pub fn [<set_ $field>](&self, value: $ty) {
                    $crate::layout::store(self, &self.$field, value);
                }
            )*

            $(
                pub const [<$tail:upper>]: $crate::layout::Field = $crate::layout::Field {
                    name: stringify!($tail),
                    offset: ::std::mem::size_of::<Self>(),
                    size: ::std::mem::size_of::<$item>(),
                    traced: <$item as $crate::layout::Member>::TRACED,
                };

                #[inline(always)]
                pub fn $tail(&self) -> &$crate::layout::Items<$item> {
                    // SAFETY: the cell was allocated with as many items as its length field says.
                    unsafe { $crate::layout::Items::of(self, Self::[<$tail:upper>], $length) }
                }

                #[inline(always)]
                pub fn [<set_ $tail _at>](&self, index: usize, value: $item) {
                    $crate::layout::store(self, &self.$tail().without_barrier()[index], value);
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

impl Field {
    /// Reads this field, which counts a tail.
    ///
    /// # Safety
    /// The cell at `address` has this field.
    #[inline(always)]
    pub unsafe fn read_length(&self, address: usize) -> usize {
        let field = address + self.offset;
        // SAFETY: the field lies in the cell and is aligned for its size.
        unsafe { if self.size == 4 { *(field as *const u32) as usize } else { *(field as *const usize) } }
    }
}
