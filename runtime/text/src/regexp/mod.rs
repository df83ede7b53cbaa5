//! `RegExp` and its prototype.
//!
//! Most methods are specified as calls of `exec` and reads of `flags`, which a program can replace. For an
//! object that [`is_pristine`] none of that can be observed, and they work on the bounds of matches instead.

mod escape;
mod exec;
mod legacy;
mod matching;
mod pattern;
mod replace;
mod split;

use std::cell::Cell;

use ingot_core::abi::ShapeId;
use ingot_core::prelude::*;
use ingot_regex::Flags;

use self::exec::set_last_index;
pub use self::matching::STRING_METHODS;
use self::pattern::Pattern;
use crate::string::pattern::{Method, REGEXP_CLASS_NAME, SHORTCUT, is_regexp};
use crate::string::substitution::Replacer;

object_class! {
    pub struct RegExpObject { pattern: Gc<Pattern> } as Class::new(REGEXP_CLASS_NAME).summarized_by(summarize);
}

pub static REGEXP: Intrinsic = Intrinsic::constructor(
    "RegExp",
    2,
    construct,
    &PROTOTYPE,
    &[
        Builtin::accessor("input", legacy::input, legacy::set_input),
        Builtin::accessor("$_", legacy::input, legacy::set_input),
        Builtin::getter("lastMatch", legacy::last_match),
        Builtin::getter("$&", legacy::last_match),
        Builtin::getter("lastParen", legacy::last_paren),
        Builtin::getter("$+", legacy::last_paren),
        Builtin::getter("leftContext", legacy::left_context),
        Builtin::getter("$`", legacy::left_context),
        Builtin::getter("rightContext", legacy::right_context),
        Builtin::getter("$'", legacy::right_context),
        Builtin::getter("$1", legacy::group::<1>),
        Builtin::getter("$2", legacy::group::<2>),
        Builtin::getter("$3", legacy::group::<3>),
        Builtin::getter("$4", legacy::group::<4>),
        Builtin::getter("$5", legacy::group::<5>),
        Builtin::getter("$6", legacy::group::<6>),
        Builtin::getter("$7", legacy::group::<7>),
        Builtin::getter("$8", legacy::group::<8>),
        Builtin::getter("$9", legacy::group::<9>),
        Builtin::method("escape", 1, escape::escape),
        Builtin::species(),
    ],
);

macro_rules! flag {
    ($name:literal, $flag:ident) => {
        Builtin::getter($name, |cx, this, _| {
            let pattern = pattern_for_getter(cx, this, $name)?;
            Ok(pattern.map_or(Value::UNDEFINED, |pattern| pattern.flags().contains(Flags::$flag).into()))
        })
    };
}

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &REGEXP),
    Builtin::method("exec", 1, exec),
    flag!("dotAll", DOT_ALL),
    Builtin::getter("flags", flags),
    flag!("global", GLOBAL),
    flag!("hasIndices", HAS_INDICES),
    flag!("ignoreCase", IGNORE_CASE),
    flag!("multiline", MULTILINE),
    Builtin::getter("source", source),
    flag!("sticky", STICKY),
    flag!("unicode", UNICODE),
    flag!("unicodeSets", UNICODE_SETS),
    Builtin::method("compile", 2, compile),
    Builtin::method("toString", 0, to_string),
    Builtin::method("test", 1, test),
    Builtin::method("@@match", 1, matching::match_),
    Builtin::method("@@matchAll", 1, matching::match_all),
    Builtin::method("@@replace", 2, replace::replace),
    Builtin::method("@@search", 1, matching::search),
    Builtin::method("@@split", 2, split::split),
]);

/// The property of each flag, in the order of [`Flags`].
fn flag_keys() -> [PropertyKey; 8] {
    [
        key!("hasIndices"),
        key!("global"),
        key!("ignoreCase"),
        key!("multiline"),
        key!("dotAll"),
        key!("unicode"),
        key!("unicodeSets"),
        key!("sticky"),
    ]
}

thread_local! {
    /// The shape of an object as a literal makes it, with `lastIndex` as its only property.
    static LITERAL_SHAPE: Cell<ShapeId> = const { Cell::new(ShapeId::NONE) };
}

static UNMODIFIED: Invariant = Invariant::new(|cx| {
    let names = [key!("exec"), key!("flags"), key!("constructor")];
    let symbols = [key!(Symbol.match), key!(Symbol.replace), key!(Symbol.split)];
    names.into_iter().chain(symbols).chain(flag_keys()).all(|key| PROTOTYPE.is_original(cx, key))
        && REGEXP.is_original(cx, key!(Symbol.species))
});

/// An object of the [`LITERAL_SHAPE`], which it must not outlast: running any code of the program may end that.
#[derive(Clone, Copy)]
struct Literal(Gc<RegExpObject>);

