//! `Array` and `Array.prototype`.
//!
//! Each method follows the specification on any object. Where nobody could tell, it works on the store
//! of a plain array instead.

mod copy;
mod from_async;
mod mutate;
mod search;
mod sort;
mod visit;

use ingot_core::array::PLAIN_ARRAYS;
use ingot_core::collection::Collection;
use ingot_core::intrinsics::ARRAY_PROTOTYPE;
use ingot_core::iteration::{ARRAY_VALUES, Yields, array_iterator};
use ingot_core::number::MAX_SAFE_INTEGER;
use ingot_core::prelude::*;

pub use self::from_async::from_async;
pub use self::sort::comparator;

pub static ARRAY: Intrinsic = Intrinsic::constructor(
    "Array",
    1,
    construct,
    &ARRAY_PROTOTYPE,
    &[
        Builtin::method("isArray", 1, |cx, _, args| args.get(0).is_array(cx).map(Value::from)),
        Builtin::method("from", 1, from),
        Builtin::method("of", 0, of),
        Builtin::species(),
    ],
);

/// `%Array.prototype.toString%`, which typed arrays share.
pub static ARRAY_TO_STRING: Intrinsic = Intrinsic::function(NativeCode::new("toString", 0, copy::to_string), &[]);

pub static METHODS: &[Builtin] = &[
    Builtin::object("constructor", &ARRAY),
    Builtin::method("at", 1, search::at),
    Builtin::method("concat", 1, copy::concat),
    Builtin::method("copyWithin", 2, mutate::copy_within),
    Builtin::method("fill", 1, mutate::fill),
    Builtin::method("find", 1, |cx, this, args| Ok(visit::find(cx, this, args, false)?.1)),
    Builtin::method("findIndex", 1, |cx, this, args| Ok(visit::find(cx, this, args, false)?.0)),
    Builtin::method("findLast", 1, |cx, this, args| Ok(visit::find(cx, this, args, true)?.1)),
    Builtin::method("findLastIndex", 1, |cx, this, args| Ok(visit::find(cx, this, args, true)?.0)),
    Builtin::method("lastIndexOf", 1, search::last_index_of),
    Builtin::method("pop", 0, mutate::pop),
    Builtin::method("push", 1, mutate::push),
    Builtin::method("reverse", 0, mutate::reverse),
    Builtin::method("shift", 0, mutate::shift),
    Builtin::method("unshift", 1, mutate::unshift),
    Builtin::method("slice", 2, copy::slice),
    Builtin::method("sort", 1, |cx, this, args| sort::sort(cx, this, args, true)),
    Builtin::method("splice", 2, mutate::splice),
    Builtin::method("includes", 1, search::includes),
    Builtin::method("indexOf", 1, search::index_of),
    Builtin::method("join", 1, copy::join),
    Builtin::method("keys", 0, |cx, this, _| array_iterator(cx, this, Yields::Keys)),
    Builtin::method("entries", 0, |cx, this, _| array_iterator(cx, this, Yields::Entries)),
    Builtin::object("values", &ARRAY_VALUES),
    Builtin::method("forEach", 1, visit::for_each),
    Builtin::method("filter", 1, visit::filter),
    Builtin::method("flat", 0, visit::flat),
    Builtin::method("flatMap", 1, visit::flat_map),
    Builtin::method("map", 1, visit::map),
    Builtin::method("every", 1, |cx, this, args| Ok((!visit::any_gives(cx, this, args, false)?).into())),
    Builtin::method("some", 1, |cx, this, args| visit::any_gives(cx, this, args, true).map(Value::from)),
    Builtin::method("reduce", 1, |cx, this, args| visit::reduce(cx, this, args, false)),
    Builtin::method("reduceRight", 1, |cx, this, args| visit::reduce(cx, this, args, true)),
    Builtin::method("toReversed", 0, copy::to_reversed),
    Builtin::method("toSorted", 1, |cx, this, args| sort::sort(cx, this, args, false)),
    Builtin::method("toSpliced", 2, copy::to_spliced),
    Builtin::method("with", 2, copy::with),
    Builtin::method("toLocaleString", 0, copy::to_locale_string),
    Builtin::object("toString", &ARRAY_TO_STRING),
    Builtin::object("@@iterator", &ARRAY_VALUES),
    Builtin::computed("@@unscopables", unscopables).with(Attributes::CONFIGURABLE),
];

