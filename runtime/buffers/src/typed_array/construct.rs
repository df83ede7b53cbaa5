//! `%TypedArray%`, the constructor of each kind, and the ways in which methods make new arrays.

use ingot_core::abi::shape::ScalarKind;
use ingot_core::abi::{Representation, ShapeId};
use ingot_core::intrinsics::TYPED_ARRAY_PROTOTYPE;
use ingot_core::prelude::*;
use ingot_core::symbol::well_known;

use super::{CLASSES, JsTypedArray, KINDS, encoding};
use crate::storage::{ArrayBuffer, Window};
use crate::{array_buffer, start_outside_buffer, to_index, to_start_offset};

const INVALID_LENGTH: &str = "Invalid typed array length: ";

pub static TYPED_ARRAY: Intrinsic = Intrinsic::constructor(
    "TypedArray",
    0,
    |cx, _, _| cx.type_error("Abstract class TypedArray not directly constructable"),
    &TYPED_ARRAY_PROTOTYPE,
    &[Builtin::method("of", 0, of), Builtin::method("from", 1, from), Builtin::species()],
);

macro_rules! kinds {
    ($($kind:ident $([$($static:expr),*] [$($method:expr),*])?),* $(,)?) => {
        pub static GLOBALS: [Builtin; KINDS] =
            [$(Builtin::object(ScalarKind::$kind.constructor_name(), &CONSTRUCTORS[ScalarKind::$kind as usize])),*];

        static CONSTRUCTORS: [Intrinsic; KINDS] = [$(
            Intrinsic::constructor(
                ScalarKind::$kind.constructor_name(),
                3,
                |cx, _, args| construct(cx, args, ScalarKind::$kind),
                &PROTOTYPES[ScalarKind::$kind as usize],
                &const { [bytes_per_element(ScalarKind::$kind), $($($static),*)?] },
            )
            .inherits(&TYPED_ARRAY)
        ),*];

        static USUAL_SPECIES: [Invariant; KINDS] = [$(Invariant::new(|cx| has_usual_species(cx, ScalarKind::$kind))),*];

        static PROTOTYPES: [Intrinsic; KINDS] = [$(
            Intrinsic::object(&const { [
                Builtin::object("constructor", &CONSTRUCTORS[ScalarKind::$kind as usize]),
                bytes_per_element(ScalarKind::$kind),
                $($($method),*)?
            ] })
            .inherits(&TYPED_ARRAY_PROTOTYPE)
            .with_instances(ShapeId::typed_array(ScalarKind::$kind), &CLASSES[ScalarKind::$kind as usize])
        ),*];
    };
}

// In the order of `ScalarKind`.
kinds! {
    Int8,
    Uint8
        [Builtin::method("fromBase64", 1, encoding::from_base64), Builtin::method("fromHex", 1, encoding::from_hex)]
        [
            Builtin::method("toBase64", 0, encoding::to_base64),
            Builtin::method("setFromBase64", 1, encoding::set_from_base64),
            Builtin::method("toHex", 0, encoding::to_hex),
            Builtin::method("setFromHex", 1, encoding::set_from_hex)
        ],
    Uint8Clamped, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64,
}

fn has_usual_species(cx: &mut Context, kind: ScalarKind) -> bool {
    PROTOTYPES[kind as usize].is_original(cx, key!("constructor"))
        && CONSTRUCTORS[kind as usize].inherits_original(cx, &TYPED_ARRAY, key!(Symbol.species))
}

const fn bytes_per_element(kind: ScalarKind) -> Builtin {
    Builtin::constant("BYTES_PER_ELEMENT", kind.size() as f64)
}

impl JsTypedArray {
    /// An array of zeroes, with the intrinsic prototype and a buffer of its own.
    pub fn new(cx: &mut Context, kind: ScalarKind, length: usize) -> JsResult<Self> {
        let prototype = PROTOTYPES[kind as usize].get(cx);
        allocate(cx, kind, prototype, length)
    }

