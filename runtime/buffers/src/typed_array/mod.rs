//! Typed arrays: the object itself, and the table of `%TypedArray%.prototype`.

mod construct;
mod copying;
mod encoding;
mod exotic;
mod reading;

use std::ops::Range;

use ingot_core::abi::cells::TypedArray;
use ingot_core::abi::shape::ScalarKind;
use ingot_core::iteration::Yields;
use ingot_core::prelude::*;

use crate::scalar;
use crate::storage::{ArrayBuffer, Window};
pub use construct::GLOBALS;
use reading::{Order, Wanted};

const KINDS: usize = ScalarKind::ALL.len();

/// A class for each kind on a buffer of fixed length, and then for each kind on a resizable one. Only the
/// former get the shapes that compiled code knows, and no prototype can give an array another kind's shape.
static CLASSES: [Class; 2 * KINDS] = {
    let mut classes = [const { Class::new("") }; 2 * KINDS];
    let mut index = 0;
    while index < classes.len() {
        let name = ScalarKind::ALL[index % KINDS].constructor_name();
        classes[index] = Class::new(name).exotic(&exotic::IntegerIndexed).with_layout::<TypedArray>();
        index += 1;
    }
    classes
};

/// In [`TypedArray::state`], above the kind: the array follows the length of its buffer.
const TRACKING: usize = 1 << 8;

pub static PROTOTYPE: [Builtin; 38] = [
    Builtin::object("constructor", &construct::TYPED_ARRAY),
    Builtin::getter("buffer", |cx, this, _| Ok(getter_receiver(cx, this, "buffer")?.buffer().into())),
    Builtin::getter("byteLength", |cx, this, _| Ok(getter_receiver(cx, this, "byteLength")?.byte_length().into())),
    Builtin::getter("byteOffset", |cx, this, _| {
        let array = getter_receiver(cx, this, "byteOffset")?;
        Ok(array.checked_len().map_or(0, |_| array.window().offset).into())
    }),
    Builtin::getter("length", |cx, this, _| Ok(getter_receiver(cx, this, "length")?.len().into())),
    Builtin::method("entries", 0, |cx, this, _| reading::iterate(cx, this, "entries", Yields::Entries)),
    Builtin::method("keys", 0, |cx, this, _| reading::iterate(cx, this, "keys", Yields::Keys)),
    Builtin::object("values", &VALUES),
    Builtin::method("at", 1, reading::at),
    Builtin::method("copyWithin", 2, copying::copy_within),
    Builtin::method("every", 1, reading::every),
    Builtin::method("fill", 1, copying::fill),
    Builtin::method("filter", 1, copying::filter),
    Builtin::method("find", 1, |cx, this, args| reading::find(cx, this, args, "find", Order::Up, Wanted::Element)),
    Builtin::method("findIndex", 1, |cx, this, args| {
        reading::find(cx, this, args, "findIndex", Order::Up, Wanted::Index)
    }),
    Builtin::method("findLast", 1, |cx, this, args| {
        reading::find(cx, this, args, "findLast", Order::Down, Wanted::Element)
    }),
    Builtin::method("findLastIndex", 1, |cx, this, args| {
        reading::find(cx, this, args, "findLastIndex", Order::Down, Wanted::Index)
    }),
    Builtin::method("forEach", 1, reading::for_each),
    Builtin::method("includes", 1, reading::includes),
    Builtin::method("indexOf", 1, reading::index_of),
    Builtin::method("join", 1, reading::join),
    Builtin::method("lastIndexOf", 1, reading::last_index_of),
    Builtin::method("map", 1, copying::map),
    Builtin::method("reverse", 0, copying::reverse),
    Builtin::method("reduce", 1, |cx, this, args| reading::reduce(cx, this, args, "reduce", Order::Up)),
    Builtin::method("reduceRight", 1, |cx, this, args| reading::reduce(cx, this, args, "reduceRight", Order::Down)),
    Builtin::method("set", 1, copying::set),
    Builtin::method("slice", 2, copying::slice),
    Builtin::method("some", 1, reading::some),
    Builtin::method("sort", 1, copying::sort),
    Builtin::method("subarray", 2, copying::subarray),
    Builtin::method("toReversed", 0, copying::to_reversed),
    Builtin::method("toSorted", 1, copying::to_sorted),
    Builtin::method("with", 2, copying::with),
    Builtin::method("toLocaleString", 0, reading::to_locale_string),
    Builtin::object("toString", &ingot_builtins::ARRAY_TO_STRING),
    Builtin::getter("@@toStringTag", |cx, this, _| {
        Ok(JsTypedArray::of(this)
            .map_or(Value::UNDEFINED, |array| JsString::new(cx, array.kind().constructor_name()).into()))
    }),
    Builtin::object("@@iterator", &VALUES),
];

