//! `Map` and `Set`, and their iterators.

mod set_algebra;
pub mod weak;

use ingot_core::abi::layout::HeapLayout;
use ingot_core::collection::{
    Collection, CollectionIterator, Cursor, MAP_NEXT, MapObject, SET_NEXT, SetObject, canonical, next_entry,
};
use ingot_core::intrinsics::{MAP_PROTOTYPE, SET_PROTOTYPE};
use ingot_core::iteration::Yields;
use ingot_core::prelude::*;

use crate::object::{for_each_entry, for_each_group};

pub static MAP: Intrinsic = Intrinsic::constructor(
    "Map",
    0,
    construct_map,
    &MAP_PROTOTYPE,
    &[Builtin::method("groupBy", 2, group_by), Builtin::species()],
);

static MAP_SET: Intrinsic = Intrinsic::function(
    NativeCode::new("set", 2, |cx, this, args| {
        map(cx, this, "set")?.insert(cx, args.get(0), Some(args.get(1)));
        Ok(this)
    }),
    &[],
);

static MAP_ENTRIES: Intrinsic =
    Intrinsic::function(NativeCode::new("entries", 0, |cx, this, _| map_iterator(cx, this, Yields::Entries)), &[]);

pub static MAP_METHODS: &[Builtin] = &[
    Builtin::object("constructor", &MAP),
    Builtin::method("get", 1, |cx, this, args| {
        Ok(map(cx, this, "get")?.lookup(args.get(0)).unwrap_or(Value::UNDEFINED))
    }),
    Builtin::object("set", &MAP_SET),
    Builtin::method("has", 1, has::<MapObject>),
    Builtin::method("delete", 1, delete::<MapObject>),
    Builtin::method("clear", 0, clear::<MapObject>),
    Builtin::object("entries", &MAP_ENTRIES),
    Builtin::method("forEach", 1, for_each::<MapObject>),
    Builtin::method("keys", 0, |cx, this, _| map_iterator(cx, this, Yields::Keys)),
    Builtin::getter("size", size::<MapObject>),
    Builtin::method("values", 0, |cx, this, _| map_iterator(cx, this, Yields::Values)),
    Builtin::method("getOrInsert", 2, |cx, this, args| {
        let map = map(cx, this, "getOrInsert")?;
        get_or_insert(cx, map, args.get(0), |_| Ok(args.get(1)))
    }),
    Builtin::method("getOrInsertComputed", 2, |cx, this, args| {
        let (map, callback) = (map(cx, this, "getOrInsertComputed")?, args.get(1).require_callable(cx)?);
        get_or_insert(cx, map, args.get(0), |cx| callback.call(cx, Value::UNDEFINED, &[canonical(args.get(0))]))
    }),
    Builtin::tag("Map"),
    Builtin::object("@@iterator", &MAP_ENTRIES),
];

pub static SET: Intrinsic = Intrinsic::constructor("Set", 0, construct_set, &SET_PROTOTYPE, &[Builtin::species()]);

static SET_ADD: Intrinsic = Intrinsic::function(
    NativeCode::new("add", 1, |cx, this, args| {
        receiver::<SetObject>(cx, this, "add")?.insert(cx, args.get(0), None);
        Ok(this)
    }),
    &[],
);

static SET_VALUES: Intrinsic =
    Intrinsic::function(NativeCode::new("values", 0, |cx, this, _| set_iterator(cx, this, Yields::Values)), &[]);

pub static SET_METHODS: &[Builtin] = &[
    Builtin::object("constructor", &SET),
    Builtin::method("has", 1, has::<SetObject>),
    Builtin::object("add", &SET_ADD),
    Builtin::method("delete", 1, delete::<SetObject>),
    Builtin::method("clear", 0, clear::<SetObject>),
    Builtin::method("entries", 0, |cx, this, _| set_iterator(cx, this, Yields::Entries)),
    Builtin::method("forEach", 1, for_each::<SetObject>),
    Builtin::getter("size", size::<SetObject>),
    Builtin::object("values", &SET_VALUES),
    Builtin::object("keys", &SET_VALUES),
    Builtin::method("union", 1, set_algebra::union),
    Builtin::method("intersection", 1, set_algebra::intersection),
    Builtin::method("difference", 1, set_algebra::difference),
    Builtin::method("symmetricDifference", 1, set_algebra::symmetric_difference),
    Builtin::method("isSubsetOf", 1, set_algebra::is_subset_of),
    Builtin::method("isSupersetOf", 1, set_algebra::is_superset_of),
    Builtin::method("isDisjointFrom", 1, set_algebra::is_disjoint_from),
    Builtin::tag("Set"),
    Builtin::object("@@iterator", &SET_VALUES),
];

/// The class of one kind of collection.
trait Keyed: ObjectClass + HeapLayout<Base = Collection> {}

impl Keyed for MapObject {}
impl Keyed for SetObject {}

#[inline(always)]
fn receiver<T: Keyed>(cx: &mut Context, this: Value, method: &str) -> JsResult<Gc<Collection>> {
    match this.downcast::<T>() {
        Some(collection) => Ok(collection.upcast()),
        None => incompatible(cx, T::class(), method, this),
    }
}

#[cold]
fn incompatible<T>(cx: &mut Context, class: &Class, method: &str, this: Value) -> JsResult<T> {
    cx.incompatible_receiver(&format!("{}.prototype.{method}", class.name), this)
}

#[inline(always)]
fn map(cx: &mut Context, this: Value, method: &str) -> JsResult<Gc<Collection>> {
    receiver::<MapObject>(cx, this, method)
}

