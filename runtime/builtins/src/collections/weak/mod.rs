//! `WeakMap`, `WeakSet`, `WeakRef` and `FinalizationRegistry`, all made of the collector's ephemerons.

mod reference;
mod table;

use ingot_core::collection::{Collection, Table};
use ingot_core::prelude::*;

use super::{Keyed, adder, receiver};
use crate::object::for_each_entry;
use table::{WeakKey, WeakTable};

pub static GLOBALS: &[Builtin] = &[
    Builtin::object("WeakMap", &WEAK_MAP),
    Builtin::object("WeakSet", &WEAK_SET),
    Builtin::object("WeakRef", &reference::WEAK_REF),
    Builtin::object("FinalizationRegistry", &reference::REGISTRY),
];

object_class! {
    struct WeakMap: Collection {} as Class::new("WeakMap");
    struct WeakSet: Collection {} as Class::new("WeakSet");
}

impl Keyed for WeakMap {}
impl Keyed for WeakSet {}

impl WeakMap {
    fn new(cx: &mut Context, prototype: Option<JsObject>) -> Gc<Self> {
        let table = Table::create(cx, 1, 0);
        let map = Self::create(cx, prototype);
        map.set_table(table);
        map
    }
}

static WEAK_MAP: Intrinsic = Intrinsic::constructor("WeakMap", 0, construct_map, &MAP_PROTOTYPE, &[]);

static MAP_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &WEAK_MAP),
    Builtin::method("delete", 1, delete::<WeakMap>),
    Builtin::method("get", 1, |cx, this, args| {
        Ok(lookup::<WeakMap>(cx, this, args, "get")?.unwrap_or(Value::UNDEFINED))
    }),
    Builtin::method("set", 2, |cx, this, args| {
        let (table, key) = (table_of::<WeakMap>(cx, this, "set")?, map_key(cx, args.get(0))?);
        table.set(cx, key, args.get(1));
        Ok(this)
    }),
    Builtin::method("has", 1, has::<WeakMap>),
    Builtin::method("getOrInsert", 2, |cx, this, args| {
        let (table, key) = (table_of::<WeakMap>(cx, this, "getOrInsert")?, map_key(cx, args.get(0))?);
        table.get_or_insert(cx, key, |_| Ok(args.get(1)))
    }),
    Builtin::method("getOrInsertComputed", 2, get_or_insert_computed),
    Builtin::tag("WeakMap"),
]);

static WEAK_SET: Intrinsic = Intrinsic::constructor("WeakSet", 0, construct_set, &SET_PROTOTYPE, &[]);

static SET_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &WEAK_SET),
    Builtin::method("delete", 1, delete::<WeakSet>),
    Builtin::method("has", 1, has::<WeakSet>),
    Builtin::method("add", 1, |cx, this, args| {
        let table = table_of::<WeakSet>(cx, this, "add")?;
        let key = WeakKey::require(cx, args.get(0), "Invalid value used in weak set")?;
        table.set(cx, key, Value::TRUE);
        Ok(this)
    }),
    Builtin::tag("WeakSet"),
]);

fn table_of<T: Keyed>(cx: &mut Context, this: Value, method: &str) -> JsResult<WeakTable> {
    receiver::<T>(cx, this, method).map(WeakTable)
}

fn map_key(cx: &mut Context, value: Value) -> JsResult<WeakKey> {
    WeakKey::require(cx, value, "Invalid value used as weak map key")
}

fn lookup<T: Keyed>(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<Option<Value>> {
    let table = table_of::<T>(cx, this, method)?;
    Ok(WeakKey::of(args.get(0)).and_then(|key| table.get(key)))
}

fn has<T: Keyed>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    Ok(lookup::<T>(cx, this, args, "has")?.is_some().into())
}

fn delete<T: Keyed>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let table = table_of::<T>(cx, this, "delete")?;
    Ok(WeakKey::of(args.get(0)).and_then(|key| table.remove(cx, key)).is_some().into())
}

/// ECMA-262 `sec-weakmap.prototype.getorinsertcomputed`
fn get_or_insert_computed(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (table, callback) = (table_of::<WeakMap>(cx, this, "getOrInsertComputed")?, args.get(1));
    if !callback.is_callable() {
        return cx.type_error("WeakMap.prototype.getOrInsertComputed is not a function");
    }
    let key = map_key(cx, args.get(0))?;
    table.get_or_insert(cx, key, |cx| callback.call(cx, Value::UNDEFINED, &[args.get(0)]))
}

/// ECMA-262 `sec-weakmap-iterable`
fn construct_map(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, "WeakMap")?;
    let prototype = MAP_PROTOTYPE.for_new_target(cx, new_target)?;
    let map = WeakMap::new(cx, Some(prototype)).into();
    if !args.get(0).is_nullish() {
        let adder = adder(cx, map, key!("set"))?;
        for_each_entry(cx, args.get(0), |cx, key, value| adder.call(cx, map, &[key, value]).map(drop))?;
    }
    Ok(map)
}

/// ECMA-262 `sec-weakset-iterable`
fn construct_set(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, "WeakSet")?;
    let prototype = SET_PROTOTYPE.for_new_target(cx, new_target)?;
    let table = Table::create(cx, 1, 0);
    let set = WeakSet::create(cx, prototype);
    set.set_table(table);
    if !args.get(0).is_nullish() {
        let adder = adder(cx, set.into(), key!("add"))?;
        Iteration::for_each(cx, args.get(0), |cx, key| adder.call(cx, set.into(), &[key]).map(drop))?;
    }
    Ok(set.into())
}
