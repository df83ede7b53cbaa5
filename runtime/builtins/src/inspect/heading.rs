//! What kind of object something is, what it is called, and which of its properties are shown.

use ingot_core::abi::frame::FunctionKind;
use ingot_core::collection::{CollectionIterator, Cursor, MapObject, SetObject};
use ingot_core::iteration::Yields;
use ingot_core::object::ordinary;
use ingot_core::prelude::*;
use ingot_core::promise::Promise;
use ingot_core::{arguments, function, operators, wrapper};

use super::contents::Contents;
use super::layout::Block;
use super::text::{Style, indent_lines};
use super::{Inspector, Options, inspect};
use crate::error;

pub struct Heading {
    /// Without its entries.
    pub block: Block,
    /// What stands for the object when it is nested too deeply.
    pub label: String,
    pub contents: Contents,
    pub keys: List<PropertyKey>,
}

struct Names {
    /// `None` if the object has no prototype.
    constructor: Option<String>,
    /// `Symbol.toStringTag`, if it says something new.
    tag: Option<String>,
}

impl Names {
    /// The name of an object of the builtin `kind`, as in `Stack(3) [Tag]`.
    fn title(&self, kind: &str, size: Option<u64>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        let name = match &self.constructor {
            Some(constructor) => format!("{constructor}{size}"),
            None => format!("[{kind}{size}: null prototype]"),
        };
        match self.tag.as_ref().filter(|&tag| self.constructor.is_some() || tag != kind) {
            Some(tag) => format!("{name} [{tag}]"),
            None => name,
        }
    }

    fn is_just(&self, kind: &str) -> bool {
        self.constructor.as_deref() == Some(kind) && self.tag.is_none()
    }

    fn tag_suffix(&self) -> String {
        self.tag.as_ref().map(|tag| format!(" [{tag}]")).unwrap_or_default()
    }
}

fn name_of(cx: &mut Context, function: Value) -> JsResult<String> {
    Ok(function.get(cx, key!("name"))?.as_string().map(|name| name.to_string()).unwrap_or_default())
}

/// The name of the nearest constructor on the chain of which the object is an instance.
fn constructor_name(cx: &mut Context, object: JsObject) -> JsResult<Option<String>> {
    let mut next = Some(object);
    while let Some(holder) = next {
        let own = holder.get_own_property(cx, key!("constructor"))?.and_then(Property::value);
        if let Some(constructor) = own.filter(|constructor| constructor.is_callable()) {
            let (name, matches) = (name_of(cx, constructor)?, operators::instance_of(cx, object.into(), constructor));
            if cx.settle(matches) == Ok(true) && !name.is_empty() {
                return Ok(Some(name));
            }
        }
        next = holder.get_prototype_of(cx)?;
    }
    let Some(parent) = object.prototype(cx) else { return Ok(None) };
    let parent = inspect(cx, parent.into(), Options { depth: -1, custom: false, ..Options::default() })?;
    Ok(Some(format!("{} <{parent}>", object.class().name)))
}

