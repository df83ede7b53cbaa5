//! Tests of typed shapes and the install memo.

use ingot_abi::Representation::{Float, Integer, Tagged};
use ingot_abi::ShapeId;
use ingot_heap::{Collection, RootedVec};

use super::{construct_literal, finish_object};
use crate::prelude::*;
use crate::testing::{ProgramBuilder, key_for_slot, masks, site};

fn counts(cx: &Context) -> (u64, u64) {
    (cx.counters.memo_installs, cx.counters.memo_hits)
}

fn slot(cx: &mut Context, object: JsObject, slot: usize) -> Value {
    object.get(cx, key_for_slot(slot)).unwrap()
}

/// An object that gets its properties one by one, as in a baseline constructor.
fn assign(cx: &mut Context, prototype: Option<JsObject>, capacity: u32, values: &[Value]) -> JsObject {
    let object = JsObject::with_capacity(cx, prototype, capacity);
    values.iter().enumerate().for_each(|(slot, &value)| object.set(cx, key_for_slot(slot), value).unwrap());
    object
}

/// Runs `work` in a frame that is gone, and overwritten, by the time the stack is scanned.
#[inline(never)]
fn out_of_sight<T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn run<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    #[inline(never)]
    fn scrub() {
        std::hint::black_box([0u64; 8192]);
    }
    let result = run(work);
    scrub();
    result
}

#[test]
fn one_install_serves_all_constructions_with_the_same_header() {
    let mut program = ProgramBuilder::default();
    let point = program.literal(&[Float, Integer]);
    let cx = program.start();
    let header = |object: JsObject| (object.shape_id(), object.cell().flags(), object.cell().identity_hash());
    let installed = construct_literal(cx, point, &[0.5.into(), 0.into()]);
    assert_eq!(installed.shape_id(), point.list().shape);
    for index in 1..64 {
        let object = construct_literal(cx, point, &[0.5.into(), index.into()]);
        assert_eq!(header(object), header(installed));
        assert_eq!(slot(cx, object, 1), Value::smi(index));
    }
    assert_eq!(counts(cx), (1, 63));
}

#[test]
fn sixteen_shapes_in_turn_still_hit() {
    let (mut program, masks) = (ProgramBuilder::default(), masks(&[Float; 16]));
    let sites: Vec<_> = (1..=16).map(|count| program.shape(count, count as u32, masks, false)).collect();
    let cx = program.start();
    for &site in sites.iter().cycle().take(4 * 16) {
        assert_eq!(construct_literal(cx, site, &[Value::NAN; 16][..site.count()]).shape_id(), site.list().shape);
    }
    assert_eq!(counts(cx), (16, 48));
}

#[test]
fn sites_with_the_same_keys_and_other_masks_do_not_evict_each_other() {
    static MASKS: [u64; 2] = [0, 1];
    let mut program = ProgramBuilder::default();
    let raw = program.shape(1, 1, [&MASKS[1], &MASKS[0]], false);
    let tagged = site(raw.list(), [&MASKS[0], &MASKS[1]]);
    let cx = program.start();
    for _ in 0..8 {
        let [first, second] = [raw, tagged].map(|site| construct_literal(cx, site, &[1.5.into()]));
        assert_eq!([first, second].map(|object| object.shape(cx).representation(0)), [Float, Tagged]);
    }
    assert_eq!(counts(cx), (2, 14));
}

#[test]
fn a_contradicting_field_is_refused_with_the_memo_warm() {
    let mut program = ProgramBuilder::default();
    let point = program.literal(&[Float, Integer]);
    let cx = program.start();
    let typed = construct_literal(cx, point, &[1.5.into(), 2.into()]);
    for values in [[string!("text").into(), 2.into()], [1.5.into(), 2.5.into()], [1.5.into(), (-0.0).into()]] {
        let (built, finished) =
            (construct_literal(cx, point, &values), assign(cx, typed.shape(cx).prototype(), 2, &values));
        finish_object(cx, finished, point);
        for object in [built, finished] {
            assert_eq!(object.shape_id(), typed.shape(cx).tagged);
            assert_eq!([slot(cx, object, 0), slot(cx, object, 1)], values);
        }
    }
    assert_eq!(counts(cx), (1, 6));
}

#[test]
fn a_store_that_does_not_fit_leads_to_the_shape_of_the_transition_tree() {
    let mut program = ProgramBuilder::default();
    let point = program.literal(&[Float, Integer]);
    let cx = program.start();
    let object = construct_literal(cx, point, &[1.5.into(), 2.into()]);
    object.set(cx, key_for_slot(1), Value::NULL).unwrap();
    assert_eq!(object.shape_id(), assign(cx, object.shape(cx).prototype(), 2, &[Value::NULL; 2]).shape_id());
    assert_eq!([slot(cx, object, 0), slot(cx, object, 1)], [1.5.into(), Value::NULL]);
}

