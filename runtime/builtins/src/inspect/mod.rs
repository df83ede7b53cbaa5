//! `util.inspect`: the text that Node shows for a value.
//!
//! It knows builtins by their classes and their hooks, so printing an object links no optional part.

pub mod argument_errors;
mod contents;
mod format;
mod heading;
mod layout;
mod module;
mod options;
mod text;

use std::fmt::Display;

use ingot_core::prelude::*;

pub use self::format::format;
pub(crate) use self::module::MODULE;
pub use self::options::Options;
pub use self::text::display_width;
use self::text::{Style, indent_lines, plural, quote, separate_digits};

/// `inspect.custom`
pub fn custom_symbol(cx: &mut Context) -> JsSymbol {
    crate::primitives::registered_symbol(cx, string!("nodejs.util.inspect.custom"))
}

pub fn inspect(cx: &mut Context, value: Value, options: Options) -> JsResult<String> {
    Inspector { options, ancestors: List::new(), referenced: List::new(), indent: 0, latest_level: 0 }.value(cx, value)
}

struct Inspector {
    options: Options,
    /// The objects that are being shown, outermost first.
    ancestors: List<JsObject>,
    /// The objects that have turned out to contain themselves, in the order of their numbers.
    referenced: List<JsObject>,
    indent: usize,
    /// The level of the object that was entered last.
    latest_level: usize,
}

impl Inspector {
    fn paint(&self, style: Style, text: impl Display) -> String {
        style.paint(self.options.colors, &text)
    }

    fn value(&mut self, cx: &mut Context, value: Value) -> JsResult<String> {
        Ok(match value.variant() {
            Variant::Undefined => self.paint(Style::UNDEFINED, "undefined"),
            Variant::Null => self.paint(Style::NULL, "null"),
            Variant::Number(number) if number == 0.0 && number.is_sign_negative() => self.paint(Style::NUMBER, "-0"),
            Variant::Number(_) if self.options.separates_digits => {
                self.paint(Style::NUMBER, separate_digits(&describe(value).to_string()))
            }
            Variant::BigInt(number) if self.options.separates_digits => {
                self.paint(Style::NUMBER, separate_digits(&number.to_string()) + "n")
            }
            Variant::Number(_) | Variant::Boolean(_) => self.paint(Style::NUMBER, describe(value)),
            Variant::BigInt(number) => self.paint(Style::NUMBER, format_args!("{number}n")),
            Variant::Symbol(symbol) => self.paint(Style::STRING, symbol),
            Variant::String(text) => self.string(text.units()),
            Variant::Object(object) => self.any_object(cx, object)?,
        })
    }

    /// A value one level further in.
    fn nested(&mut self, cx: &mut Context, value: Value) -> JsResult<String> {
        self.indent += 2;
        let text = self.value(cx, value);
        self.indent -= 2;
        text
    }

    /// A long string is broken after each of its line breaks.
    fn string(&self, whole: Units) -> String {
        let text = whole.slice(0..whole.len().min(self.options.max_string_length));
        let is_long = !self.options.dense && text.len() > 16 && text.len() + self.indent + 4 > self.options.width;
        let mut pieces = Vec::new();
        let mut start = 0;
        for end in (1..text.len()).filter(|&end| is_long && text.at(end - 1) == b'\n'.into()).chain([text.len()]) {
            pieces.push(self.paint(Style::STRING, quote(text.slice(start..end))));
            start = end;
        }
        let shown = indent_lines(pieces.join(" +\n"), self.indent + 2);
        match (whole.len() - text.len()) as u64 {
            0 => shown,
            more => format!("{shown}... {more} more character{}", plural(more)),
        }
    }

