//! `match`, `matchAll` and `search`, of both regular expressions and strings.

use ingot_core::abi::cells::Str;
use ingot_core::intrinsics::ITERATOR_PROTOTYPE;
use ingot_core::prelude::*;
use ingot_regex::Flags;

use super::exec::{self, advance, exec, last_index, set_last_index};
use super::{FlagsText, REGEXP, RegExpObject, create, is_pristine, new_regexp, this_object};
use crate::string::pattern::{delegate, require_global};
use crate::string::require_this;

pub static STRING_METHODS: &[Builtin] = &[
    Builtin::method("match", 1, |cx, this, args| {
        if let Some((subject, regexp)) = this.as_string().zip(is_pristine(cx, args.get(0))) {
            return match_directly(cx, regexp, subject);
        }
        require_this(cx, this, "match")?;
        apply_pattern(cx, this, args.get(0), key!(Symbol.match), Value::UNDEFINED)
    }),
    Builtin::method("matchAll", 1, |cx, this, args| {
        require_this(cx, this, "matchAll")?;
        if !is_pristine(cx, args.get(0)).is_some_and(|regexp| regexp.pattern().flags().contains(Flags::GLOBAL)) {
            require_global(cx, args.get(0), "matchAll")?;
        }
        apply_pattern(cx, this, args.get(0), key!(Symbol.matchAll), JsString::character(b'g').into())
    }),
    Builtin::method("search", 1, |cx, this, args| {
        require_this(cx, this, "search")?;
        apply_pattern(cx, this, args.get(0), key!(Symbol.search), Value::UNDEFINED)
    }),
];

/// Calls the method `key` of `pattern`, or else of a regular expression made from it with `flags`.
fn apply_pattern(cx: &mut Context, this: Value, pattern: Value, key: PropertyKey, flags: Value) -> JsResult {
    if let Some(result) = delegate(cx, pattern, key, &[this])? {
        return Ok(result);
    }
    let subject = this.to_string(cx)?;
    new_regexp(cx, pattern, flags)?.invoke(cx, key, &[subject.into()])
}

/// The text of a result of `exec`. If that is empty, moves `lastIndex` on so that a global search ends.
pub fn step_past(
    cx: &mut Context,
    object: JsObject,
    result: JsObject,
    subject: JsString,
    unicode: bool,
) -> JsResult<JsString> {
    let dense = JsArray::from_object(result).and_then(|array| array.get(0));
    let matched = dense.map_or_else(|| result.get(cx, PropertyKey::index(0)), Ok)?.to_string(cx)?;
    if matched.is_empty() {
        let index = last_index(cx, object)?;
        set_last_index(cx, object, advance(subject, index, unicode))?;
    }
    Ok(matched)
}

/// ECMA-262 `sec-regexp.prototype-%symbol.match%`
pub fn match_(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let object = this_object(cx, this, "RegExp.prototype.@@match")?;
    let subject = args.get(0).to_string(cx)?;
    if let Some(regexp) = is_pristine(cx, this) {
        return match_directly(cx, regexp, subject);
    }
    let flags = FlagsText::of(cx, object)?;
    if !flags.has(b'g') {
        return Ok(exec(cx, object, subject)?.map_or(Value::NULL, Value::from));
    }
    set_last_index(cx, object, 0)?;
    let mut matches = List::new();
    while let Some(result) = exec(cx, object, subject)? {
        matches.push(step_past(cx, object, result, subject, flags.is_unicode())?.into());
    }
    Ok(array_or_null(cx, matches))
}

fn match_directly(cx: &mut Context, regexp: Gc<RegExpObject>, subject: JsString) -> JsResult {
    if !regexp.pattern().flags().contains(Flags::GLOBAL) {
        return Ok(exec::builtin_exec(cx, regexp, subject)?.map_or(Value::NULL, Value::from));
    }
    set_last_index(cx, regexp.into(), 0)?;
    let mut matches = List::new();
    exec::find_each(cx, regexp.pattern(), subject, |cx, found| matches.push(subject.slice(cx, found.range()).into()))?;
    Ok(array_or_null(cx, matches))
}

fn array_or_null(cx: &mut Context, matches: List) -> Value {
    if matches.is_empty() { Value::NULL } else { JsArray::from_list(cx, matches).into() }
}

/// ECMA-262 `sec-regexp.prototype-%symbol.search%`
pub fn search(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let object = this_object(cx, this, "RegExp.prototype.@@search")?;
    let subject = args.get(0).to_string(cx)?;
    if let Some(regexp) = is_pristine(cx, this) {
        let place = (0, regexp.pattern().flags().contains(Flags::STICKY));
        let start = exec::find(cx, regexp.pattern(), subject, place, |_, found| found.range().start)?;
        return Ok(start.map_or(Value::smi(-1), Value::from));
    }
    let previous = exchange_last_index(cx, object, Value::smi(0))?;
    let result = exec(cx, object, subject)?;
    exchange_last_index(cx, object, previous)?;
    result.map_or(Ok(Value::smi(-1)), |result| result.get(cx, key!("index")))
}

fn exchange_last_index(cx: &mut Context, object: JsObject, new: Value) -> JsResult {
    let old = object.get(cx, key!("lastIndex"))?;
    if !old.same_value(new) {
        object.set(cx, key!("lastIndex"), new)?;
    }
    Ok(old)
}

object_class! {
    struct MatchIterator {
        /// `undefined` once the iterator is done.
        matcher: Value,
        subject: Gc<Str>,
        global: bool,
        unicode: bool,
        padding: [u8; 6],
    } as Class::new("RegExp String Iterator");
}

static ITERATOR: Intrinsic = Intrinsic::object(&[Builtin::next(next_match), Builtin::tag("RegExp String Iterator")])
    .inherits(&ITERATOR_PROTOTYPE);

/// ECMA-262 `sec-regexp-prototype-%symbol.matchall%`
pub fn match_all(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let object = this_object(cx, this, "RegExp.prototype.@@matchAll")?;
    let subject = args.get(0).to_string(cx)?;
    let (matcher, flags) = if let Some(regexp) = is_pristine(cx, this) {
        (create(cx, regexp.pattern()), FlagsText(JsString::from_cell(regexp.pattern().flags_text())))
    } else {
        let constructor = object.species_constructor(cx, &REGEXP)?;
        let flags = FlagsText::of(cx, object)?;
        (constructor.construct(cx, &[this, flags.0.into()], None)?, flags)
    };
    let index = last_index(cx, object)?;
    set_last_index(cx, matcher, index)?;
    let (prototype, global, unicode) = (ITERATOR.get(cx), flags.has(b'g'), flags.is_unicode());
    Ok(MatchIterator::create(cx, prototype, matcher.into(), subject.cell(), global, unicode, [0; 6]).into())
}

/// ECMA-262 `sec-%regexpstringiteratorprototype%.next`
fn next_match(cx: &mut Context, this: Value) -> JsResult<Option<Value>> {
    let iterator = this.receiver::<MatchIterator>(cx, "%RegExpStringIterator%.prototype.next")?;
    let Some(matcher) = iterator.matcher().as_object() else { return Ok(None) };
    let subject = JsString::from_cell(iterator.subject());
    let result = exec(cx, matcher, subject)?;
    match result {
        Some(result) if iterator.global() => {
            step_past(cx, matcher, result, subject, iterator.unicode())?;
        }
        _ => iterator.set_matcher(Value::UNDEFINED),
    }
    Ok(result.map(Value::from))
}
