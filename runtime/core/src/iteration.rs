//! The iteration protocol, and the iterators of arrays and strings.

use ingot_abi::Representation;

use crate::array::{MAX_DENSE_LENGTH, PLAIN_ARRAYS};
use crate::class::ORDINARY;
use crate::collection::{CollectionIterator, MAP_NEXT};
use crate::function::StepFn;
use crate::intrinsics::ITERATOR_PROTOTYPE;
use crate::prelude::*;
use crate::shape::Known;
use crate::typed_array::Fixed;

/// An Iterator Record. Where no iterator object could be observed, there is none.
#[derive(Clone, Copy)]
pub struct Iteration {
    /// The iterator; or the array, typed array or string itself.
    pub(crate) source: Value,
    /// The `next` method; or the index, as a Smi; or the hole, once the iteration is finished.
    pub(crate) state: Value,
}

impl Iteration {
    /// `GetIterator(iterable, sync)`.
    #[inline]
    pub fn start(cx: &mut Context, iterable: Value) -> JsResult<Self> {
        Self::start_named(cx, iterable, JsString::empty())
    }

    /// `text` is the source of `iterable`, or empty.
    #[inline]
    pub(crate) fn start_named(cx: &mut Context, iterable: Value, text: JsString) -> JsResult<Self> {
        let indexable = JsArray::plain(iterable).is_some_and(|array| array.len() < i32::MAX as usize)
            || iterable.is_string()
            || Fixed::of(iterable).is_some_and(|array| array.len() < i32::MAX as usize);
        if indexable && PLAIN_ARRAYS.holds(cx) {
            return Ok(Self { source: iterable, state: Value::smi(0) });
        }
        Self::start_slowly(cx, iterable, text)
    }

    #[inline(never)]
    fn start_slowly(cx: &mut Context, iterable: Value, text: JsString) -> JsResult<Self> {
        if let Some((iterator, next)) = CollectionIterator::of_pristine(cx, iterable) {
            return Ok(Self::from_parts(iterator, next));
        }
        let iterator = get_iterator(cx, iterable, text)?;
        Self::direct(cx, iterator)
    }

    /// `GetIteratorFromMethod`.
    pub fn from_method(cx: &mut Context, iterable: Value, method: Value) -> JsResult<Self> {
        let iterator = call_for_iterator(cx, iterable, method, key!(Symbol.iterator))?;
        Self::direct(cx, iterator)
    }

    /// `GetIteratorDirect`.
    pub fn direct(cx: &mut Context, iterator: JsObject) -> JsResult<Self> {
        Ok(Self::from_parts(iterator, iterator.get(cx, key!("next"))?))
    }

    pub fn from_parts(iterator: JsObject, next: Value) -> Self {
        // A number would pass for an index, and is no more callable than `undefined`.
        Self { source: iterator.into(), state: if next.is_number() { Value::UNDEFINED } else { next } }
    }

    /// The two words of the record, to keep in fields.
    pub fn into_words(self) -> [Value; 2] {
        [self.source, self.state]
    }

    /// The record that [`Iteration::into_words`] gave.
    pub fn from_words([source, state]: [Value; 2]) -> Self {
        Self { source, state }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.state.is_hole()
    }

    /// `IteratorStepValue`.
    #[inline(always)]
    pub fn next(&mut self, cx: &mut Context) -> JsResult<Option<Value>> {
        if let (Some(index), Some(array)) = (self.state.as_smi(), JsArray::plain(self.source))
            && let Some(value) = array.get(index as usize)
        {
            self.state = Value::smi(index + 1);
            return Ok(Some(value));
        }
        self.next_slowly(cx)
    }

    #[inline(never)]
    fn next_slowly(&mut self, cx: &mut Context) -> JsResult<Option<Value>> {
        self.step(cx)
    }

    /// As [`Iteration::next`], for a caller that has tried an array first.
    #[inline(always)]
    pub(crate) fn step(&mut self, cx: &mut Context) -> JsResult<Option<Value>> {
        let state = std::mem::replace(&mut self.state, Value::HOLE);
        let Some(step) = NativeCode::of(state).and_then(|code| code.step) else { return self.next_from(cx, state) };
        let value = step(cx, self.source)?;
        self.state = value.map_or(Value::HOLE, |_| state);
        Ok(value)
    }

