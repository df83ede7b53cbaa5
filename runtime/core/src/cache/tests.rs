//! Tests that the caches answer, and that they end when they must.

use std::cell::Cell;

use ingot_abi::ShapeId;
use ingot_abi::program::{Assumption, AssumptionKind, PropertyCache};

use super::{Access, Action, Caches, Slot, arm, get_at, set_at};
use crate::prelude::*;
use crate::testing::ProgramBuilder;

fn new_site() -> &'static PropertyCache {
    Box::leak(Box::default())
}

fn action(cx: &Context, site: &PropertyCache, shape: ShapeId) -> Option<Action> {
    Slot::of(site).get(cx, shape).map(|entry| entry.action)
}

#[test]
fn a_site_learns_a_transition_and_then_an_own_slot() {
    let cx = ProgramBuilder::default().start();
    let (site, object) = (new_site(), JsObject::new(cx));
    let empty = object.shape_id();
    set_at(cx, object.into(), key!("x"), Value::TRUE, true, site).unwrap();
    assert_eq!((site.shape.get(), site.mode.get()), (empty, object.shape_id().0));
    set_at(cx, object.into(), key!("x"), Value::NULL, true, site).unwrap();
    assert!(matches!(action(cx, site, object.shape_id()), Some(Action::Own(_))));
}

#[test]
fn a_site_holds_a_method_until_it_is_replaced() {
    let cx = ProgramBuilder::default().start();
    let (site, prototype) = (new_site(), JsObject::new(cx));
    let object = JsObject::with_prototype(cx, Some(prototype));
    let method = crate::function::APPLY.instantiate(cx, &[]).into();
    prototype.set(cx, key!("x"), method).unwrap();
    assert_eq!(get_at(cx, object.into(), key!("x"), site), Ok(method));
    assert_eq!((site.shape.get(), site.constant.get()), (object.shape_id(), Some(method)));

    prototype.set(cx, key!("x"), 2.into()).unwrap();
    assert_eq!(site.shape.get(), ShapeId::NONE);
    assert_eq!(get_at(cx, object.into(), key!("x"), site), Ok(2.into()));
}

#[test]
fn an_inherited_entry_outlives_a_write_but_not_a_shadow() {
    let cx = ProgramBuilder::default().start();
    let (site, top) = (new_site(), JsObject::new(cx));
    let middle = JsObject::with_prototype(cx, Some(top));
    let object = JsObject::with_prototype(cx, Some(middle));
    top.set(cx, key!("x"), 1.into()).unwrap();
    assert_eq!(get_at(cx, object.into(), key!("x"), site), Ok(1.into()));

    top.set(cx, key!("x"), 2.into()).unwrap();
    assert!(matches!(action(cx, site, object.shape_id()), Some(Action::Inherited { holder, .. }) if holder == top));
    assert_eq!(get_at(cx, object.into(), key!("x"), site), Ok(2.into()));

    middle.set(cx, key!("x"), 3.into()).unwrap();
    assert!(action(cx, site, object.shape_id()).is_none());
    assert_eq!(get_at(cx, object.into(), key!("x"), site), Ok(3.into()));
}

#[test]
fn an_assumption_ends_with_its_fact_and_is_armed_again_after_a_pause() {
    let cx = ProgramBuilder::default().start();
    let prototype = JsObject::new(cx);
    let receiver = JsObject::with_prototype(cx, Some(prototype));
    let absent = Box::leak(Box::new(Assumption {
        value: Cell::new(None),
        kind: AssumptionKind::Absent,
        shape: receiver.shape_id(),
        key: Some(key!("x").as_stored()),
        member: None,
        function: std::ptr::null(),
    }));
    assert_eq!(arm(cx, absent, Value::UNDEFINED), Some(Value::TRUE));
    prototype.set(cx, key!("x"), Value::NULL).unwrap();
    assert_eq!(absent.value.get(), None);
    assert!((0..100).all(|_| arm(cx, absent, Value::UNDEFINED).is_none()));

    prototype.delete(cx, key!("x")).unwrap();
    let refused = (0..200).position(|_| arm(cx, absent, Value::UNDEFINED).is_some());
    assert!(refused.is_some_and(|refused| refused > 0));
}

#[test]
fn a_cache_of_loaded_code_forgets_a_dead_shape() {
    let cx = ProgramBuilder::default().start();
    let (live, dead) = (cx.new_property_cache(), cx.new_property_cache());
    let object = JsObject::new(cx);
    live.shape.set(object.shape_id());
    dead.shape.set(ShapeId(object.shape_id().0 + 100_000));
    cx.forget_cached_shapes();
    assert_eq!([live.shape.get(), dead.shape.get()], [object.shape_id(), ShapeId::NONE]);
}

#[test]
fn a_computed_key_that_a_dictionary_lacks_is_not_recorded() {
    let cx = ProgramBuilder::default().start();
    let object = JsObject::new(cx);
    object.become_dictionary(cx, 0);
    assert_eq!(object.get(cx, key!("x")), Ok(Value::UNDEFINED));
    assert!(Caches::find(cx, Access::Get, object.shape_id(), key!("x")).is_none());
}