#[test]
fn adding_a_key_keeps_the_representations_and_finds_the_static_child() {
    let mut program = ProgramBuilder::default();
    let parent = program.shape(1, 2, masks(&[Float]), false);
    let child = program.shape(2, 2, masks(&[Float, Integer]), false);
    program.link_last();
    let cx = program.start();
    for (value, fits) in [(7.into(), true), (Value::NULL, false), (8.into(), true)] {
        let object = construct_literal(cx, parent, &[0.5.into()]);
        object.set(cx, key_for_slot(1), value).unwrap();
        assert_eq!(object.shape_id() == child.list().shape, fits);
        object.set(cx, key_for_slot(2), Value::TRUE).unwrap();
        assert_eq!(object.shape(cx).representation(0), Float);
        assert_eq!([0, 1, 2].map(|index| slot(cx, object, index)), [0.5.into(), value, Value::TRUE]);
    }
}

#[test]
fn the_entry_of_a_retired_shape_misses() {
    let mut program = ProgramBuilder::default();
    let instance = program.shape(1, 1, masks(&[Float]), true);
    let cx = program.start();
    let finish = |cx: &mut Context, prototype| {
        let object = assign(cx, prototype, 1, &[0.5.into()]);
        finish_object(cx, object, instance);
        assert_eq!(object.shape(cx).representation(0), Float);
        object.shape_id()
    };
    let first_prototype = Some(JsObject::new(cx));
    assert_eq!(finish(cx, first_prototype), instance.list().shape);

    // Objects without a prototype get a dynamic shape, and their entry has no prototype that could move.
    let dynamic = out_of_sight(|| [finish(cx, None), finish(cx, None)][1]);
    assert_eq!(counts(cx), (2, 1));
    cx.allocating.set(ShapeId::NONE);
    cx.collect(Collection::Major);
    assert!(cx.shapes.get(dynamic).is_none());
    finish(cx, None);
    assert_eq!(counts(cx), (3, 1));
}

#[test]
fn objects_and_their_children_survive_a_move_at_any_width() {
    let mut program = ProgramBuilder::default();
    let sites = [3, 150].map(|count| program.literal(&[Float, Integer, Tagged].repeat(count / 3)));
    let cx = program.start();
    let expected = |slot: usize| if slot.is_multiple_of(3) { slot as f64 + 0.5 } else { slot as f64 };
    let mut objects = RootedVec::new();
    let addresses: Vec<_> = out_of_sight(|| {
        for &site in sites.iter().cycle().take(32) {
            let value = |slot: usize| match slot % 3 {
                2 => JsArray::from_values(cx, &[expected(slot).into()]).into(),
                _ => expected(slot).into(),
            };
            let values: List = (0..site.count()).map(value).collect();
            objects.push(Value::from(construct_literal(cx, site, &values)));
        }
        objects.iter().map(|object| !object.bits()).collect()
    });
    assert_eq!(counts(cx), (2, 30));
    cx.collect(Collection::Minor);
    assert!(objects.iter().zip(addresses).filter(|(object, before)| !object.bits() != *before).count() >= 28);
    assert!(cx.heap.verify(cx).is_ok());
    for (object, site) in objects.iter().zip(sites.iter().cycle()) {
        let object = object.as_object().unwrap();
        assert_eq!(object.shape_id(), site.list().shape);
        for index in 0..site.count() {
            let value = slot(cx, object, index);
            assert_eq!(value.as_array().map_or(Some(value), |child| child.get(0)), Some(expected(index).into()));
        }
    }
}

#[test]
fn a_shape_that_is_falsely_declared_free_of_pointers_is_caught() {
    let mut program = ProgramBuilder::default();
    let lying = program.literal(&[Float]);
    let cx = program.start();
    let child = JsObject::new(cx).into();

    // The runtime refuses to put the pointer in a raw slot, so the child is traced.
    let object = construct_literal(cx, lying, &[child]);
    assert_eq!((object.shape(cx).representation(0), slot(cx, object, 0)), (Tagged, child));
    assert!(cx.heap.verify(cx).is_ok());

    // If compiled code does so all the same, the verifier finds the slot.
    let object = construct_literal(cx, lying, &[0.5.into()]);
    // SAFETY: any word is a double, and nothing reads this one as a pointer.
    unsafe { object.slot(0).set(child.bits()) };
    assert!(cx.heap.verify(cx).is_err());
    ingot_heap::keep_alive(object);
}