impl Inspector {
    pub(super) fn heading(&self, cx: &mut Context, object: JsObject) -> JsResult<Heading> {
        let constructor = constructor_name(cx, object)?;
        let tag = object
            .get(cx, key!(Symbol.toStringTag))?
            .as_string()
            .filter(|tag| !tag.is_empty())
            .map(|tag| tag.to_string());
        // A tag such as `Temporal.Instant` is the constructor's name in full.
        let constructor = constructor.map(|name| match &tag {
            Some(tag) if tag.rsplit('.').next() == Some(&name) => tag.clone(),
            _ => name,
        });
        let tag = tag.filter(|tag| !constructor.as_ref().is_some_and(|name| name.contains(tag.as_str())));
        let is_listed = object.get_own_property(cx, key!(Symbol.toStringTag))?.is_some_and(|own| self.shows(own));
        let names = Names { tag: tag.filter(|_| !is_listed), constructor };

        let (value, class) = (Value::from(object), object.class());
        let length = match value.as_array() {
            Some(array) => Some(array.len() as u64),
            None => object.typed_array_length(cx).map(|length| cx.settle(length).unwrap_or(0)),
        };
        let mut keys = self.keys(cx, object, length.is_some() || wrapper::unwrap(value).is_string())?;
        let mut kind = if length.is_some() { "Array" } else { class.name };
        let mut block = Block { open: "{".into(), ..Block::default() };
        let braces = |size| format!("{} {{", names.title(kind, size));
        let mut contents = Contents::None;

        if let Some(length) = length {
            block.open =
                if names.is_just("Array") { "[".into() } else { format!("{} [", names.title(kind, Some(length))) };
            contents = Contents::Elements(length);
        } else if let Some(collection) =
            value.downcast::<MapObject>().map(Gc::upcast).or(value.downcast::<SetObject>().map(Gc::upcast))
        {
            block.open = braces(Some(collection.size() as u64));
            contents =
                Contents::Entries(Cursor::new(collection.table()), (class == SetObject::CLASS).then_some(Yields::Keys));
        } else if let Some(iterator) = value.downcast::<CollectionIterator>() {
            let yields = Yields::from_field(iterator.yields().into());
            let source = if iterator.of_map() != 0 { "Map" } else { "Set" };
            block.open = format!("[{source} {}] {{", if yields == Yields::Entries { "Entries" } else { "Iterator" });
            contents = iterator.cursor().map_or(Contents::None, |cursor| Contents::Entries(cursor, Some(yields)));
        } else if object.is_callable() {
            block.base = self.paint(Style::SPECIAL, function_base(cx, object, &names)?);
        } else if error::is_error(value) {
            block.base = self.error_base(cx, object, &names, &mut keys)?;
        } else if wrapper::unwrap(value) != value {
            block.base = self.wrapper_base(cx, wrapper::unwrap(value), &names)?;
        } else if arguments::is_arguments(object) {
            block.open = "[Arguments] {".into();
        } else if matches!(kind, "ArrayBuffer" | "SharedArrayBuffer" | "DataView") {
            block.open = braces(None);
            contents = class.summary.map_or(Contents::None, |bytes| Contents::Bytes(bytes(cx, object)));
            let fields = [key!("byteLength"), key!("byteOffset"), key!("buffer")];
            keys = fields[..if kind == "DataView" { 3 } else { 1 }].iter().chain(keys.iter()).copied().collect();
        } else if let Some(summary) = class.summary {
            let title = if names.is_just(kind) { String::new() } else { names.title(kind, None) + " " };
            let style = if kind == "RegExp" { Style::REGEXP } else { Style::DATE };
            block.base = self.paint(style, format_args!("{title}{}", summary(cx, object)));
        } else {
            contents = match value.downcast::<Promise>() {
                Some(promise) => Contents::Promise(promise.outcome()),
                None if matches!(kind, "WeakMap" | "WeakSet") => Contents::Unknown,
                None => Contents::None,
            };
            if !names.is_just("Object") {
                kind = if contents.is_empty() && kind != "Module" { "Object" } else { kind };
                block.open = format!("{} {{", names.title(kind, None));
            }
        }
        let title = names.title(kind, None);
        let label = if names.constructor.is_some() { format!("[{title}]") } else { title };
        Ok(Heading { block, label, contents, keys })
    }

    fn shows(&self, property: Property) -> bool {
        self.options.hidden || property.is_enumerable()
    }

    fn keys(&self, cx: &mut Context, object: JsObject, skips_indices: bool) -> JsResult<List<PropertyKey>> {
        let mut all = List::new();
        if skips_indices {
            all.extend(object.get_own_property(cx, key!("length"))?.map(|_| key!("length")));
            ordinary::push_named_keys(cx, object, &mut all);
        } else {
            all = object.own_keys(cx)?;
        }
        let mut shown = List::new();
        for &key in all.iter() {
            shown.extend(object.get_own_property(cx, key)?.filter(|&own| self.shows(own)).map(|_| key));
        }
        Ok(shown)
    }

    fn wrapper_base(&self, cx: &mut Context, primitive: Value, names: &Names) -> JsResult<String> {
        let (kind, style) = match primitive.variant() {
            Variant::String(_) => ("String", Style::STRING),
            Variant::Symbol(_) => ("Symbol", Style::STRING),
            Variant::Boolean(_) => ("Boolean", Style::NUMBER),
            Variant::BigInt(_) => ("BigInt", Style::NUMBER),
            _ => ("Number", Style::NUMBER),
        };
        let note = match names.constructor.as_deref() {
            Some(constructor) if constructor == kind => String::new(),
            other => format!(" ({})", other.unwrap_or("null prototype")),
        };
        let shown = inspect(cx, primitive, Options { colors: false, ..self.options })?;
        Ok(self.paint(style, format_args!("[{kind}{note}: {shown}]{}", names.tag_suffix())))
    }