fn unscopables(cx: &mut Context) -> Value {
    let names = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys toReversed \
                 toSorted toSpliced values";
    let object = JsObject::with_prototype(cx, None);
    for name in names.split(' ') {
        let key = PropertyKey::from_text(cx, name);
        object.put(cx, key, Value::TRUE, Attributes::DEFAULT);
    }
    object.into()
}

/// An object that is used as an array, with the length that it had at first.
#[derive(Clone, Copy)]
struct ArrayLike {
    object: JsObject,
    length: u64,
}

impl ArrayLike {
    #[inline]
    fn new(cx: &mut Context, value: Value) -> JsResult<Self> {
        if let Some(array) = JsArray::plain(value) {
            return Ok(Self { object: array.into(), length: array.len() as u64 });
        }
        let object = value.to_object(cx)?;
        Ok(Self { object, length: object.length_of_array_like(cx)? })
    }

    /// The array, if its store holds all there is to know about its elements, and its length has not changed.
    #[inline]
    fn pristine(self, cx: &mut Context) -> Option<JsArray> {
        JsArray::pristine(cx, self.object.into()).filter(|array| array.len() as u64 == self.length)
    }

    /// As `pristine`, if the store also reaches the end of the array.
    #[inline]
    fn full(self, cx: &mut Context) -> Option<JsArray> {
        self.pristine(cx).filter(|array| array.is_full())
    }

    #[inline(always)]
    fn dense(self, index: u64) -> Option<Value> {
        JsArray::plain(self.object.into())?.get(index as usize)
    }

    #[inline(always)]
    fn get(self, cx: &mut Context, index: u64) -> JsResult {
        self.dense(index).map_or_else(|| self.object.get(cx, PropertyKey::index(index)), Ok)
    }

    /// `HasProperty`, and then `Get`.
    #[inline(always)]
    fn present(self, cx: &mut Context, index: u64) -> JsResult<Option<Value>> {
        self.dense(index).map_or_else(|| self.present_slowly(cx, index), |value| Ok(Some(value)))
    }

    #[inline(never)]
    fn present_slowly(self, cx: &mut Context, index: u64) -> JsResult<Option<Value>> {
        if let Some(element) = self.object.dense_element(cx, index as usize) {
            return Ok(Some(element));
        }
        let key = PropertyKey::index(index);
        let exists = JsArray::pristine(cx, self.object.into()).is_none() && self.object.has_property(cx, key)?;
        exists.then(|| self.object.get(cx, key)).transpose()
    }

    /// Whether it is such an object as `{ length }`.
    fn lacks_elements(self, cx: &mut Context) -> bool {
        self.object.plain_properties(cx).is_some() && self.object.is_plain_object(cx) && PLAIN_ARRAYS.holds(cx)
    }

    fn set(self, cx: &mut Context, index: u64, value: Value) -> JsResult<()> {
        self.object.set(cx, PropertyKey::index(index), value)
    }

    /// Sets an element, or deletes it.
    fn put(self, cx: &mut Context, index: u64, value: Option<Value>) -> JsResult<()> {
        match value {
            Some(value) => self.set(cx, index, value),
            None => self.object.delete_property_or_throw(cx, PropertyKey::index(index)),
        }
    }

    /// `ArraySpeciesCreate`.
    fn species(self, cx: &mut Context, length: u64) -> JsResult<JsObject> {
        let mut constructor = Value::UNDEFINED;
        if JsArray::pristine(cx, self.object.into()).is_none() && self.object.is_array(cx)? {
            constructor = self.object.get(cx, key!("constructor"))?;
            if constructor.is_object() {
                constructor = Some(constructor.get(cx, key!(Symbol.species))?)
                    .filter(|species| !species.is_null())
                    .unwrap_or(Value::UNDEFINED);
            }
        }
        match constructor.defined() {
            None => JsArray::with_length(cx, length).map(JsObject::from),
            Some(constructor) if constructor.is_constructor() => {
                constructor.construct(cx, &[index_value(length)], None)
            }
            Some(_) => cx.type_error("object.constructor[Symbol.species] is not a constructor"),
        }
    }
}