    #[inline(never)]
    fn next_from(&mut self, cx: &mut Context, mut state: Value) -> JsResult<Option<Value>> {
        let value = match state.as_smi() {
            _ if state.is_hole() => None,
            Some(i32::MAX) => return cx.range_error("Invalid array length"),
            Some(index) => item_at(cx, self.source, index as u64)?.map(|(value, width)| {
                state = Value::smi(index + width as i32);
                value
            }),
            None => state.call(cx, self.source, &[]).and_then(|result| unpack_result(cx, result))?,
        };
        self.state = value.map_or(Value::HOLE, |_| state);
        Ok(value)
    }

    /// The parts of the next value, if that is an entry of a map or a plain array.
    #[inline(always)]
    pub(crate) fn next_entry(self, cx: &Context) -> Option<(Value, Value)> {
        if MAP_NEXT.is(cx, self.state) {
            let iterator = self.source.downcast::<CollectionIterator>()?;
            return (iterator.of_map() != 0 && iterator.yields() == Yields::Entries as u16)
                .then(|| iterator.advance())?;
        }
        let iterator = self.source.downcast::<IndexIterator>().filter(|_| ARRAY_NEXT.is(cx, self.state))?;
        let index = i32::try_from(iterator.index()).ok().filter(|_| iterator.yields() == Yields::Entries as u64)?;
        let value = JsArray::plain(iterator.target())?.get(index as usize)?;
        iterator.set_index(iterator.index() + 1);
        Some((Value::smi(index), value))
    }

    /// The iterator object that was left out.
    fn iterator_at(&self, cx: &mut Context, index: i32) -> JsObject {
        let prototype = if self.source.is_string() { &STRING_ITERATOR_PROTOTYPE } else { &ARRAY_ITERATOR_PROTOTYPE };
        let prototype = prototype.get(cx);
        IndexIterator::create(cx, prototype, self.source, index as u64, Yields::Values as u64).into()
    }

    /// `IteratorClose` with a normal completion, unless the iteration is finished.
    #[inline]
    pub fn close(self, cx: &mut Context) -> JsResult<()> {
        match self.state.as_smi() {
            _ if self.is_done() => Ok(()),
            Some(_) if PLAIN_ARRAYS.holds(cx) => Ok(()),
            Some(index) => {
                let iterator = self.iterator_at(cx, index);
                close(cx, iterator.into())
            }
            None => close(cx, self.source),
        }
    }

    /// `IfAbruptCloseIterator`.
    #[inline]
    pub fn close_on_error<T>(self, cx: &mut Context, result: JsResult<T>) -> JsResult<T> {
        result.or_else(|thrown| {
            let exception = cx.catch(thrown);
            self.close_quietly(cx);
            cx.throw(exception)
        })
    }

    #[cold]
    pub(crate) fn close_quietly(self, cx: &mut Context) {
        if let Err(thrown) = self.close(cx) {
            cx.catch(thrown);
        }
    }