    /// The stack. It also drops the keys that the stack shows already, and adds those that are worth showing though hidden.
    fn error_base(
        &self,
        cx: &mut Context,
        error: JsObject,
        names: &Names,
        keys: &mut List<PropertyKey>,
    ) -> JsResult<String> {
        let stack = error.get(cx, key!("stack"))?.as_string().filter(|stack| !stack.is_empty());
        let mut stack = stack.map_or_else(|| error::to_string(cx, error), Ok)?.to_string();
        let mut kept = List::new();
        for &key in keys.iter() {
            let may_repeat = !self.options.hidden && [key!("name"), key!("message"), key!("stack")].contains(&key);
            let repeats =
                may_repeat && error.get(cx, key)?.as_string().is_some_and(|text| stack.contains(&text.to_string()));
            kept.extend((!repeats).then_some(key));
        }
        for key in [key!("cause"), key!("errors")] {
            let is_due =
                if key == key!("cause") { error.has_property(cx, key)? } else { error.get(cx, key)?.is_array(cx)? };
            kept.extend((is_due && !kept.contains(&key)).then_some(key));
        }
        *keys = kept;

        // An instance of a subclass shows that class's name, if its `name` is only that of a builtin.
        let name = error.get(cx, key!("name"))?.as_string().map_or("Error".into(), |name| name.to_string());
        let starts_with_name =
            stack.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '\n']));
        let title = names.title("Error", None);
        if name.ends_with("Error") && starts_with_name && title != name {
            let heading = if title.contains(&name) { title } else { format!("{title} [{name}]") };
            stack.replace_range(..name.len(), &heading);
        }
        if !stack.contains(FRAME) {
            stack = format!("[{stack}]");
        } else if let Some(cause) = Some(error.get(cx, key!("cause"))?).filter(|&cause| error::is_error(cause)) {
            stack = without_shared_frames(&stack, &describe(cause.get(cx, key!("stack"))?).to_string());
        }
        Ok(indent_lines(stack, self.indent))
    }
}

fn function_base(cx: &mut Context, function: JsObject, names: &Names) -> JsResult<String> {
    let name = name_of(cx, function.into())?;
    let kind = match function::info_of(function.into()).map(|info| info.signature.kind) {
        Some(FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor) => {
            let parent = match function.prototype(cx) {
                Some(parent) => name_of(cx, parent.into())?,
                None => "[null prototype]".into(),
            };
            let name = if name.is_empty() { "(anonymous)" } else { &name };
            let extends = if parent.is_empty() { "" } else { " extends " };
            return Ok(format!("[class {name}{}{extends}{parent}]", names.tag_suffix()));
        }
        Some(FunctionKind::Generator) => "GeneratorFunction",
        Some(FunctionKind::Async) => "AsyncFunction",
        Some(FunctionKind::AsyncGenerator) => "AsyncGeneratorFunction",
        _ => "Function",
    };
    let name = if name.is_empty() { " (anonymous)".into() } else { format!(": {name}") };
    Ok(match &names.constructor {
        None => format!("[{kind} (null prototype){name}]"),
        Some(constructor) if constructor == kind => format!("[{kind}{name}]"),
        Some(constructor) => format!("[{kind}{name}] {constructor}"),
    } + &names.tag_suffix())
}

const FRAME: &str = "\n    at ";

/// Folds the first run of more than three frames that the stack of the error's cause has too.
fn without_shared_frames(stack: &str, cause: &str) -> String {
    let (own, other): (Vec<_>, Vec<_>) = (stack.split(FRAME).collect(), cause.split(FRAME).skip(1).collect());
    let run = (1..own.len()).find_map(|start| {
        let there = other.iter().position(|&frame| frame == own[start])?;
        let length = own[start..].iter().zip(&other[there..]).take_while(|(own, other)| own == other).count();
        (length > 3).then_some((start, length))
    });
    let Some((start, length)) = run else { return stack.to_owned() };
    let (before, after) = (own[..=start].join(FRAME), own[start + length - 1..].join(FRAME));
    format!("{before}\n    ... {} lines matching cause stack trace ...{FRAME}{after}", length - 2)
}