impl Literal {
    #[inline(always)]
    fn of(value: Value) -> Option<Self> {
        let object = value.as_object().filter(|object| object.shape_id() == LITERAL_SHAPE.get())?;
        // SAFETY: the shape is of this class.
        Some(Self(unsafe { object.cell().cast() }))
    }

    #[inline(always)]
    fn last_index(self) -> Value {
        // SAFETY: the shape has `lastIndex` in its first slot, which is tagged.
        unsafe { Value::from_bits(self.0.first_slot()) }
    }

    #[inline(always)]
    fn set_last_index(self, index: i32) {
        self.0.set_first_slot(Value::smi(index).bits());
    }
}

/// The object, if it is as a literal makes it, with an integer in `lastIndex` and the builtins unmodified.
#[inline(always)]
fn is_pristine(cx: &mut Context, value: Value) -> Option<Gc<RegExpObject>> {
    Literal::of(value).filter(|literal| literal.last_index().is_smi() && UNMODIFIED.holds(cx)).map(|literal| literal.0)
}

/// See [`Shortcut`](crate::string::pattern::Shortcut).
fn shortcut(cx: &mut Context, method: Method, pattern: Value, subject: JsString, argument: Value) -> Option<JsResult> {
    let regexp = is_pristine(cx, pattern)?;
    let replacer = match method {
        Method::Split => return split::split_pristine(cx, regexp, subject, argument),
        Method::ReplaceAll if !regexp.pattern().flags().contains(Flags::GLOBAL) => return None,
        _ if argument.is_callable() => Replacer::Function(argument),
        _ => Replacer::Template(argument.as_string()?),
    };
    Some(replace::replace_directly(cx, regexp, subject, replacer))
}

/// ECMA-262 `sec-regexpalloc`
fn allocate(cx: &mut Context, prototype: JsObject, pattern: Gc<Pattern>) -> JsObject {
    let object = JsObject::from(RegExpObject::create(cx, prototype, pattern));
    object.put(cx, key!("lastIndex"), Value::smi(0), Attributes::WRITABLE);
    object
}

/// A new object with the intrinsic prototype.
#[inline(always)]
fn create(cx: &mut Context, pattern: Gc<Pattern>) -> JsObject {
    #[cold]
    fn prepare(cx: &mut Context, pattern: Gc<Pattern>) {
        let prototype = PROTOTYPE.get(cx);
        let model = allocate(cx, prototype, pattern);
        LITERAL_SHAPE.set(model.shape_id());
        SHORTCUT.set(Some(shortcut));
        // It keeps the shape alive.
        std::mem::forget(Persistent::new(model.cell()));
    }
    if LITERAL_SHAPE.get() == ShapeId::NONE {
        prepare(cx, pattern);
    }
    // SAFETY: the shape is of this class, and its slot and its field are set at once.
    let literal = Literal(unsafe { cx.allocate(LITERAL_SHAPE.get(), 0, 0) });
    literal.set_last_index(0);
    literal.0.set_pattern(pattern);
    literal.0.into()
}

/// The pattern of ECMA-262 `sec-regexpinitialize`.
fn to_pattern(cx: &mut Context, source: Value, flags: Value) -> JsResult<Gc<Pattern>> {
    let mut text = |value: Value| value.defined().map_or(Ok(JsString::empty()), |value| value.to_string(cx));
    let (source, flags) = (text(source)?, text(flags)?);
    Pattern::get(cx, source, flags)
}

impl RegExpObject {
    /// A new object with the same source and flags.
    pub fn duplicate(&self, cx: &mut Context) -> JsObject {
        create(cx, self.pattern())
    }
}

/// ECMA-262 `sec-regexpcreate`, which is also the meaning of a literal.
pub fn new_regexp(cx: &mut Context, source: Value, flags: Value) -> JsResult {
    let pattern = Pattern::recent(source, flags).map_or_else(|| to_pattern(cx, source, flags), Ok)?;
    Ok(create(cx, pattern).into())
}

/// ECMA-262 `sec-regexp-pattern-flags`
fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (pattern, flags) = (args.get(0), args.get(1).defined());
    let is_regexp = is_regexp(cx, pattern)?;
    if args.new_target().is_undefined()
        && is_regexp
        && flags.is_none()
        && pattern.get(cx, key!("constructor"))? == args.callee()
    {
        return Ok(pattern);
    }
    let (source, flags) = if let Some(regexp) = pattern.downcast::<RegExpObject>() {
        (regexp.pattern().text().into(), flags.unwrap_or(regexp.pattern().flags_text().into()))
    } else if is_regexp {
        (pattern.get(cx, key!("source"))?, flags.map_or_else(|| pattern.get(cx, key!("flags")), Ok)?)
    } else {
        (pattern, args.get(1))
    };
    let prototype = PROTOTYPE.for_new_target(cx, args.new_target())?;
    let pattern = to_pattern(cx, source, flags)?;
    Ok(if PROTOTYPE.is(cx, prototype) { create(cx, pattern) } else { allocate(cx, prototype, pattern) }.into())
}

