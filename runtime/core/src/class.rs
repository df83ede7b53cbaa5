//! Declaring kinds of objects and of internal cells, from any crate.

use std::sync::atomic::{AtomicU32, Ordering};

use ingot_abi::layout::{HeapLayout, Layout};
use ingot_abi::{Gc, ShapeId, Value};
use ingot_heap::Format;

use crate::{Context, Exotic, JsObject, JsString};

/// What the objects of one kind share: their fields and their internal methods. It is compared by address.
pub struct Class {
    pub name: &'static str,
    /// `None` if the objects have nothing but inline slots.
    pub(crate) layout: Option<&'static Layout>,
    pub(crate) exotic: Option<&'static dyn Exotic>,
    /// What `console.log` prints for the object, before its properties, as for a date.
    pub summary: Option<fn(&mut Context, JsObject) -> JsString>,
}

impl Class {
    pub const fn new(name: &'static str) -> Self {
        Self { name, layout: None, exotic: None, summary: None }
    }

    pub const fn exotic(self, methods: &'static dyn Exotic) -> Self {
        Self { exotic: Some(methods), ..self }
    }

    pub const fn summarized_by(self, summary: fn(&mut Context, JsObject) -> JsString) -> Self {
        Self { summary: Some(summary), ..self }
    }

    #[doc(hidden)]
    pub const fn with_layout<T: HeapLayout>(self) -> Self {
        Self { layout: Some(T::LAYOUT), ..self }
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The class of ordinary objects.
pub static ORDINARY: Class = Class::new("Object");

/// A layout declared by [`object_class!`](crate::object_class).
///
/// # Safety
/// The layout extends `Object`, and is the layout of the class.
pub unsafe trait ObjectClass: HeapLayout {
    fn class() -> &'static Class;
}

/// A layout declared by [`cell_type!`](crate::cell_type).
///
/// # Safety
/// No other layout has this id.
pub unsafe trait CellType: HeapLayout + Sized {
    #[doc(hidden)]
    fn id() -> &'static CellId;

    /// The cell, if `value` is one of this type.
    #[inline(always)]
    fn from_value(value: Value) -> Option<Gc<Self>> {
        // SAFETY: only cells of this type have the id, and none has the id that stands for "not assigned".
        unsafe { crate::convert::cell_if(value, |shape| shape.0 == Self::id().0.load(Ordering::Relaxed)) }
    }
}

/// The shape id of a type of internal cell, which is assigned when the first one is made.
#[derive(Default)]
pub struct CellId(AtomicU32);

impl CellId {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// The id, with `format` registered for it in this thread's heap.
    #[inline(always)]
    pub fn get(&self, cx: &mut Context, format: fn() -> Format) -> ShapeId {
        let id = self.0.load(Ordering::Relaxed);
        if cx.registered_cells[id as usize % 128] { ShapeId(id) } else { self.register(cx, format) }
    }

    #[cold]
    fn register(&self, cx: &mut Context, format: fn() -> Format) -> ShapeId {
        static NEXT: AtomicU32 = AtomicU32::new(ShapeId::FIRST_INTERNAL.0);
        let id = assign_once(&self.0, &NEXT);
        assert!(id < ShapeId::FIRST_OBJECT.0 - 8, "there are too many types of internal cells");
        cx.heap.register(ShapeId(id), format());
        cx.registered_cells[id as usize] = true;
        ShapeId(id)
    }
}

/// The number in `slot`, which is taken from `next` if it is still zero.
pub(crate) fn assign_once(slot: &AtomicU32, next: &AtomicU32) -> u32 {
    if slot.load(Ordering::Relaxed) == 0 {
        // If another thread wins, its number is the one for both.
        let _ = slot.compare_exchange(0, next.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed, Ordering::Relaxed);
    }
    slot.load(Ordering::Relaxed)
}

/// Declares a class of objects with fields, as `heap_layout!` does, and `Name::create(cx, prototype, fields...)`.
///
/// ```
/// # use ingot_core::prelude::*;
/// object_class! {
///     pub struct DateObject { time: f64 } as Class::new("Date");
/// }
/// ```
///
/// A layout may extend another than `Object`, as in `struct Bytes: Buffer { ... }`. The fields of that
/// base start as zeroes, and the caller of `create` sets its pointers at once. An object whose
/// layout extends `Function` becomes callable through [`JsObject::make_callable`].
#[macro_export]
macro_rules! object_class {
    (@base) => { $crate::abi::cells::Object };
    (@base $base:ty) => { $base };
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(: $base:ty)? { $($(#[$field_meta:meta])* $field:ident : $ty:ty),* $(,)? } as $class:expr;
    )*) => {$(
        $crate::abi::heap_layout! {
            $(#[$meta])*
            $vis struct $name: $crate::object_class!(@base $($base)?) { $($(#[$field_meta])* $field: $ty),* }
        }

        #[allow(dead_code, clippy::too_many_arguments)]
        impl $name {
            pub const CLASS: &'static $crate::Class = {
                static CLASS: $crate::Class = $class.with_layout::<$name>();
                &CLASS
            };

            #[inline]
            pub fn create(
                cx: &mut $crate::Context,
                prototype: impl Into<Option<$crate::JsObject>>,
                $($field: $ty),*
            ) -> $crate::Gc<Self> {
                // SAFETY: each field is set before anything can read it, and a new cell needs no barrier.
                let object = unsafe { cx.allocate_instance::<Self>(prototype.into()) };
                $(object.$field.set($field);)*
                object
            }
        }

        // SAFETY: the class was given this layout above.
        unsafe impl $crate::ObjectClass for $name {
            #[inline(always)]
            fn class() -> &'static $crate::Class {
                Self::CLASS
            }
        }
    )*};
}

/// Declares a type of internal cell, which programs never see, and `Name::create(cx, fields...)`.
#[macro_export]
macro_rules! cell_type {
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $name:ident { $($(#[$field_meta:meta])* $field:ident : $ty:ty),* $(,)? }
    )*) => {$(
        $crate::abi::heap_layout! {
            $(#[$meta])*
            $vis struct $name: $crate::abi::Header { $($(#[$field_meta])* $field: $ty),* }
        }

        #[allow(dead_code, clippy::too_many_arguments)]
        impl $name {
            #[inline]
            pub fn create(cx: &mut $crate::Context, $($field: $ty),*) -> $crate::Gc<Self> {
                let shape = <Self as $crate::CellType>::id().get(cx, $crate::heap::Format::of::<Self>);
                // SAFETY: each field is set before anything can read it, and a new cell needs no barrier.
                let cell = unsafe { cx.allocate::<Self>(shape, 0, 0) };
                $(cell.$field.set($field);)*
                cell
            }
        }

        // SAFETY: the id is declared here.
        unsafe impl $crate::CellType for $name {
            #[inline(always)]
            fn id() -> &'static $crate::class::CellId {
                static ID: $crate::class::CellId = $crate::class::CellId::new();
                &ID
            }
        }
    )*};
}
