//! `util.inspect`: the text that Node shows for a value.
//!
//! It knows builtins by their classes and their hooks, so printing an object links no optional part.

mod contents;
mod format;
mod heading;
mod layout;
mod text;

use std::fmt::Display;

use ingot_core::prelude::*;

pub use self::format::format;
pub use self::text::display_width;
use self::text::{Style, indent_lines, plural, quote};

#[derive(Clone, Copy)]
pub struct Options {
    /// Objects that are nested deeper show only their names.
    pub depth: i64,
    pub colors: bool,
    /// Whether properties that are not enumerable are shown.
    pub hidden: bool,
    /// Whether objects may describe themselves.
    pub custom: bool,
    pub max_items: usize,
    pub max_string_length: usize,
    /// The length of a line.
    pub width: usize,
    /// So many of the innermost levels may share a line.
    pub compact: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            depth: 2,
            colors: false,
            hidden: false,
            custom: true,
            max_items: 100,
            max_string_length: 10_000,
            width: 80,
            compact: 3,
        }
    }
}

impl Options {
    /// With the options that an object of the program gives.
    pub fn updated_from(mut self, cx: &mut Context, given: Value) -> JsResult<Self> {
        let Some(given) = given.as_object() else { return Ok(self) };
        for (key, flag) in [
            (key!("colors"), &mut self.colors),
            (key!("showHidden"), &mut self.hidden),
            (key!("customInspect"), &mut self.custom),
        ] {
            *flag = given.get(cx, key)?.defined().map_or(*flag, Value::to_boolean);
        }
        let mut limit = |key| -> JsResult<Option<f64>> {
            let value = given.get(cx, key)?.defined();
            value.map(|value| if value.is_null() { Ok(f64::INFINITY) } else { value.to_number(cx) }).transpose()
        };
        self.depth = limit(key!("depth"))?.map_or(self.depth, |depth| depth as i64);
        for (key, size) in [
            (key!("maxArrayLength"), &mut self.max_items),
            (key!("maxStringLength"), &mut self.max_string_length),
            (key!("breakLength"), &mut self.width),
            (key!("compact"), &mut self.compact),
        ] {
            *size = limit(key)?.map_or(*size, |size| size as usize);
        }
        Ok(self)
    }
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
        let is_long = text.len() > 16 && text.len() + self.indent + 4 > self.options.width;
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
        match object.proxy_target() {
            Some(Value::NULL) => Ok(self.paint(Style::SPECIAL, "<Revoked Proxy>")),
            Some(target) => Ok(format!(
                "{}{}{}",
                self.paint(Style::SPECIAL, "Proxy("),
                self.value(cx, target)?,
                self.paint(Style::SPECIAL, ")")
            )),
            None => match self.own_description(cx, object)? {
                Some(other) if other.is_object() => self.value(cx, other),
                Some(text) => Ok(indent_lines(text.to_string(cx)?.to_string(), self.indent)),
                None if self.ancestors.contains(&object) => Ok(self.circular(object)),
                None => self.object(cx, object),
            },
        }
    }

    /// What the object's `nodejs.util.inspect.custom` method wants shown instead of it.
    fn own_description(&mut self, cx: &mut Context, object: JsObject) -> JsResult<Option<Value>> {
        static INSPECT: NativeCode = NativeCode::new("inspect", 2, |cx, _, args| {
            let options = Options::default().updated_from(cx, args.get(1))?;
            let text = inspect(cx, args.get(0), options)?;
            Ok(JsString::new(cx, &text).into())
        });
        static STYLIZE: NativeCode = NativeCode::new("stylize", 2, |_, _, args| Ok(args.get(0)));
        if !self.options.custom {
            return Ok(None);
        }
        let key = crate::primitives::registered_symbol(cx, string!("nodejs.util.inspect.custom"));
        let method = object.get(cx, key.into())?;
        let constructor = object.peek(cx, key!("constructor")).and_then(Value::as_object);
        if !method.is_callable()
            || constructor.and_then(|class| class.peek(cx, key!("prototype"))) == Some(object.into())
        {
            return Ok(None);
        }
        let depth = Value::integer(self.options.depth - self.ancestors.len() as i64);
        let keys = [key!("depth"), key!("colors"), key!("showHidden"), key!("stylize")];
        let values =
            [depth, self.options.colors.into(), self.options.hidden.into(), STYLIZE.instantiate(cx, &[]).into()];
        let arguments =
            [depth, JsObject::from_properties(cx, &keys, &values).into(), INSPECT.instantiate(cx, &[]).into()];
        Ok(Some(method.call(cx, object.into(), &arguments)?).filter(|&result| result != object.into()))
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
        for &key in keys.iter() {
            block.entries.push(self.property(cx, object, key)?);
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

    fn property(&mut self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<String> {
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
        let value = self.content(cx, property.content)?;
        Ok(if property.is_enumerable() { format!("{name}: {value}") } else { format!("[{name}]: {value}") })
    }

    fn content(&mut self, cx: &mut Context, content: Content) -> JsResult<String> {
        let label = match content {
            Content::Data(value) => return self.nested(cx, value),
            Content::Accessor { get: Value::UNDEFINED, set: Value::UNDEFINED } => {
                return self.value(cx, Value::UNDEFINED);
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
