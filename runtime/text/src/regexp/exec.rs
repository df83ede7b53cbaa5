//! Running a pattern, and turning a match into objects.

use std::cell::{Cell, OnceCell, RefCell};
use std::mem::ManuallyDrop;
use std::ops::Range;

use ingot_core::SlowPath;
use ingot_core::prelude::*;
use ingot_regex::tree::GroupName;
use ingot_regex::{BacktrackOverflow, Captures, Flags, Matcher};
use smallvec::SmallVec;

use super::pattern::{Pattern, text_of};
use super::{Literal, RegExpObject, is_pristine};

/// What the legacy properties of `RegExp` show. Few programs read them, so the groups are found again if one does.
pub struct LastMatch {
    /// `RegExp.input`, which a program may assign.
    pub input: Persistent,
    pub subject: Persistent,
    /// `undefined` before the first match.
    pub pattern: Persistent,
    /// Where the match starts, until `bounds` are found.
    pub start: Cell<Option<u32>>,
    pub bounds: RefCell<Vec<u32>>,
}

pub struct State {
    pub matcher: RefCell<Matcher>,
    pub last: LastMatch,
    /// An array with the properties of a result of `exec`.
    result_model: Persistent,
}

impl State {
    #[inline(always)]
    pub fn get() -> &'static Self {
        thread_local! {
            static STATE: ManuallyDrop<OnceCell<&'static State>> = const { ManuallyDrop::new(OnceCell::new()) };
        }
        STATE.with(|state| *state.get_or_init(|| Box::leak(Box::new(Self::new(Context::current())))))
    }

    #[cold]
    fn new(cx: &mut Context) -> Self {
        let model = JsArray::new(cx).object();
        for key in [key!("index"), key!("input"), key!("groups")] {
            model.put(cx, key, Value::UNDEFINED, Attributes::DEFAULT);
        }
        let [input, subject] = [(); 2].map(|()| Persistent::new(JsString::empty().into()));
        let (pattern, bounds) = (Persistent::new(Value::UNDEFINED), RefCell::new(vec![0, 0]));
        let last = LastMatch { input, subject, pattern, start: Cell::new(None), bounds };
        Self { matcher: RefCell::default(), last, result_model: Persistent::new(model.into()) }
    }
}

/// Searches from `start`, and remembers a match for the legacy properties. `take` must run no code of the program.
#[inline(always)]
pub fn find<T>(
    cx: &mut Context,
    pattern: Gc<Pattern>,
    subject: JsString,
    (start, sticky): (usize, bool),
    take: impl FnOnce(&mut Context, Captures) -> T,
) -> JsResult<Option<T>> {
    let State { matcher, last, .. } = State::get();
    let mut matcher = matcher.borrow_mut();
    let Ok(found) = search(cx, &mut matcher, pattern, subject, start, sticky) else {
        drop(matcher);
        return cx.stack_overflow();
    };
    Ok(found.map(|captures| {
        last.input.set(subject.into());
        last.subject.set(subject.into());
        last.pattern.set(pattern.into());
        last.start.set(Some(captures.range().start as u32));
        take(cx, captures)
    }))
}

#[inline(never)]
pub fn search<'a>(
    cx: &mut Context,
    matcher: &'a mut Matcher,
    pattern: Gc<Pattern>,
    subject: JsString,
    start: usize,
    sticky: bool,
) -> Result<Option<Captures<'a>>, BacktrackOverflow> {
    let (text, regex) = (text_of(subject.inline_units()), pattern.regex());
    if regex.is_native(text.width()) { SlowPath::RegExpNative } else { SlowPath::RegExpInterpreted }.count(cx);
    matcher.find_with(regex, text, start, sticky)
}

/// Visits each match of a global pattern. `visit` must run no code of the program.
#[inline(always)]
pub fn find_each(
    cx: &mut Context,
    pattern: Gc<Pattern>,
    subject: JsString,
    mut visit: impl FnMut(&mut Context, Captures),
) -> JsResult<()> {
    let (flags, mut start) = (pattern.flags(), 0);
    let mut take = |cx: &mut Context, captures: Captures| {
        visit(cx, captures);
        captures.range()
    };
    while let Some(range) = find(cx, pattern, subject, (start, flags.contains(Flags::STICKY)), &mut take)? {
        start = if range.is_empty() { advance(subject, range.end, flags.is_unicode()) } else { range.end };
    }
    Ok(())
}

/// ECMA-262 `sec-advancestringindex`
pub fn advance(subject: JsString, index: usize, unicode: bool) -> usize {
    index + if unicode && index < subject.len() { subject.units().code_point_at(index).1 } else { 1 }
}