fn has<T: Keyed>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    Ok(receiver::<T>(cx, this, "has")?.has_key(args.get(0)).into())
}

fn delete<T: Keyed>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    Ok(receiver::<T>(cx, this, "delete")?.delete(cx, args.get(0)).into())
}

fn clear<T: Keyed>(cx: &mut Context, this: Value, _: Args) -> JsResult {
    receiver::<T>(cx, this, "clear")?.clear(cx);
    Ok(Value::UNDEFINED)
}

fn size<T: Keyed>(cx: &mut Context, this: Value, _: Args) -> JsResult {
    Ok(receiver::<T>(cx, this, "size")?.size().into())
}

fn for_each<T: Keyed>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (collection, callback) = (receiver::<T>(cx, this, "forEach")?, args.get(0).require_callable(cx)?);
    let mut cursor = Cursor::new(collection.table());
    while let Some((key, value)) = next_entry(&mut cursor) {
        callback.call(cx, args.get(1), &[value, key, this])?;
    }
    Ok(Value::UNDEFINED)
}

fn get_or_insert(
    cx: &mut Context,
    map: Gc<Collection>,
    key: Value,
    make: impl FnOnce(&mut Context) -> JsResult,
) -> JsResult {
    map.lookup(key).map_or_else(|| make(cx).inspect(|&value| map.insert(cx, key, Some(value))), Ok)
}

/// How much room to make for the items of `iterable`. Those of a long array may well be duplicates.
fn expected_size(iterable: Value) -> usize {
    let collection =
        iterable.downcast::<MapObject>().map(Gc::upcast).or_else(|| Some(iterable.downcast::<SetObject>()?.upcast()));
    collection.map_or_else(|| JsArray::plain(iterable).map_or(0, |array| array.len().min(256)), |source| source.size())
}

/// The method `name` that a constructor adds entries with.
fn adder(cx: &mut Context, collection: Value, name: PropertyKey) -> JsResult {
    let adder = collection.get(cx, name)?;
    if adder.is_callable() {
        return Ok(adder);
    }
    let (adder, collection) = (describe(adder), describe(collection));
    cx.type_error(format_args!("'{adder}' returned for property '{name}' of object '{collection}' is not a function"))
}

/// A getter of the adder can have used a collection that is being constructed.
fn is_untouched(collection: &Collection) -> bool {
    collection.table().used() == 0 && !collection.table().iterated()
}

/// ECMA-262 `sec-map-iterable`
fn construct_map(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, "Map")?;
    let prototype = MAP_PROTOTYPE.for_new_target(cx, new_target)?;
    let map = MapObject::new(cx, prototype);
    if !args.get(0).is_nullish() {
        let adder = adder(cx, map.into(), key!("set"))?;
        if let Some(source) =
            Collection::pristine_map(cx, args.get(0)).filter(|_| is_untouched(&map) && MAP_SET.is(cx, adder))
        {
            map.copy_from(cx, &source);
            return Ok(map.into());
        }
        map.reserve(cx, expected_size(args.get(0)));
        for_each_entry(cx, args.get(0), |cx, key, value| {
            if !MAP_SET.is(cx, adder) {
                return adder.call(cx, map.into(), &[key, value]).map(drop);
            }
            map.insert(cx, key, Some(value));
            Ok(())
        })?;
    }
    Ok(map.into())
}

/// ECMA-262 `sec-set-iterable`
fn construct_set(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, "Set")?;
    let prototype = SET_PROTOTYPE.for_new_target(cx, new_target)?;
    let set = SetObject::new(cx, prototype);
    if !args.get(0).is_nullish() {
        let adder = adder(cx, set.into(), key!("add"))?;
        if let Some(source) =
            Collection::pristine_set(cx, args.get(0)).filter(|_| is_untouched(&set) && SET_ADD.is(cx, adder))
        {
            set.copy_from(cx, &source);
            return Ok(set.into());
        }
        set.reserve(cx, expected_size(args.get(0)));
        Iteration::for_each(cx, args.get(0), |cx, key| {
            if !SET_ADD.is(cx, adder) {
                return adder.call(cx, set.into(), &[key]).map(drop);
            }
            set.insert(cx, key, None);
            Ok(())
        })?;
    }
    Ok(set.into())
}

/// ECMA-262 `sec-map.groupby`
fn group_by(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = MAP_PROTOTYPE.get(cx);
    let groups = MapObject::new(cx, prototype);
    for_each_group(cx, "Map.groupBy", args, |cx, key| {
        let group = get_or_insert(cx, groups.upcast(), key, |cx| Ok(JsArray::new(cx).into()))?;
        Ok(group.as_array().expect("nobody else has the map"))
    })?;
    Ok(groups.into())
}

pub static MAP_ITERATOR_METHODS: &[Builtin] = &[Builtin::object("next", &MAP_NEXT), Builtin::tag("Map Iterator")];
pub static SET_ITERATOR_METHODS: &[Builtin] = &[Builtin::object("next", &SET_NEXT), Builtin::tag("Set Iterator")];

fn iterator<T: Keyed>(cx: &mut Context, this: Value, yields: Yields) -> JsResult {
    let collection = receiver::<T>(cx, this, ["keys", "values", "entries"][yields as usize])?;
    Ok(CollectionIterator::start(cx, collection.table(), yields).into())
}

fn map_iterator(cx: &mut Context, this: Value, yields: Yields) -> JsResult {
    iterator::<MapObject>(cx, this, yields)
}

fn set_iterator(cx: &mut Context, this: Value, yields: Yields) -> JsResult {
    iterator::<SetObject>(cx, this, yields)
}