#[inline(always)]
fn index_value(index: u64) -> Value {
    Value::integer(index as i64)
}

#[inline(always)]
pub fn create_element(cx: &mut Context, target: JsObject, index: u64, value: Value) -> JsResult<()> {
    match JsArray::plain(target.into()) {
        Some(array) if array.try_append(index as usize, value) => Ok(()),
        _ => create_element_slowly(cx, target, index, value),
    }
}

#[inline(never)]
fn create_element_slowly(cx: &mut Context, target: JsObject, index: u64, value: Value) -> JsResult<()> {
    match JsArray::plain(target.into()) {
        Some(array) if index < u32::MAX.into() && array.store_dense(cx, index as usize, value) => Ok(()),
        _ => target.create_data_property_or_throw(cx, PropertyKey::index(index), value),
    }
}

fn set_length(cx: &mut Context, object: JsObject, length: u64) -> JsResult {
    if JsArray::plain(object.into()).is_none_or(|array| array.len() as u64 != length) {
        object.set(cx, key!("length"), index_value(length))?;
    }
    Ok(object.into())
}

fn check_safe_length(cx: &mut Context, length: u64) -> JsResult<u64> {
    if length > MAX_SAFE_INTEGER { cx.type_error("Invalid array length") } else { Ok(length) }
}

/// ECMA-262 `sec-array`
fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.new_target().defined().filter(|&target| target != args.callee());
    let prototype = new_target.map(|target| ARRAY_PROTOTYPE.for_new_target(cx, target)).transpose()?;
    let array = match *args {
        [length] if let Some(length) = length.as_number() => {
            JsArray::with_length(cx, Value::double(length + 0.0).as_integer().map_or(u64::MAX, i64::cast_unsigned))?
        }
        _ => JsArray::from_values(cx, &args),
    };
    if prototype.is_some() {
        array.object().set_prototype_of(cx, prototype)?;
    }
    Ok(array.into())
}

/// The result of `from` or `of`: an instance of `this` if that is a constructor.
fn create_for(cx: &mut Context, this: Value, length: Option<u64>) -> JsResult<JsObject> {
    if ARRAY.is(cx, this) || !this.is_constructor() {
        return JsArray::with_length(cx, length.unwrap_or(0)).map(JsObject::from);
    }
    this.construct(cx, length.map(index_value).as_slice(), None)
}

/// ECMA-262 `sec-array.from`
fn from(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let items = args.get(0);
    let mapper = args.get(1).defined().map(|mapper| mapper.require_callable(cx)).transpose()?;
    if mapper.is_none()
        && ARRAY.is(cx, this)
        && let Some(source) = JsArray::pristine(cx, items).filter(|source| !source.has_holes())
    {
        return Ok(source.slice(cx, 0..source.len()).into());
    }
    if let Some(set) = Collection::pristine_set(cx, items).filter(|_| mapper.is_none() && ARRAY.is(cx, this)) {
        let array = JsArray::new(cx);
        return set.append_keys_to(cx, array).map(|()| array.into());
    }
    let add = |cx: &mut Context, target, index, item| {
        let value = mapper.map_or(Ok(item), |mapper| mapper.call(cx, args.get(2), &[item, index_value(index)]))?;
        create_element(cx, target, index, value)
    };
    if items.is_nullish() {
        Iteration::start(cx, items)?;
    }
    if let Some(method) = items.get_method(cx, key!(Symbol.iterator))? {
        let (target, mut length) = (create_for(cx, this, None)?, 0);
        Iteration::from_method(cx, items, method)?.drain(cx, |cx, item| {
            length += 1;
            add(cx, target, length - 1, item)
        })?;
        return set_length(cx, target, length);
    }
    let source = ArrayLike::new(cx, items)?;
    let target = create_for(cx, this, Some(source.length))?;
    for index in 0..source.length {
        let item = if source.lacks_elements(cx) { Value::UNDEFINED } else { source.get(cx, index)? };
        add(cx, target, index, item)?;
    }
    set_length(cx, target, source.length)
}

/// ECMA-262 `sec-array.of`
fn of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let target = create_for(cx, this, Some(args.len() as u64))?;
    (0..).zip(args.iter()).try_for_each(|(index, &item)| create_element(cx, target, index, item))?;
    set_length(cx, target, args.len() as u64)
}