    /// Visits the remaining values, and closes the iterator if `visit` throws.
    #[inline]
    pub fn drain(
        mut self,
        cx: &mut Context,
        mut visit: impl FnMut(&mut Context, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        while let Some(value) = self.next(cx)? {
            let result = visit(cx, value);
            self.close_on_error(cx, result)?;
        }
        Ok(())
    }

    /// Visits all that `iterable` yields, and closes the iterator if `visit` throws.
    #[inline]
    pub fn for_each(
        cx: &mut Context,
        iterable: Value,
        visit: impl FnMut(&mut Context, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        Self::start(cx, iterable)?.drain(cx, visit)
    }

    /// Appends the remaining values to a plain array that nothing else refers to.
    pub fn append_to(mut self, cx: &mut Context, array: JsArray) -> JsResult<()> {
        if let (Some(string), Some(0)) = (self.source.as_string(), self.state.as_smi()) {
            return append_code_points(cx, string, array);
        }
        while let Some(value) = self.step(cx)? {
            array.push_expecting(cx, value, 8)?;
        }
        Ok(())
    }

    /// `IteratorToList`.
    pub fn to_list(mut self, cx: &mut Context) -> JsResult<List> {
        let mut list = List::new();
        while let Some(value) = self.next(cx)? {
            list.push(value);
        }
        Ok(list)
    }
}

/// The iterator of `GetIterator(iterable, sync)`.
pub(crate) fn get_iterator(cx: &mut Context, iterable: Value, text: JsString) -> JsResult<JsObject> {
    let method = if iterable.is_nullish() { Value::UNDEFINED } else { iterable.get(cx, key!(Symbol.iterator))? };
    if method.is_callable() {
        call_for_iterator(cx, iterable, method, key!(Symbol.iterator))
    } else if !text.is_empty() {
        cx.type_error(format_args!("{text} is not iterable"))
    } else {
        cx.type_error(format_args!(
            "{:#} is not iterable (cannot read property Symbol(Symbol.iterator))",
            describe(iterable)
        ))
    }
}

pub(crate) fn call_for_iterator(
    cx: &mut Context,
    iterable: Value,
    method: Value,
    key: PropertyKey,
) -> JsResult<JsObject> {
    method.call(cx, iterable, &[])?.as_object().map_or_else(
        || {
            let name = key.as_symbol().and_then(JsSymbol::description).unwrap_or_else(JsString::empty);
            cx.type_error(format_args!("Result of the {name} method is not an object"))
        },
        Ok,
    )
}

/// The value of an iterator result, unless it is done.
pub fn unpack_result(cx: &mut Context, result: Value) -> JsResult<Option<Value>> {
    let result = require_result(cx, result)?;
    if result.get(cx, key!("done"))?.to_boolean() { Ok(None) } else { result.get(cx, key!("value")).map(Some) }
}

pub fn require_result(cx: &mut Context, result: Value) -> JsResult<JsObject> {
    result
        .as_object()
        .map_or_else(|| cx.type_error(format_args!("Iterator result {} is not an object", describe(result))), Ok)
}

/// `IteratorClose` with a normal completion.
pub fn close(cx: &mut Context, iterator: Value) -> JsResult<()> {
    let Some(method) = iterator.get_method(cx, key!("return"))? else { return Ok(()) };
    let result = method.call(cx, iterator, &[])?;
    require_result(cx, result).map(drop)
}

/// `CreateIteratorResultObject`.
#[inline]
pub fn result_object(cx: &mut Context, value: Value, done: bool) -> Value {
    let properties = || [key!("value"), key!("done")].map(|key| (key, Attributes::DEFAULT));
    // SAFETY: only this function makes that kind.
    unsafe { cx.allocate_known(Known::IteratorResult, &ORDINARY, properties, [value, done.into()]) }.into()
}

/// The `next` method of [`Builtin::next`].
pub(crate) const fn next_method(step: StepFn) -> NativeCode {
    NativeCode::new("next", 0, next_from_step).with_step(step)
}

fn next_from_step(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let step = NativeCode::of(args.callee()).and_then(|code| code.step).expect("the method was declared with a step");
    let value = step(cx, this)?;
    Ok(result_object(cx, value.unwrap_or(Value::UNDEFINED), value.is_none()))
}

/// What an iterator over a collection gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

impl Yields {
    /// The kind that was stored in a field with `as`.
    #[inline]
    pub fn from_field(field: u64) -> Self {
        [Self::Keys, Self::Values, Self::Entries][field as usize]
    }

    #[inline(always)]
    pub fn select(self, cx: &mut Context, key: Value, value: Value) -> Value {
        match self {
            Self::Keys => key,
            Self::Values => value,
            Self::Entries => JsArray::pair(cx, key, value).into(),
        }
    }
}

object_class! {
    /// An iterator over an array-like object or over the code points of a string. When it is finished, its target is
    /// `undefined` or the empty string.
    struct IndexIterator { target: Value, index: u64, yields: u64 } as Class::new("Iterator");
}

static ARRAY_NEXT: Intrinsic = Intrinsic::function(next_method(step_array), &[]);

pub static ARRAY_ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::object("next", &ARRAY_NEXT), Builtin::tag("Array Iterator")])
        .inherits(&ITERATOR_PROTOTYPE);

pub static STRING_ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::next(step_string), Builtin::tag("String Iterator")]).inherits(&ITERATOR_PROTOTYPE);

