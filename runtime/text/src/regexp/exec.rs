//! Running a pattern, and turning a match into objects.

use std::cell::{OnceCell, RefCell};
use std::mem::ManuallyDrop;
use std::ops::Range;

use ingot_core::SlowPath;
use ingot_core::abi::cells::Object;
use ingot_core::prelude::*;
use ingot_regex::tree::GroupName;
use ingot_regex::{Captures, Flags, Matcher, Regex};
use smallvec::SmallVec;

use super::pattern::{Pattern, text_of};
use super::{RegExpObject, has_literal_shape, is_pristine};

/// The bounds of the groups of one match.
#[derive(Clone, Default)]
pub struct Match(SmallVec<[u32; 20]>);

impl Match {
    #[inline]
    pub fn captures(&self) -> Captures<'_> {
        Captures::from_bounds(&self.0)
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.captures().range()
    }
}

/// What the legacy properties of `RegExp` show.
pub struct LastMatch {
    /// `RegExp.input`, which a program may assign.
    pub input: Persistent,
    pub subject: Persistent,
    pub bounds: Vec<u32>,
}

struct State {
    matcher: Matcher,
    last: LastMatch,
}

thread_local! {
    static RESULT_MODEL: ManuallyDrop<OnceCell<Persistent<Gc<Object>>>> = const { ManuallyDrop::new(OnceCell::new()) };
    static STATE: ManuallyDrop<RefCell<State>> = {
        let empty = || Persistent::new(JsString::empty().into());
        let last = LastMatch { input: empty(), subject: empty(), bounds: vec![0, 0] };
        ManuallyDrop::new(RefCell::new(State { matcher: Matcher::default(), last }))
    };
}

pub fn with_last_match<T>(read: impl FnOnce(&LastMatch) -> T) -> T {
    STATE.with(|state| read(&state.borrow().last))
}

/// Searches from `start`, and remembers a match for the legacy properties.
pub fn find(cx: &mut Context, regex: &Regex, subject: JsString, start: usize, sticky: bool) -> JsResult<Option<Match>> {
    let text = text_of(subject.units());
    let found = STATE.with(|state| {
        let State { matcher, last } = &mut *state.borrow_mut();
        matcher.find_with(regex, text, start, sticky).map(|found| {
            let bounds = found?.bounds();
            last.input.set(subject.into());
            last.subject.set(subject.into());
            bounds.clone_into(&mut last.bounds);
            Some(Match(SmallVec::from_slice(bounds)))
        })
    });
    found.or_else(|_| cx.stack_overflow())
}

/// The bounds of every match of a global pattern, one after another.
pub fn find_all(cx: &mut Context, regex: &Regex, subject: JsString) -> JsResult<SmallVec<[u32; 32]>> {
    let (flags, mut bounds, mut start) = (regex.flags(), SmallVec::new(), 0);
    while let Some(found) = find(cx, regex, subject, start, flags.contains(Flags::STICKY))? {
        bounds.extend_from_slice(&found.0);
        let range = found.range();
        start = if range.is_empty() { advance(subject, range.end, flags.is_unicode()) } else { range.end };
    }
    Ok(bounds)
}

/// ECMA-262 `sec-advancestringindex`
pub fn advance(subject: JsString, index: usize, unicode: bool) -> usize {
    index + if unicode && index < subject.len() { subject.units().code_point_at(index).1 } else { 1 }
}

#[inline]
pub fn last_index(cx: &mut Context, object: JsObject) -> JsResult<usize> {
    let value = if has_literal_shape(object) { object.value_at(cx, 0) } else { object.get(cx, key!("lastIndex"))? };
    Ok(value.to_length(cx)? as usize)
}

#[inline]
pub fn set_last_index(cx: &mut Context, object: JsObject, index: usize) -> JsResult<()> {
    if !has_literal_shape(object) {
        return object.set(cx, key!("lastIndex"), index.into());
    }
    object.set_value_at(cx, 0, index.into());
    Ok(())
}

/// ECMA-262 `sec-regexpbuiltinexec`, short of making the result.
pub fn builtin_find(cx: &mut Context, regexp: Gc<RegExpObject>, subject: JsString) -> JsResult<Option<Match>> {
    let start = last_index(cx, regexp.into())?;
    // Read the pattern only now: converting `lastIndex` may have called `compile`.
    let regex = regexp.pattern().regex();
    if !regex.flags().intersects(Flags::GLOBAL | Flags::STICKY) {
        return find(cx, &regex, subject, 0, false);
    }
    let found = find(cx, &regex, subject, start, regex.flags().contains(Flags::STICKY))?;
    set_last_index(cx, regexp.into(), found.as_ref().map_or(0, |found| found.range().end))?;
    Ok(found)
}