    pub const fn constructor_of(kind: ScalarKind) -> &'static Intrinsic {
        &CONSTRUCTORS[kind as usize]
    }

    pub const fn prototype_of(kind: ScalarKind) -> &'static Intrinsic {
        &PROTOTYPES[kind as usize]
    }

    /// The class of the arrays of this kind whose buffer has a fixed length.
    pub const fn class_of(kind: ScalarKind) -> &'static Class {
        &CLASSES[kind as usize]
    }

    /// The builtin constructor of this kind of array.
    pub fn intrinsic_constructor(self) -> &'static Intrinsic {
        Self::constructor_of(self.kind())
    }

    /// A new array of the same kind with the first `length` elements, which exist.
    pub(super) fn duplicate(self, cx: &mut Context, length: usize) -> JsResult<Self> {
        Self::new(cx, self.kind(), length).inspect(|copy| copy.copy_from(0, self, 0..length))
    }

    /// The prototype of what `create_like` would make, if nobody could tell that it is skipped.
    #[inline]
    pub(super) fn usual_prototype(self, cx: &mut Context) -> Option<JsObject> {
        let kind = self.kind();
        (self.object().shape_id() == ShapeId::typed_array(kind) && USUAL_SPECIES[kind as usize].holds(cx))
            .then(|| PROTOTYPES[kind as usize].get(cx))
    }

    /// ECMA-262 `typedarray-species-create`
    pub(super) fn create_like(self, cx: &mut Context, arguments: &[Value], method: &str) -> JsResult<Self> {
        let constructor = self.object().species_constructor(cx, self.intrinsic_constructor())?;
        let result = create_with(cx, constructor, arguments, method)?;
        result.require_same_content(cx, self).map(|()| result)
    }
}

/// ECMA-262 `sec-typedarraycreatefromctor`
fn create_with(cx: &mut Context, constructor: Value, arguments: &[Value], method: &str) -> JsResult<JsTypedArray> {
    let created = constructor.construct(cx, arguments, None)?;
    let (array, length) = JsTypedArray::validate(cx, created.into(), method)?;
    if let [wanted] = arguments
        && wanted.as_number().is_some_and(|wanted| (length as f64) < wanted)
    {
        return cx.type_error("Derived TypedArray constructor created an array which was too small");
    }
    Ok(array)
}

/// ECMA-262 `sec-allocatetypedarraybuffer`
fn allocate(cx: &mut Context, kind: ScalarKind, prototype: JsObject, length: usize) -> JsResult<JsTypedArray> {
    let buffer_prototype = array_buffer::PROTOTYPE.get(cx);
    let buffer = ArrayBuffer::allocate(cx, buffer_prototype, length * kind.size(), None)?;
    Ok(JsTypedArray::create(cx, kind, prototype, Window::whole(buffer), Some(length)))
}

/// ECMA-262 `sec-typedarray`
fn construct(cx: &mut Context, args: Args, kind: ScalarKind) -> JsResult {
    let new_target = args.require_new(cx, kind.constructor_name())?;
    let (source, default) = (args.get(0), &PROTOTYPES[kind as usize]);
    if !source.is_object() {
        let length = to_index(cx, source, INVALID_LENGTH, "")?;
        let prototype = default.for_new_target(cx, new_target)?;
        return Ok(allocate(cx, kind, prototype, length)?.into());
    }
    let prototype = default.for_new_target(cx, new_target)?;
    if let Some(buffer) = source.downcast() {
        return Ok(view(cx, kind, prototype, buffer, args)?.into());
    }
    if let Some(source) = JsTypedArray::of(source) {
        let Some(length) = source.checked_len() else { return detached(cx) };
        let array = allocate(cx, kind, prototype, length)?;
        array.require_same_content(cx, source)?;
        array.copy_from(0, source, 0..length);
        return Ok(array.into());
    }
    if let Some(numbers) = JsArray::pristine(cx, source).filter(|&array| are_numbers_for(kind, array)) {
        return Ok(allocate(cx, kind, prototype, numbers.len())
            .inspect(|array| array.write_numbers(0, numbers))?
            .into());
    }
    let values = Values::of(cx, source)?;
    let array = allocate(cx, kind, prototype, values.len())?;
    values.for_each(cx, |cx, index, value| array.set(cx, index, value))?;
    Ok(array.into())
}

