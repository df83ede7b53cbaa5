//! Tests that arrays stay in the narrowest representation, and that their fast paths fire.

use ingot_abi::Representation::{Float, Integer, Tagged};

use crate::prelude::*;
use crate::testing::ProgramBuilder;

#[test]
fn an_array_that_is_filled_in_order_stays_raw_and_widens_in_place() {
    let cx = ProgramBuilder::default().start();
    let array = JsArray::with_length(cx, 3).unwrap();
    let store = array.0.store();
    for (index, value, kind) in
        [(0, Value::integer(1 << 40), Integer), (1, 0.5.into(), Float), (2, Value::NULL, Tagged)]
    {
        array.object().set(cx, PropertyKey::index(index), value).unwrap();
        assert_eq!((array.kind(), array.filled(), array.0.store()), (kind, index as usize + 1, store));
    }
    assert!(array.values().eq([Value::integer(1 << 40), 0.5.into(), Value::NULL]));
}

#[test]
fn a_copy_keeps_the_representation_of_its_source() {
    let cx = ProgramBuilder::default().start();
    let source = JsArray::from_values(cx, &[1.into(), 2.5.into()]);
    assert_eq!([source.kind(), source.slice(cx, 0..1).kind()], [Float; 2]);
}

#[test]
fn shifting_moves_the_store_and_not_the_elements() {
    let cx = ProgramBuilder::default().start();
    let array = JsArray::from_values(cx, &(0..100).map(Value::smi).collect::<Vec<_>>());
    let second = array.items()[1].as_ptr();
    array.splice(cx, 0..1, &[]);
    assert_eq!((array.items()[0].as_ptr(), array.get(0), array.len()), (second, Some(1.into()), 99));
}

#[test]
fn a_sparse_array_turns_plain_again_when_it_fills_up() {
    let cx = ProgramBuilder::default().start();
    let array = JsArray::new(cx);
    for index in (0..5000).rev() {
        array.object().set(cx, PropertyKey::index(index), Value::TRUE).unwrap();
        assert!(index < 4900 || !array.is_plain());
    }
    assert!(array.is_plain() && !array.has_holes());
}

#[test]
fn the_elements_of_arguments_are_copied_in_bulk_until_one_is_missing() {
    let cx = ProgramBuilder::default().start();
    let values = [1.into(), Value::NULL, 3.into()];
    let list = JsArray::from_values(cx, &values);
    let arguments = crate::arguments::unmapped(cx, list);
    let mut buffer = [Value::UNDEFINED; 4];
    assert_eq!(arguments.length_of_array_like(cx), Ok(3));
    for object in [list.object(), arguments] {
        assert_eq!(object.short_list(cx, &mut buffer), Some(&values[..]));
    }
    assert!(arguments.slice_stored(cx, 1..3).unwrap().values().eq(values[1..].iter().copied()));

    let parameter = crate::ops::new_binding(cx, Value::TRUE);
    let mapped = crate::arguments::mapped(cx, Value::UNDEFINED, list, &[parameter]);
    assert!(mapped.slice_stored(cx, 0..2).unwrap().values().eq([Value::TRUE, Value::NULL]));

    arguments.delete(cx, PropertyKey::index(1)).unwrap();
    assert_eq!((arguments.short_list(cx, &mut buffer), arguments.slice_stored(cx, 1..3)), (None, None));
}