    fn any_object(&mut self, cx: &mut Context, object: JsObject) -> JsResult<String> {
        cx.check_stack()?;
        let target = object.proxy_target();
        match target {
            Some(Value::NULL) => return Ok(self.paint(Style::SPECIAL, "<Revoked Proxy>")),
            Some(target) if self.options.proxies => return self.proxy(cx, object, target),
            _ => {}
        }
        // No trap runs to find out whether a proxy describes itself.
        let holder = target.and_then(Value::as_object).unwrap_or(object);
        let description =
            if holder.proxy_target().is_none() { self.own_description(cx, holder, object)? } else { None };
        match (description, target) {
            (Some(other), _) if !other.is_string() => self.value(cx, other),
            (Some(text), _) => Ok(indent_lines(text.to_string(cx)?.to_string(), self.indent)),
            (None, Some(target)) => {
                let shown = self.value(cx, target)?;
                Ok(format!("{}{shown}{}", self.paint(Style::SPECIAL, "Proxy("), self.paint(Style::SPECIAL, ")")))
            }
            (None, None) if self.ancestors.contains(&object) => Ok(self.circular(object)),
            (None, None) => self.object(cx, object),
        }
    }

    fn proxy(&mut self, cx: &mut Context, proxy: JsObject, target: Value) -> JsResult<String> {
        let level = self.ancestors.len();
        if level as i64 > self.options.depth {
            return Ok(self.paint(Style::SPECIAL, "Proxy [Array]"));
        }
        self.ancestors.push(proxy);
        self.latest_level = level;
        let entries = vec![self.nested(cx, target)?, self.nested(cx, proxy.proxy_handler())?];
        self.ancestors.pop();
        let list = Some(layout::ListLayout { numeric: false, truncated: false });
        let block = layout::Block { base: String::new(), open: "Proxy [".into(), entries, list };
        Ok(block.render(&self.options, self.indent, self.latest_level - level))
    }

    /// What the object's `nodejs.util.inspect.custom` method wants shown instead of it.
    fn own_description(&mut self, cx: &mut Context, object: JsObject, receiver: JsObject) -> JsResult<Option<Value>> {
        if !self.options.custom {
            return Ok(None);
        }
        let key = custom_symbol(cx);
        let method = object.get(cx, key.into())?;
        let constructor = object.peek(cx, key!("constructor")).and_then(Value::as_object);
        if !method.is_callable()
            || module::INSPECT.is(cx, method)
            || constructor.and_then(|class| class.peek(cx, key!("prototype"))) == Some(object.into())
        {
            return Ok(None);
        }
        let remaining = Options { depth: self.options.depth - self.ancestors.len() as i64, ..self.options };
        let options = JsObject::new(cx);
        if let Some(given) = self.options.given.as_object() {
            for &key in given.enumerable_keys(cx)?.iter() {
                let value = given.get(cx, key)?;
                options.create_data_property(cx, key, value)?;
            }
        }
        let stylize =
            if self.options.colors { &module::STYLIZE } else { &module::STYLIZE_PLAINLY }.instantiate(cx, &[]);
        options.put(cx, key!("stylize"), stylize.into(), Attributes::DEFAULT);
        remaining.write_to(cx, options);
        let arguments = [remaining.depth_value(), options.into(), module::INSPECT.value(cx)];
        Ok(Some(method.call(cx, receiver.into(), &arguments)?).filter(|&result| result != receiver.into()))
    }

    fn sort(&self, cx: &mut Context, entries: &mut [String]) -> JsResult<()> {
        let texts: List = entries.iter().map(|entry| JsString::new(cx, entry).into()).collect();
        let order = if self.options.sorted.is_callable() { self.options.sorted } else { Value::UNDEFINED };
        let array = JsArray::from_values(cx, &texts);
        Value::from(array).invoke(cx, key!("sort"), &[order])?;
        entries.iter_mut().zip(array.values()).for_each(|(entry, text)| *entry = describe(text).to_string());
        Ok(())
    }

    fn reference_number(&self, object: JsObject) -> Option<usize> {
        self.referenced.iter().position(|&other| other == object).map(|index| index + 1)
    }

    fn circular(&mut self, object: JsObject) -> String {
        let number = self.reference_number(object).unwrap_or_else(|| {
            self.referenced.push(object);
            self.referenced.len()
        });
        self.paint(Style::SPECIAL, format_args!("[Circular *{number}]"))
    }