/// Whether `array` has nothing but numbers, which is what elements of this kind are.
pub(super) fn are_numbers_for(kind: ScalarKind, array: JsArray) -> bool {
    !crate::scalar::is_bigint(kind)
        && array.is_full()
        && (array.kind() != Representation::Tagged || array.values().all(Value::is_number))
}

fn detached<T>(cx: &mut Context) -> JsResult<T> {
    cx.type_error("Cannot perform Construct on a detached ArrayBuffer")
}

/// ECMA-262 `sec-initializetypedarrayfromarraybuffer`
fn view(
    cx: &mut Context,
    kind: ScalarKind,
    prototype: JsObject,
    buffer: Gc<ArrayBuffer>,
    args: Args,
) -> JsResult<JsTypedArray> {
    let (name, size) = (kind.constructor_name(), kind.size());
    let offset = to_start_offset(cx, args.get(1))?;
    if offset % size != 0 {
        return cx.range_error(format_args!("start offset of {name} should be a multiple of {size}"));
    }
    let length = args.get(2).defined().map(|length| to_index(cx, length, INVALID_LENGTH, "")).transpose()?;
    let window = Window { buffer, offset };
    let length = match (length, window.available()) {
        _ if buffer.is_detached() => return detached(cx),
        (Some(length), Some(available)) if length <= available / size => Some(length),
        (Some(length), _) => return cx.range_error(format_args!("{INVALID_LENGTH}{length}")),
        (None, _) if !buffer.resizable() && !buffer.byte_length().is_multiple_of(size) => {
            return cx.range_error(format_args!("byte length of {name} should be a multiple of {size}"));
        }
        (None, Some(available)) => (!buffer.resizable()).then_some(available / size),
        (None, None) => return start_outside_buffer(cx, offset),
    };
    Ok(JsTypedArray::create(cx, kind, prototype, window, length))
}

/// What an iterable has yielded, or an array-like object whose elements are yet to be read.
pub(super) enum Values {
    Listed(List),
    ArrayLike(JsObject, usize),
}

impl Values {
    fn of(cx: &mut Context, source: Value) -> JsResult<Self> {
        if let Some(array) = JsArray::pristine(cx, source).filter(|array| !array.has_holes()) {
            return Ok(Self::Listed(array.values().collect()));
        }
        match source.get_method(cx, well_known::iterator.key())? {
            Some(method) => Iteration::from_method(cx, source, method)?.to_list(cx).map(Self::Listed),
            None => Self::array_like(cx, source),
        }
    }

    pub fn array_like(cx: &mut Context, source: Value) -> JsResult<Self> {
        let object = source.to_object(cx)?;
        Ok(Self::ArrayLike(object, object.length_of_array_like(cx)? as usize))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Listed(list) => list.len(),
            Self::ArrayLike(_, length) => *length,
        }
    }

    pub fn for_each(
        &self,
        cx: &mut Context,
        mut visit: impl FnMut(&mut Context, usize, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        (0..self.len()).try_for_each(|index| {
            let value = match self {
                Self::Listed(list) => list[index],
                Self::ArrayLike(object, _) => object.get(cx, PropertyKey::index(index as u64))?,
            };
            visit(cx, index, value)
        })
    }
}

/// ECMA-262 `sec-%typedarray%.from`
fn from(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if !this.is_constructor() {
        return cx.not_a_constructor(this);
    }
    let mapper = args.get(1).defined().map(|mapper| mapper.require_callable(cx)).transpose()?;
    let values = Values::of(cx, args.get(0))?;
    let array = create_with(cx, this, &[values.len().into()], "from")?;
    values.for_each(cx, |cx, index, value| {
        let mapped = mapper.map_or(Ok(value), |mapper| mapper.call(cx, args.get(2), &[value, index.into()]))?;
        array.set(cx, index, mapped)
    })?;
    Ok(array.into())
}

/// ECMA-262 `sec-%typedarray%.of`
fn of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if !this.is_constructor() {
        return cx.not_a_constructor(this);
    }
    let array = create_with(cx, this, &[args.len().into()], "of")?;
    (0..args.len()).try_for_each(|index| array.set(cx, index, args.get(index)))?;
    Ok(array.into())
}
