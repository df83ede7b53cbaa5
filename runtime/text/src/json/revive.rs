//! The reviver of `JSON.parse`, and the source text that it is shown.

use ingot_core::prelude::*;

cell_type! {
    /// What the parser made of one piece of the text.
    pub struct Record {
        value: Value,
        /// The text of a primitive. For an array or an object, one like it that holds the records of its members.
        detail: Value,
    }
}

/// ECMA-262 `sec-internalizejsonproperty`
pub fn internalize(
    cx: &mut Context,
    holder: JsObject,
    key: PropertyKey,
    reviver: Value,
    record: Option<Value>,
) -> JsResult {
    cx.check_stack()?;
    let value = holder.get(cx, key)?;
    // The text says nothing about a value that the reviver has put in place of the parsed one.
    let record = record.and_then(Record::from_value).filter(|record| record.value().same_value(value));
    let detail = record.map(|record| record.detail());
    if let Some(object) = value.as_object() {
        let members = detail.and_then(Value::as_object);
        let revive = |cx: &mut Context, key| {
            let member = members.map(|members| members.get_own_property(cx, key)).transpose()?;
            match internalize(cx, object, key, reviver, member.flatten().and_then(Property::value))?.defined() {
                Some(revived) => object.create_data_property(cx, key, revived).map(drop),
                None => object.delete(cx, key).map(drop),
            }
        };
        if object.is_array(cx)? {
            (0..object.length_of_array_like(cx)?).try_for_each(|index| revive(cx, PropertyKey::index(index)))?;
        } else {
            object.enumerable_keys(cx)?.iter().try_for_each(|&key| revive(cx, key))?;
        }
    }
    let context = match detail.filter(|detail| detail.is_string()) {
        Some(source) => JsObject::from_properties(cx, &[key!("source")], &[source]),
        None => JsObject::new(cx),
    };
    let name = key.to_value(cx);
    reviver.call(cx, holder.into(), &[name, value, context.into()])
}