static VALUES: Intrinsic = Intrinsic::function(
    NativeCode::new("values", 0, |cx, this, _| reading::iterate(cx, this, "values", Yields::Values)),
    &[],
);

fn getter_receiver(cx: &mut Context, this: Value, name: &str) -> JsResult<JsTypedArray> {
    JsTypedArray::of(this)
        .map_or_else(|| cx.incompatible_receiver(&format!("get TypedArray.prototype.{name}"), this), Ok)
}

/// A typed array of any kind.
#[derive(Clone, Copy)]
pub struct JsTypedArray(Gc<TypedArray>);

impl From<JsTypedArray> for Value {
    fn from(array: JsTypedArray) -> Self {
        array.0.into()
    }
}

impl JsTypedArray {
    /// A view of `length` elements, or of as many as the buffer has at any time. It must be within bounds.
    #[inline(always)]
    pub fn create(
        cx: &mut Context,
        kind: ScalarKind,
        prototype: JsObject,
        window: Window,
        length: Option<usize>,
    ) -> Self {
        let Window { buffer, offset } = window;
        assert!(window.available().is_some_and(|bytes| length.unwrap_or(0) <= bytes >> kind.size().trailing_zeros()));
        let class = &CLASSES[kind as usize + if buffer.resizable() { KINDS } else { 0 }];
        // SAFETY: the class has this layout, and the buffer is set at once.
        let array = unsafe { cx.allocate_of_class::<TypedArray>(class, Some(prototype)) };
        array.set_buffer(buffer.upcast());
        array.set_data(buffer.data().wrapping_add(offset));
        array.set_length(length.unwrap_or(0));
        array.set_byte_offset(offset);
        array.set_state(kind as usize | if length.is_none() { TRACKING } else { 0 });
        Self(array)
    }

    #[inline]
    pub fn of(value: Value) -> Option<Self> {
        let object = value.as_object()?;
        let is_typed = CLASSES.as_ptr_range().contains(&std::ptr::from_ref(object.class()));
        // SAFETY: these classes have this layout.
        is_typed.then(|| Self(unsafe { object.cell().cast() }))
    }

    /// `RequireInternalSlot(value, [[TypedArrayName]])`
    #[inline]
    fn require(cx: &mut Context, value: Value) -> JsResult<Self> {
        Self::of(value).map_or_else(|| cx.type_error("this is not a typed array."), Ok)
    }

    /// ECMA-262 `sec-validatetypedarray`, with the length.
    #[inline]
    fn validate(cx: &mut Context, value: Value, method: &str) -> JsResult<(Self, usize)> {
        let array = Self::require(cx, value)?;
        Ok((array, array.require_len(cx, method)?))
    }

    #[inline]
    fn require_len(self, cx: &mut Context, method: &str) -> JsResult<usize> {
        self.checked_len().map_or_else(|| crate::out_of_bounds(cx, "%TypedArray%.prototype", method), Ok)
    }

    fn object(self) -> JsObject {
        JsObject::from_cell(self.0.upcast())
    }

    #[inline]
    pub fn kind(self) -> ScalarKind {
        ScalarKind::ALL[self.0.state() & !TRACKING]
    }

    #[inline]
    pub fn buffer(self) -> Gc<ArrayBuffer> {
        // SAFETY: only `create` sets the buffer.
        unsafe { self.0.buffer().cast() }
    }

    #[inline]
    pub fn window(self) -> Window {
        Window { buffer: self.buffer(), offset: self.0.byte_offset() }
    }

    fn is_tracking(self) -> bool {
        self.0.state() & TRACKING != 0
    }