/// ECMA-262 `sec-regexpbuiltinexec`
pub fn builtin_exec(cx: &mut Context, regexp: Gc<RegExpObject>, subject: JsString) -> JsResult<Option<JsObject>> {
    Ok(builtin_find(cx, regexp, subject)?.map(|found| result(cx, regexp.pattern(), subject, found.captures())))
}

/// ECMA-262 `sec-regexpexec`
pub fn exec(cx: &mut Context, object: JsObject, subject: JsString) -> JsResult<Option<JsObject>> {
    if let Some(regexp) = is_pristine(cx, object.into()) {
        return builtin_exec(cx, regexp, subject);
    }
    SlowPath::RegExpExec.count(cx);
    let method = object.get(cx, key!("exec"))?;
    if !method.is_callable() {
        let regexp = Value::from(object).receiver(cx, "RegExp.prototype.exec")?;
        return builtin_exec(cx, regexp, subject);
    }
    let result = method.call(cx, object.into(), &[subject.into()])?;
    if !result.is_object() && !result.is_null() {
        return cx.type_error("RegExp exec method returned something other than an Object or null");
    }
    Ok(result.as_object())
}

/// The text of a group, or `undefined`.
#[inline]
pub fn group_text(cx: &mut Context, subject: JsString, group: Option<Range<usize>>) -> Value {
    group.map_or(Value::UNDEFINED, |range| subject.slice(cx, range).into())
}

/// Appends the text of each group, from the whole match on.
#[inline]
pub fn push_groups(cx: &mut Context, values: &mut List, subject: JsString, captures: Captures) {
    for group in 0..captures.group_count() {
        values.push(group_text(cx, subject, captures.group(group)));
    }
}

/// The `groups` object over `values`, which has an item for each group, or `undefined` if there are no names.
pub fn named_groups(cx: &mut Context, pattern: Gc<Pattern>, values: &[Value]) -> Value {
    let Some(model) = pattern.groups().as_object() else { return Value::UNDEFINED };
    let value = |name: &GroupName| name.groups.iter().find_map(|&group| values[group as usize].defined());
    let named: List = pattern.regex().names().iter().map(|name| value(name).unwrap_or(Value::UNDEFINED)).collect();
    JsObject::like(cx, model, &named).expect("the model has a tagged slot for each name").into()
}

fn result_model(cx: &mut Context) -> JsObject {
    let make = || {
        let model = JsArray::new(cx).object();
        for key in [key!("index"), key!("input"), key!("groups")] {
            model.put(cx, key, Value::UNDEFINED, Attributes::DEFAULT);
        }
        Persistent::new(model.cell())
    };
    JsObject::from_cell(RESULT_MODEL.with(|model| model.get_or_init(make).get()))
}

/// The array that `exec` returns.
pub fn result(cx: &mut Context, pattern: Gc<Pattern>, subject: JsString, captures: Captures) -> JsObject {
    let mut values = List::with_capacity(captures.group_count());
    push_groups(cx, &mut values, subject, captures);
    let (groups, model) = (named_groups(cx, pattern, &values), result_model(cx));
    let array = JsArray::from_values(cx, &values).object();
    array.add_like(cx, model, &[captures.range().start.into(), subject.into(), groups]);
    if pattern.flags().contains(Flags::HAS_INDICES) {
        let indices = indices(cx, pattern, captures);
        array.put(cx, key!("indices"), indices.into(), Attributes::DEFAULT);
    }
    array
}

/// ECMA-262 `sec-makematchindicesindexpairarray`
fn indices(cx: &mut Context, pattern: Gc<Pattern>, captures: Captures) -> JsObject {
    let mut pair = |range: Range<usize>| JsArray::from_values(cx, &[range.start.into(), range.end.into()]).into();
    let pairs: List =
        (0..captures.group_count()).map(|group| captures.group(group).map_or(Value::UNDEFINED, &mut pair)).collect();
    let groups = named_groups(cx, pattern, &pairs);
    let array = JsArray::from_values(cx, &pairs).object();
    array.put(cx, key!("groups"), groups, Attributes::DEFAULT);
    array
}