/// `%Array.prototype.values%`.
pub static ARRAY_VALUES: Intrinsic =
    Intrinsic::function(NativeCode::new("values", 0, |cx, this, _| array_iterator(cx, this, Yields::Values)), &[]);

/// `CreateArrayIterator` over `ToObject(target)`.
pub fn array_iterator(cx: &mut Context, target: Value, yields: Yields) -> JsResult {
    let (target, prototype) = (target.to_object(cx)?, ARRAY_ITERATOR_PROTOTYPE.get(cx));
    Ok(IndexIterator::create(cx, prototype, target.into(), 0, yields as u64).into())
}

pub fn string_iterator(cx: &mut Context, string: JsString) -> Value {
    let prototype = STRING_ITERATOR_PROTOTYPE.get(cx);
    IndexIterator::create(cx, prototype, string.into(), 0, Yields::Values as u64).into()
}

#[inline(always)]
fn iterated_length(cx: &mut Context, object: JsObject) -> JsResult<u64> {
    if let Some(array) = JsArray::plain(object.into()) {
        return Ok(array.len() as u64);
    }
    object.typed_array_length(cx).unwrap_or_else(|| object.length_of_array_like(cx))
}

#[inline(always)]
fn code_point_at(cx: &mut Context, string: JsString, units: Units, position: usize) -> (Value, usize) {
    match units.code_point_at(position) {
        (unit, 1) => (JsString::from_code_unit(cx, unit as u16).into(), 1),
        (_, width) => (string.slice(cx, position..position + width).into(), width),
    }
}

fn append_code_points(cx: &mut Context, string: JsString, array: JsArray) -> JsResult<()> {
    let (units, mut position) = (string.units(), 0);
    array.widen(Representation::Tagged);
    array.reserve(cx, (array.filled() + units.len()).min(MAX_DENSE_LENGTH));
    while position < units.len() {
        let (value, width) = code_point_at(cx, string, units, position);
        array.push(cx, value)?;
        position += width;
    }
    Ok(())
}

/// The element or the code point at `index`, and how far it advances the index.
fn item_at(cx: &mut Context, target: Value, index: u64) -> JsResult<Option<(Value, usize)>> {
    let position = index as usize;
    if let Some(string) = target.as_string() {
        return Ok((position < string.len()).then(|| code_point_at(cx, string, string.inline_units(), position)));
    }
    if let Some(value) = Fixed::of(target).and_then(|array| array.get(position)) {
        return Ok(Some((value, 1)));
    }
    match target.as_object() {
        Some(object) if index < iterated_length(cx, object)? => {
            Ok(Some((object.get(cx, PropertyKey::index(index))?, 1)))
        }
        _ => Ok(None),
    }
}

fn step_array(cx: &mut Context, this: Value) -> JsResult<Option<Value>> {
    let Some(iterator) = this.downcast::<IndexIterator>().filter(|iterator| !iterator.target().is_string()) else {
        return cx.incompatible_receiver("Array Iterator.prototype.next", this);
    };
    let Some(object) = iterator.target().as_object() else { return Ok(None) };
    let (index, yields) = (iterator.index(), Yields::from_field(iterator.yields()));
    if index >= iterated_length(cx, object)? {
        iterator.set_target(Value::UNDEFINED);
        return Ok(None);
    }
    iterator.set_index(index + 1);
    let value = match JsArray::plain(object.into()).and_then(|array| array.get(index as usize)) {
        Some(value) => value,
        None if yields == Yields::Keys => Value::UNDEFINED,
        None => object.get(cx, PropertyKey::index(index))?,
    };
    Ok(Some(yields.select(cx, Value::integer(index as i64), value)))
}

fn step_string(cx: &mut Context, this: Value) -> JsResult<Option<Value>> {
    let Some(iterator) = this.downcast::<IndexIterator>().filter(|iterator| iterator.target().is_string()) else {
        return cx.incompatible_receiver("String Iterator.prototype.next", this);
    };
    let item = item_at(cx, iterator.target(), iterator.index())?;
    match item {
        Some((_, width)) => iterator.set_index(iterator.index() + width as u64),
        None => iterator.set_target(JsString::empty().into()),
    }
    Ok(item.map(|(value, _)| value))
}