#[inline(always)]
pub fn last_index(cx: &mut Context, object: JsObject) -> JsResult<usize> {
    #[inline(never)]
    fn get(cx: &mut Context, object: JsObject) -> JsResult<usize> {
        Ok(object.get(cx, key!("lastIndex"))?.to_length(cx)? as usize)
    }
    let index = Literal::of(object.into()).and_then(|literal| literal.last_index().as_smi());
    index.map_or_else(|| get(cx, object), |index| Ok(index.max(0) as usize))
}

#[inline(always)]
pub fn set_last_index(cx: &mut Context, object: JsObject, index: usize) -> JsResult<()> {
    #[inline(never)]
    fn set(cx: &mut Context, object: JsObject, index: usize) -> JsResult<()> {
        object.set(cx, key!("lastIndex"), index.into())
    }
    let Some((literal, index)) = Literal::of(object.into()).zip(index.try_into().ok()) else {
        return set(cx, object, index);
    };
    literal.set_last_index(index);
    Ok(())
}

/// ECMA-262 `sec-regexpbuiltinexec`, with `take` to make the result. That must run no code of the program.
#[inline(always)]
pub fn builtin_find<T>(
    cx: &mut Context,
    regexp: Gc<RegExpObject>,
    subject: JsString,
    take: impl FnOnce(&mut Context, Captures) -> T,
) -> JsResult<Option<T>> {
    let (start, mut end) = (last_index(cx, regexp.into())?, 0);
    // Read the pattern only now: converting `lastIndex` may have called `compile`.
    let pattern = regexp.pattern();
    let moves = pattern.flags().intersects(Flags::GLOBAL | Flags::STICKY);
    let place = (if moves { start } else { 0 }, pattern.flags().contains(Flags::STICKY));
    let found = find(cx, pattern, subject, place, |cx, captures| {
        end = captures.range().end;
        take(cx, captures)
    })?;
    if moves {
        set_last_index(cx, regexp.into(), end)?;
    }
    Ok(found)
}

/// ECMA-262 `sec-regexpbuiltinexec`
#[inline(never)]
pub fn builtin_exec(cx: &mut Context, regexp: Gc<RegExpObject>, subject: JsString) -> JsResult<Option<JsObject>> {
    builtin_find(cx, regexp, subject, |cx, captures| result(cx, regexp.pattern(), subject, captures))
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
#[inline(always)]
pub fn named_groups(cx: &mut Context, pattern: Gc<Pattern>, values: &[Value]) -> Value {
    #[inline(never)]
    fn make(cx: &mut Context, model: JsObject, names: &[GroupName], values: &[Value]) -> Value {
        let value = |name: &GroupName| name.groups.iter().find_map(|&group| values[group as usize].defined());
        let named: SmallVec<[Value; 16]> = names.iter().map(|name| value(name).unwrap_or(Value::UNDEFINED)).collect();
        let _hold = named.spilled().then(|| cx.heap().no_collection());
        JsObject::like(cx, model, &named).expect("the model has a tagged slot for each name").into()
    }
    pattern.groups().as_object().map_or(Value::UNDEFINED, |model| make(cx, model, pattern.regex().names(), values))
}

/// The array that `exec` returns.
#[inline(never)]
fn result(cx: &mut Context, pattern: Gc<Pattern>, subject: JsString, captures: Captures) -> JsObject {
    let mut values = List::with_capacity(captures.group_count());
    push_groups(cx, &mut values, subject, captures);
    let named = [Value::smi(captures.range().start as i32), subject.into(), named_groups(cx, pattern, &values)];
    let model = State::get().result_model.get().as_object().and_then(JsArray::from_object);
    let array = JsArray::like(cx, model.expect("the model is an array"), values, named).object();
    if pattern.flags().contains(Flags::HAS_INDICES) {
        let indices = indices(cx, pattern, captures);
        array.put(cx, key!("indices"), indices.into(), Attributes::DEFAULT);
    }
    array
}

/// ECMA-262 `sec-makematchindicesindexpairarray`
#[cold]
fn indices(cx: &mut Context, pattern: Gc<Pattern>, captures: Captures) -> JsObject {
    let mut pair = |range: Range<usize>| JsArray::from_values(cx, &[range.start.into(), range.end.into()]).into();
    let pairs: List =
        (0..captures.group_count()).map(|group| captures.group(group).map_or(Value::UNDEFINED, &mut pair)).collect();
    let groups = named_groups(cx, pattern, &pairs);
    let array = JsArray::from_values(cx, &pairs).object();
    array.put(cx, key!("groups"), groups, Attributes::DEFAULT);
    array
}
