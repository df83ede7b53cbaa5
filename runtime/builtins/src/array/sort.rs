//! Sorting: a stable merge sort over the runs that the input already has.

use ingot_core::prelude::*;

use super::ArrayLike;

/// Shorter runs are extended by binary insertion, which makes the fewest comparisons.
const MIN_RUN: usize = 32;

/// Sorts `items` stably. `precedes(later, earlier)` tells whether the two must change places; it may fail
/// or contradict itself. The items are copied to Rust's heap, so they must not be pointers to cells.
pub fn merge_sort<T: Copy>(items: &mut [T], mut precedes: impl FnMut(T, T) -> JsResult<bool>) -> JsResult<()> {
    // The starts of the runs that await merging. Each is more than twice as long as the next.
    let (mut starts, mut scratch) = (Vec::new(), Vec::new());
    let mut end = 0;
    while end < items.len() {
        let mut start = end;
        end += make_run(&mut items[start..], &mut precedes)?;
        while let Some(earlier) = starts.pop_if(|earlier| end == items.len() || start - *earlier <= 2 * (end - start)) {
            merge(&mut items[earlier..end], start - earlier, &mut scratch, &mut precedes)?;
            start = earlier;
        }
        if end < items.len() {
            starts.push(start);
        }
    }
    Ok(())
}

/// Puts a prefix of `items` in order, and returns its length.
fn make_run<T: Copy>(items: &mut [T], precedes: &mut impl FnMut(T, T) -> JsResult<bool>) -> JsResult<usize> {
    if items.len() < 2 {
        return Ok(items.len());
    }
    let descends = precedes(items[1], items[0])?;
    let mut length = 2;
    while length < items.len() && precedes(items[length], items[length - 1])? == descends {
        length += 1;
    }
    if descends {
        items[..length].reverse();
    }
    let wanted = if items.len() < 2 * MIN_RUN { items.len() } else { MIN_RUN };
    while length < wanted {
        let (item, mut low, mut high) = (items[length], 0, length);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if precedes(item, items[middle])? { (low, middle) } else { (middle + 1, high) };
        }
        items.copy_within(low..length, low + 1);
        items[low] = item;
        length += 1;
    }
    Ok(length)
}

/// Merges the runs before and after `middle`.
fn merge<T: Copy>(
    items: &mut [T],
    middle: usize,
    scratch: &mut Vec<T>,
    precedes: &mut impl FnMut(T, T) -> JsResult<bool>,
) -> JsResult<()> {
    if !precedes(items[middle], items[middle - 1])? {
        return Ok(());
    }
    scratch.clear();
    scratch.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle && right < items.len() {
        let (earlier, later) = (scratch[left], items[right]);
        let takes_later = precedes(later, earlier)?;
        items[left + right - middle] = std::hint::select_unpredictable(takes_later, later, earlier);
        left += usize::from(!takes_later);
        right += usize::from(takes_later);
    }
    items[left + right - middle..right].copy_from_slice(&scratch[left..]);
    Ok(())
}

fn comparator(cx: &mut Context, value: Value) -> JsResult<Option<Value>> {
    if !value.is_undefined() && !value.is_callable() {
        let shown = describe(value);
        return cx.type_error(format_args!("The comparison function must be either a function or undefined: {shown}"));
    }
    Ok(value.defined())
}

/// ECMA-262 `sec-sortindexedproperties`
fn sorted(cx: &mut Context, source: ArrayLike, comparator: Option<Value>, skips_holes: bool) -> JsResult<List> {
    let (mut values, mut undefined) = (List::with_capacity(source.length.min(1 << 20) as usize), 0);
    for index in 0..source.length {
        match if skips_holes { source.present(cx, index)? } else { Some(source.get(cx, index)?) } {
            Some(Value::UNDEFINED) => undefined += 1,
            value => values.extend(value),
        }
    }
    let undefined = std::iter::repeat_n(Value::UNDEFINED, undefined);
    let precedes = |cx: &mut Context, comparator: Value, later, earlier| {
        Ok(comparator.call(cx, Value::UNDEFINED, &[later, earlier])?.to_number(cx)? < 0.0)
    };
    if let Some(comparator) = comparator.filter(|_| !values.iter().any(|value| value.is_pointer())) {
        let mut values = values.to_vec();
        merge_sort(&mut values, |later, earlier| precedes(cx, comparator, later, earlier))?;
        return Ok(values.into_iter().chain(undefined).collect());
    }
    let mut order: Vec<u32> = (0..values.len() as u32).collect();
    if let Some(comparator) = comparator {
        merge_sort(&mut order, |later, earlier| {
            precedes(cx, comparator, values[later as usize], values[earlier as usize])
        })?;
    } else if values.len() > 1 {
        let texts = values.iter().map(|value| value.to_string(cx)).collect::<JsResult<List<_>>>()?;
        merge_sort(&mut order, |later, earlier| Ok(texts[later as usize].compare(texts[earlier as usize]).is_lt()))?;
    }
    Ok(order.iter().map(|&index| values[index as usize]).chain(undefined).collect())
}

/// ECMA-262 `sec-array.prototype.sort`
pub fn sort(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (comparator, target) = (comparator(cx, args.get(0))?, ArrayLike::new(cx, this)?);
    let values = sorted(cx, target, comparator, true)?;
    match target.full(cx).filter(|array| array.len() == values.len()) {
        Some(array) => array.splice(cx, 0..values.len(), &values),
        None => (0..target.length).try_for_each(|index| target.put(cx, index, values.get(index as usize).copied()))?,
    }
    Ok(target.object.into())
}

/// ECMA-262 `sec-array.prototype.tosorted`
pub fn to_sorted(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (comparator, source) = (comparator(cx, args.get(0))?, ArrayLike::new(cx, this)?);
    if u32::try_from(source.length).is_err() {
        return cx.range_error("Invalid array length");
    }
    let values = sorted(cx, source, comparator, false)?;
    Ok(match JsArray::plain(this) {
        Some(array) => JsArray::from_values_as(cx, array.kind(), &values),
        None => JsArray::from_values(cx, &values),
    }
    .into())
}

#[cfg(test)]
mod tests {
    use super::merge_sort;

    #[test]
    fn agrees_with_a_stable_sort_and_reads_a_sorted_input_once() {
        for length in [0, 1, 2, 31, 64, 65, 1000, 4097] {
            let mut items: Vec<(u64, u64)> = (0..length).map(|index| (index * 2654435761 % 1009 % 97, index)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            merge_sort(&mut items, |later, earlier| Ok(later.0 < earlier.0)).unwrap();
            assert_eq!(items, expected);

            let mut comparisons = 0;
            let counting = |later: (u64, u64), earlier: (u64, u64)| {
                comparisons += 1;
                Ok(later.0 < earlier.0)
            };
            merge_sort(&mut items, counting).unwrap();
            assert_eq!(comparisons, length.saturating_sub(1));
        }
    }
}