    /// `None` if the array is out of bounds.
    #[inline]
    pub fn checked_len(self) -> Option<usize> {
        let available = self.window().available()? >> self.kind().size().trailing_zeros();
        if self.is_tracking() { Some(available) } else { Some(self.0.length()).filter(|&length| length <= available) }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.checked_len().unwrap_or(0)
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn byte_length(self) -> usize {
        self.len() * self.kind().size()
    }

    /// The positions in the window of some elements.
    fn bytes_of(self, elements: Range<usize>) -> Range<usize> {
        elements.start * self.kind().size()..elements.end * self.kind().size()
    }

    /// The index is within bounds.
    #[inline]
    pub(crate) fn bits(self, index: usize) -> u64 {
        self.window().read(index * self.kind().size(), self.kind().size())
    }

    /// Does nothing if the index is out of bounds.
    #[inline]
    pub(crate) fn set_bits(self, index: usize, bits: u64) {
        if index < self.len() {
            self.window().write(index * self.kind().size(), self.kind().size(), bits);
        }
    }

    #[inline]
    pub(crate) fn encode(self, cx: &mut Context, value: Value) -> JsResult<u64> {
        scalar::encode(cx, self.kind(), value)
    }

    /// ECMA-262 `sec-typedarraygetelement`
    #[inline]
    pub fn get(self, cx: &mut Context, index: usize) -> Value {
        if let Some(number) = ingot_core::typed_array::Fixed::of(self.into()).and_then(|array| array.get(index)) {
            return number;
        }
        if index < self.len() { scalar::decode(cx, self.kind(), self.bits(index)) } else { Value::UNDEFINED }
    }

    /// ECMA-262 `sec-typedarraysetelement`
    #[inline]
    pub fn set(self, cx: &mut Context, index: usize, value: Value) -> JsResult<()> {
        self.encode(cx, value).map(|bits| self.set_bits(index, bits))
    }

    fn require_same_content(self, cx: &mut Context, other: Self) -> JsResult<()> {
        if scalar::is_bigint(self.kind()) != scalar::is_bigint(other.kind()) {
            return cx.type_error("Cannot mix BigInt and other types, use explicit conversions");
        }
        Ok(())
    }

    /// Copies elements to `index` as if all were read first. They have the same content type, and are within bounds.
    fn copy_from(self, index: usize, source: Self, elements: Range<usize>) {
        let (from, to) = (source.kind(), self.kind());
        if scalar::keeps_bits(from, to) {
            return self.window().copy_from(index * to.size(), source.window(), source.bytes_of(elements));
        }
        let converted =
            elements.map(|index| scalar::encode_number(to, scalar::decode_number(from, source.bits(index))));
        if self.buffer() == source.buffer() {
            self.write_all(index, converted.collect::<Vec<_>>());
        } else {
            self.write_all(index, converted);
        }
    }

    /// Stores the elements of an array of numbers, which fit from `start` on.
    fn write_numbers(self, start: usize, numbers: JsArray) {
        #[inline(always)]
        fn write(kind: ScalarKind, bytes: &mut [u8], numbers: JsArray) {
            let (places, wraps) =
                (bytes.chunks_exact_mut(kind.size()), !scalar::is_float(kind) && kind != ScalarKind::Uint8Clamped);
            let store = |place: &mut [u8], bits: u64| place.copy_from_slice(&bits.to_le_bytes()[..kind.size()]);
            if let Some(integers) = numbers.integers().filter(|_| wraps) {
                return places.zip(integers).for_each(|(place, &integer)| store(place, integer as u64));
            }
            for (place, number) in places.zip(numbers.values()) {
                store(place, scalar::encode_number(kind, number.as_number().unwrap_or(f64::NAN)));
            }
        }
        // Each of the common kinds gets a loop of its own.
        self.window().with_bytes(self.bytes_of(start..start + numbers.len()), |bytes| match self.kind() {
            ScalarKind::Int8 | ScalarKind::Uint8 => write(ScalarKind::Uint8, bytes, numbers),
            ScalarKind::Int32 | ScalarKind::Uint32 => write(ScalarKind::Int32, bytes, numbers),
            ScalarKind::Float32 => write(ScalarKind::Float32, bytes, numbers),
            ScalarKind::Float64 => write(ScalarKind::Float64, bytes, numbers),
            kind => write(kind, bytes, numbers),
        });
    }

    fn write_all(self, start: usize, elements: impl IntoIterator<Item = u64>) {
        (start..).zip(elements).for_each(|(index, bits)| self.set_bits(index, bits));
    }
}