/// ECMA-262 `sec-regexp.prototype.compile`
fn compile(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let regexp = this.receiver::<RegExpObject>(cx, "RegExp.prototype.compile")?;
    regexp.set_pattern(match args.get(0).downcast::<RegExpObject>() {
        Some(other) if args.get(1).is_undefined() => other.pattern(),
        Some(_) => return cx.type_error("Cannot supply flags when constructing one RegExp from another"),
        None => to_pattern(cx, args.get(0), args.get(1))?,
    });
    set_last_index(cx, regexp.into(), 0)?;
    Ok(this)
}

#[inline]
fn this_object(cx: &mut Context, this: Value, method: &str) -> JsResult<JsObject> {
    this.as_object().map_or_else(|| cx.incompatible_receiver(method, this), Ok)
}

fn getter_receiver(cx: &mut Context, this: Value, name: &str) -> JsResult<JsObject> {
    this.as_object().map_or_else(
        || cx.type_error(format_args!("RegExp.prototype.{name} getter called on non-object {}", describe(this))),
        Ok,
    )
}

/// `None` for `RegExp.prototype` itself.
fn pattern_for_getter(cx: &mut Context, this: Value, name: &str) -> JsResult<Option<Gc<Pattern>>> {
    match getter_receiver(cx, this, name)?.downcast::<RegExpObject>() {
        Some(regexp) => Ok(Some(regexp.pattern())),
        None if PROTOTYPE.is(cx, this) => Ok(None),
        None => cx.type_error(format_args!("RegExp.prototype.{name} getter called on non-RegExp object")),
    }
}

fn source(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let source = pattern_for_getter(cx, this, "source")?.map_or(JsString::empty(), |pattern| pattern.source());
    escape::escape_source(cx, source).map(Value::from)
}

/// ECMA-262 `sec-get-regexp.prototype.flags`
fn flags(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let object = getter_receiver(cx, this, "flags")?;
    if let Some(regexp) = is_pristine(cx, this) {
        return Ok(regexp.pattern().sorted_flags(cx).into());
    }
    let mut flags = Flags::empty();
    for (flag, key) in Flags::all().iter().zip(flag_keys()) {
        flags.set(flag, object.get(cx, key)?.to_boolean());
    }
    crate::text_result(cx, &flags.to_string())
}

/// The `flags` property of any object.
#[derive(Clone, Copy)]
struct FlagsText(JsString);

impl FlagsText {
    fn of(cx: &mut Context, object: JsObject) -> JsResult<Self> {
        object.get(cx, key!("flags"))?.to_string(cx).map(Self)
    }

    fn has(self, letter: u8) -> bool {
        self.0.units().iter().any(|unit| unit == u16::from(letter))
    }

    fn is_unicode(self) -> bool {
        self.has(b'u') || self.has(b'v')
    }
}

fn literal(cx: &mut Context, source: JsString, flags: JsString) -> JsResult<JsString> {
    let slash = JsString::character(b'/');
    slash.concat(cx, source)?.concat(cx, slash)?.concat(cx, flags)
}

fn summarize(cx: &mut Context, object: JsObject) -> JsString {
    let pattern = object.expect::<RegExpObject>().pattern();
    let flags = pattern.sorted_flags(cx);
    let text = escape::escape_source(cx, pattern.source()).and_then(|source| literal(cx, source, flags));
    // Only a source near the longest possible string has no room for its slashes.
    cx.settle(text).unwrap_or(pattern.source())
}

fn to_string(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let object = this_object(cx, this, "RegExp.prototype.toString")?;
    let source = object.get(cx, key!("source"))?.to_string(cx)?;
    let flags = FlagsText::of(cx, object)?;
    literal(cx, source, flags.0).map(Value::from)
}

fn exec(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let regexp =
        Literal::of(this).map_or_else(|| this.receiver(cx, "RegExp.prototype.exec"), |literal| Ok(literal.0))?;
    let subject = args.get(0).to_string(cx)?;
    Ok(exec::builtin_exec(cx, regexp, subject)?.map_or(Value::NULL, Value::from))
}

fn test(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let object = this_object(cx, this, "RegExp.prototype.test")?;
    let subject = args.get(0).to_string(cx)?;
    Ok(match is_pristine(cx, this) {
        Some(regexp) => exec::builtin_find(cx, regexp, subject, |_, _| ())?.is_some().into(),
        None => exec::exec(cx, object, subject)?.is_some().into(),
    })
}
