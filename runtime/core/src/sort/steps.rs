//! The operations with which the optimizer's prelude sorts. A plan is an array of integers whose store holds a [`Sort`].

use ingot_abi::Representation;

use super::Order;
use super::plan::Sort;
use crate::ops::{array_operand, object_operand};
use crate::prelude::*;

const WORDS: usize = size_of::<Sort>().div_ceil(size_of::<u64>());

fn place_of(plan: Value) -> *mut Sort {
    let plan = array_operand(plan);
    assert!(plan.kind() == Representation::Integer && plan.filled() == Sort::VISIBLE_WORDS);
    plan.items().as_ptr().cast_mut().cast()
}

pub fn new_sort_plan(cx: &mut Context) -> Value {
    let plan = JsArray::with_capacity(cx, Representation::Integer, WORDS);
    plan.set_dense_length(cx, Sort::VISIBLE_WORDS as u32);
    plan.fill(cx, 0..Sort::VISIBLE_WORDS, Value::smi(0));
    plan.into()
}

pub fn begin_sort(cx: &mut Context, plan: Value, array: Value, in_place: Value) -> JsResult {
    let length = array_operand(array).len() as u64;
    let (items, sort) = super::begin(cx, object_operand(array), length, in_place == Value::TRUE)?;
    // SAFETY: the store has room for it.
    unsafe { place_of(plan).write(sort) };
    Ok(items.into())
}

pub fn advance_sort(cx: &mut Context, plan: Value, items: Value, compare: Value) -> JsResult {
    // SAFETY: the sort has begun, no comparator can reach the plan, and a pointer into the store pins it.
    let task = unsafe { &mut *place_of(plan) }.advance(cx, array_operand(items), Order::Comparator(compare))?;
    Ok(Value::smi(task as i32))
}

#[inline(always)]
pub fn insert_sorted(_: &mut Context, items: Value, from: Value, to: Value) {
    let index = |value: Value| value.as_integer().expect("the operand is an index") as usize;
    array_operand(items).move_back(index(from), index(to));
}

pub fn end_sort(cx: &mut Context, plan: Value, items: Value, array: Value) -> JsResult {
    // SAFETY: as for `advance_sort`.
    super::end(cx, unsafe { &*place_of(plan) }, array_operand(items), array.as_object())
}