    fn object(&mut self, cx: &mut Context, object: JsObject) -> JsResult<String> {
        let heading::Heading { mut block, label, contents, keys } = self.heading(cx, object)?;
        if keys.is_empty() && contents.is_empty() {
            let close = if block.open.ends_with('[') { "]" } else { "}" };
            return Ok(if block.base.is_empty() { block.open + close } else { block.base });
        }
        let level = self.ancestors.len();
        if level as i64 > self.options.depth {
            return Ok(self.paint(Style::SPECIAL, label));
        }
        self.ancestors.push(object);
        self.latest_level = level;
        self.list_contents(cx, object, contents, &mut block)?;
        let elements = if block.list.is_some() { block.entries.len() } else { 0 };
        for &key in keys.iter() {
            block.entries.push(self.property(cx, object, key, block.list.is_some())?);
        }
        if self.options.sorted.to_boolean() {
            self.sort(cx, &mut block.entries[elements..])?;
        }
        if let Some(list) = &mut block.list {
            list.numeric &= keys.is_empty();
        }
        self.ancestors.pop();
        if let Some(number) = self.reference_number(object) {
            let mark = self.paint(Style::SPECIAL, format_args!("<ref *{number}>"));
            block.base = if block.base.is_empty() { mark } else { format!("{mark} {}", block.base) };
        }
        Ok(block.render(&self.options, self.indent, self.latest_level - level))
    }

    fn property(&mut self, cx: &mut Context, object: JsObject, key: PropertyKey, in_list: bool) -> JsResult<String> {
        let property = match object.get_own_property(cx, key)? {
            Some(own) => own,
            None => Property::data(object.get(cx, key)?, Attributes::empty()),
        };
        let name = match key.to_value(cx).as_string().map(JsString::units) {
            None => self.paint(Style::STRING, key),
            Some(name) if key == key!("__proto__") => format!("[{}]", quote(name)),
            Some(name) if is_identifier(name) => key.to_string(),
            Some(name) => self.paint(Style::STRING, quote(name)),
        };
        let name = if property.is_enumerable() { name } else { format!("[{name}]") };
        // In the dense layout, a long value goes on a line of its own.
        let extra = usize::from(self.options.dense && !in_list);
        self.indent += extra;
        let value = self.content(cx, object, property.content);
        self.indent -= extra;
        Ok(match value? {
            value if extra > 0 && text::length(&value) > self.options.width => {
                format!("{name}:\n{:1$}{value}", "", self.indent + 3)
            }
            value => format!("{name}: {value}"),
        })
    }

    fn calls_getter(&self, has_setter: bool) -> bool {
        match self.options.getters.as_string() {
            Some(which) => which.is(if has_setter { "set" } else { "get" }),
            None => self.options.getters.to_boolean(),
        }
    }

    fn getter(&mut self, cx: &mut Context, object: JsObject, getter: Value, label: &str) -> JsResult<String> {
        let (result, open) =
            (getter.call(cx, object.into(), &[]), self.paint(Style::SPECIAL, format_args!("[{label}:")));
        let shown = match cx.settle(result) {
            Ok(value) if value.is_object() => {
                return Ok(format!(
                    "{} {}",
                    self.paint(Style::SPECIAL, format_args!("[{label}]")),
                    self.nested(cx, value)?
                ));
            }
            Ok(value) => self.nested(cx, value)?,
            Err(error) => format!("<Inspection threw ({})>", self.nested(cx, error)?),
        };
        Ok(format!("{open} {shown}{}", self.paint(Style::SPECIAL, "]")))
    }

    fn content(&mut self, cx: &mut Context, object: JsObject, content: Content) -> JsResult<String> {
        let label = match content {
            Content::Data(value) => return self.nested(cx, value),
            Content::Accessor { get: Value::UNDEFINED, set: Value::UNDEFINED } => {
                return self.value(cx, Value::UNDEFINED);
            }
            Content::Accessor { get, set } if get.is_callable() && self.calls_getter(set.is_callable()) => {
                return self.getter(cx, object, get, if set.is_callable() { "Getter/Setter" } else { "Getter" });
            }
            Content::Accessor { set: Value::UNDEFINED, .. } => "[Getter]",
            Content::Accessor { get: Value::UNDEFINED, .. } => "[Setter]",
            Content::Accessor { .. } => "[Getter/Setter]",
        };
        Ok(self.paint(Style::SPECIAL, label))
    }
}

fn is_identifier(name: Units) -> bool {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    name.as_ascii()
        .is_some_and(|name| name.bytes().all(is_word) && name.starts_with(|first: char| !first.is_ascii_digit()))
}
