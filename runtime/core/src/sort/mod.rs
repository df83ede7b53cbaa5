//! Sorting arrays.

mod plan;
mod prefixes;
pub(crate) mod steps;

use std::hint::select_unpredictable;

use self::plan::{EARLIER, LATER, Sort, Task};
use crate::SlowPath;
use crate::array::MAX_DENSE_LENGTH;
use crate::prelude::*;

/// What tells whether two items are out of order.
#[derive(Clone, Copy)]
enum Order {
    Comparator(Value),
    /// The items are strings.
    Text,
    /// The items are indices into an array of strings.
    TextAt(JsArray),
}

impl Order {
    /// Whether `later` must come before `earlier`. A comparator may contradict itself.
    #[inline(always)]
    fn precedes(self, cx: &mut Context, later: Value, earlier: Value) -> JsResult<bool> {
        let Self::Comparator(comparator) = self else { return Ok(self.text_precedes(later, earlier)) };
        Ok(comparator.call(cx, Value::UNDEFINED, &[later, earlier])?.to_number(cx)? < 0.0)
    }

    #[inline]
    fn text_precedes(self, later: Value, earlier: Value) -> bool {
        let text = |item: Value| match (self, item.as_smi()) {
            (Self::TextAt(texts), Some(index)) => texts.item(index as usize).as_string(),
            _ => item.as_string(),
        };
        text(later).zip(text(earlier)).is_some_and(|(later, earlier)| later.compare(earlier).is_lt())
    }
}

/// ECMA-262 `sec-sortindexedproperties`. If `in_place`, the result goes into `object`, and otherwise into a new array.
pub fn sort(cx: &mut Context, object: JsObject, length: u64, comparator: Option<Value>, in_place: bool) -> JsResult {
    let (items, mut plan) = begin(cx, object, length, in_place)?;
    match comparator {
        Some(comparator) => {
            SlowPath::SortCall.count(cx);
            run(cx, &mut plan, items, Order::Comparator(comparator))?;
        }
        None if prefixes::sort(items, plan.length) => {}
        None if plan.length < 2 || items.values().all(Value::is_string) => {
            SlowPath::SortCall.count(cx);
            run(cx, &mut plan, items, Order::Text)?
        }
        None => run_by_text(cx, &mut plan, items)?,
    }
    end(cx, &plan, items, in_place.then_some(object))
}

/// The items to sort, which are all but holes and `undefined`, with room for merging them.
fn begin(cx: &mut Context, object: JsObject, length: u64, skips_holes: bool) -> JsResult<(JsArray, Sort)> {
    let (items, mut undefined) = (JsArray::new(cx), 0);
    let is_whole = |array: &JsArray| !array.has_holes() && array.position(0..array.len(), Value::UNDEFINED).is_none();
    if let Some(array) = JsArray::plain(object.into()).filter(is_whole) {
        items.widen(array.kind());
        items.reserve(cx, room_for(array.len()).min(MAX_DENSE_LENGTH));
        items.extend(cx, array);
    } else {
        for key in (0..length).map(PropertyKey::index) {
            if !skips_holes || object.has_property(cx, key)? {
                match object.get(cx, key)? {
                    Value::UNDEFINED => undefined += 1,
                    value => append(cx, items, value)?,
                }
            }
        }
    }
    let plan = Sort::new(items.len(), (length as usize, undefined));
    add_room(cx, items).map(|()| (items, plan))
}

/// Every executable has this module, so its rare paths share one copy.
#[inline(never)]
fn append(cx: &mut Context, items: JsArray, value: Value) -> JsResult<()> {
    items.push(cx, value)
}

/// Shorter arrays are sorted by insertion alone.
fn room_for(length: usize) -> usize {
    if length < 64 { length } else { length + length / 2 }
}

fn add_room(cx: &mut Context, items: JsArray) -> JsResult<()> {
    let range = items.len()..room_for(items.len());
    if range.end > MAX_DENSE_LENGTH {
        return cx.range_error("Invalid array length");
    }
    if !range.is_empty() {
        items.set_dense_length(cx, range.end as u32);
        items.fill(cx, range, items.item(0));
    }
    Ok(())
}

fn end(cx: &mut Context, plan: &Sort, items: JsArray, target: Option<JsObject>) -> JsResult {
    let (length, undefined) = plan.extent;
    items.set_dense_length(cx, plan.length as u32);
    (0..undefined).try_for_each(|_| append(cx, items, Value::UNDEFINED))?;
    let Some(target) = target else { return Ok(items.into()) };
    let is_alike = |array: &JsArray| array.is_full() && array.len() == length && items.len() == length;
    if let Some(array) = JsArray::pristine(cx, target.into()).filter(is_alike) {
        array.overwrite_with(items);
        return Ok(target.into());
    }
    for index in 0..length {
        let key = PropertyKey::index(index as u64);
        match items.get(index) {
            Some(value) => target.set(cx, key, value)?,
            None => target.delete_property_or_throw(cx, key)?,
        }
    }
    Ok(target.into())
}

fn run_by_text(cx: &mut Context, plan: &mut Sort, items: JsArray) -> JsResult<()> {
    let (texts, indices, unsorted) = (JsArray::new(cx), JsArray::new(cx), items.slice(cx, 0..plan.length));
    for index in 0..plan.length {
        let text = items.item(index).to_string(cx)?;
        append(cx, texts, text.into())?;
        append(cx, indices, index.into())?;
    }
    add_room(cx, indices)?;
    run(cx, plan, indices, Order::TextAt(texts))?;
    for (index, source) in indices.values().take(plan.length).filter_map(Value::as_smi).enumerate() {
        items.replace(index, unsorted.item(source as usize));
    }
    Ok(())
}

/// The optimizer's prelude has these two loops as well.
#[inline(never)]
fn run(cx: &mut Context, plan: &mut Sort, items: JsArray, order: Order) -> JsResult<()> {
    loop {
        match plan.advance(cx, items, order)? {
            Task::None => return Ok(()),
            Task::Insert => insert(cx, plan, items, order)?,
            Task::Merge => merge(cx, plan, items, order)?,
        }
    }
}

fn insert(cx: &mut Context, plan: &Sort, items: JsArray, order: Order) -> JsResult<()> {
    for next in plan.cursors[LATER] as usize..plan.target as usize {
        let (item, mut low, mut high) = (items.item(next), plan.cursors[EARLIER] as usize, next);
        while low < high {
            let middle = low.midpoint(high);
            let precedes = order.precedes(cx, item, items.item(middle))?;
            (low, high) = select_unpredictable(precedes, (low, middle), (middle + 1, high));
        }
        items.move_back(next, low);
    }
    Ok(())
}

fn merge(cx: &mut Context, plan: &mut Sort, items: JsArray, order: Order) -> JsResult<()> {
    let ([mut earlier, mut later], mut target, step) = (plan.cursors, plan.target, plan.step);
    let (mut streak, mut last_move) = (0, 0);
    while earlier != plan.stops[EARLIER] && later != plan.stops[LATER] && streak < plan.patience {
        let later_wins = order.precedes(cx, items.item(later as usize), items.item(earlier as usize))? == (step > 0);
        items.copy_item(select_unpredictable(later_wins, later, earlier) as usize, target as usize);
        let moves = select_unpredictable(later_wins, step, 0);
        (earlier, later, target) = (earlier + step - moves, later + moves, target + step);
        (streak, last_move) = (select_unpredictable(moves == last_move, streak + 1, 1), moves);
    }
    (plan.cursors, plan.target) = ([earlier, later], target);
    Ok(())
}
