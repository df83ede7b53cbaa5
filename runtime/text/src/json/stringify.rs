//! `JSON.stringify`.

use std::collections::HashSet;
use std::fmt::Write;

use ingot_core::prelude::*;
use ingot_core::wrapper;

use super::output::Output;
use super::{is_raw, root_key};

/// The longest unit of indentation.
const MAX_GAP: usize = 10;
/// Up to this depth, a cycle is found by walking the path.
const SHALLOW: usize = 64;
const SPACES: &[u8] = &[b' '; 64];

/// ECMA-262 `sec-json.stringify`
pub fn stringify(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (value, replacer) = (args.get(0), args.get(1));
    let selected = match replacer.as_object() {
        Some(list) if list.is_array(cx)? => Some(selected_keys(cx, list)?),
        _ => None,
    };
    let gap = gap(cx, args.get(2))?;
    let mut serializer = Serializer {
        replacer: replacer.is_callable().then_some(replacer),
        selected: selected.as_deref(),
        gap,
        is_gap_spaces: gap.iter().all(|unit| unit == u16::from(b' ')),
        deep: HashSet::default(),
        output: Output::new(),
    };
    let key = root_key(cx);
    let holder =
        if replacer.is_callable() { JsObject::from_properties(cx, &[key], &[value]).into() } else { Value::UNDEFINED };
    let Some(value) = serializer.prepare(cx, holder, key, value)? else { return Ok(Value::UNDEFINED) };
    serializer.value(cx, None, key, value)?;
    serializer.output.finish(cx).map(Value::from)
}

fn selected_keys(cx: &mut Context, list: JsObject) -> JsResult<List<PropertyKey>> {
    let mut keys = List::new();
    for index in 0..list.length_of_array_like(cx)? {
        let item = list.get(cx, PropertyKey::index(index))?;
        if matches!(wrapper::unwrap(item).variant(), Variant::String(_) | Variant::Number(_)) {
            let name = item.to_string(cx)?;
            let key = PropertyKey::from_string(cx, name);
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
    }
    Ok(keys)
}

fn gap<'a>(cx: &mut Context, space: Value) -> JsResult<Units<'a>> {
    Ok(match wrapper::unwrap(space).variant() {
        Variant::Number(_) => Units::Latin1(&SPACES[..(space.to_number(cx)? as usize).min(MAX_GAP)]),
        Variant::String(_) => {
            let units = space.to_string(cx)?.units();
            units.slice(0..units.len().min(MAX_GAP))
        }
        _ => Units::Latin1(b""),
    })
}

/// An object that is being serialized, and the way to it from the root.
struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    key: PropertyKey,
    object: JsObject,
    depth: usize,
}

impl Path<'_> {
    /// From this one to the root.
    fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |path| path.parent)
    }
}

struct Serializer<'a> {
    replacer: Option<Value>,
    selected: Option<&'a [PropertyKey]>,
    gap: Units<'a>,
    is_gap_spaces: bool,
    /// The addresses of the open containers, once there have been many. The machine stack pins them.
    deep: HashSet<usize, foldhash::fast::FixedState>,
    output: Output,
}

impl Serializer<'_> {
    /// The first half of ECMA-262 `sec-serializejsonproperty`: what to write for a property, if anything.
    #[inline(always)]
    fn prepare(&self, cx: &mut Context, holder: Value, key: PropertyKey, value: Value) -> JsResult<Option<Value>> {
        if self.replacer.is_none() && (value.is_number() || value.is_string()) {
            return Ok(Some(value));
        }
        self.convert(cx, holder, key, value)
    }

    #[inline(never)]
    fn convert(&self, cx: &mut Context, holder: Value, key: PropertyKey, mut value: Value) -> JsResult<Option<Value>> {
        if value.is_object() || value.as_bigint().is_some() {
            let to_json = value.get(cx, key!("toJSON"))?;
            if to_json.is_callable() {
                let name = key.to_value(cx);
                value = to_json.call(cx, value, &[name])?;
            }
        }
        if let Some(replacer) = self.replacer {
            let name = key.to_value(cx);
            value = replacer.call(cx, holder, &[name, value])?;
        }
        Ok(value.defined().filter(|value| !value.is_callable() && value.as_symbol().is_none()))
    }

    /// Writes a value that was prepared.
    #[inline(always)]
    fn value(&mut self, cx: &mut Context, parent: Option<&Path>, key: PropertyKey, value: Value) -> JsResult<()> {
        match value.variant() {
            Variant::String(string) => self.output.quote(string),
            Variant::Number(x) if x.is_finite() => self.output.push_number(value),
            Variant::Boolean(true) => self.output.push_bytes(b"true"),
            Variant::Boolean(false) => self.output.push_bytes(b"false"),
            Variant::BigInt(_) => return cx.type_error("Do not know how to serialize a BigInt"),
            Variant::Object(object) => {
                let depth = parent.map_or(1, |parent| parent.depth + 1);
                return self.object(cx, &Path { parent, key, object, depth });
            }
            _ => self.output.push_bytes(b"null"),
        }
        Ok(())
    }

    #[inline(never)]
    fn object(&mut self, cx: &mut Context, path: &Path) -> JsResult<()> {
        let object = Value::from(path.object);
        if path.object.is_ordinary() || JsArray::plain(object).is_some() {
            return self.container(cx, path);
        }
        let primitive = wrapper::unwrap(object);
        let primitive = match primitive.variant() {
            Variant::Object(_) if is_raw(path.object) => {
                self.output.push_units(object.get(cx, key!("rawJSON"))?.to_string(cx)?.units());
                return Ok(());
            }
            Variant::Object(_) | Variant::Symbol(_) => return self.container(cx, path),
            Variant::Number(_) => Value::number(object.to_number(cx)?),
            Variant::String(_) => object.to_string(cx)?.into(),
            _ => primitive,
        };
        self.value(cx, path.parent, path.key, primitive)
    }

    fn container(&mut self, cx: &mut Context, path: &Path) -> JsResult<()> {
        cx.check_stack()?;
        let object = path.object;
        if self.is_circular(path) {
            return throw_circular(cx, path);
        }
        let is_array = object.is_array(cx)?;
        self.output.push(if is_array { b'[' } else { b'{' });
        let start = self.output.len();
        if is_array {
            self.elements(cx, path)?;
        } else if let Some(selected) = self.selected {
            self.properties(cx, path, selected)?;
        } else if let Some(keys) = object.listed_keys(cx) {
            self.properties(cx, path, keys)?;
        } else {
            let keys = object.enumerable_keys(cx)?;
            self.properties(cx, path, &keys)?;
        }
        if path.depth > SHALLOW {
            self.deep.remove(&object.cell().address());
        }
        if !self.gap.is_empty() && self.output.len() > start {
            self.new_line(path.depth - 1);
        }
        self.output.push(if is_array { b']' } else { b'}' });
        Ok(())
    }

    #[inline]
    fn is_circular(&mut self, path: &Path) -> bool {
        if path.depth <= SHALLOW {
            return path.ancestors().skip(1).any(|ancestor| ancestor.object == path.object);
        }
        if path.depth == SHALLOW + 1 {
            self.deep = path.ancestors().skip(1).map(|ancestor| ancestor.object.cell().address()).collect();
        }
        !self.deep.insert(path.object.cell().address())
    }

    fn elements(&mut self, cx: &mut Context, path: &Path) -> JsResult<()> {
        let object = path.object;
        let array = JsArray::from_object(object);
        for index in 0..array.map_or_else(|| object.length_of_array_like(cx), |array| Ok(array.len() as u64))? {
            let key = PropertyKey::index(index);
            let value = array.and_then(|array| array.get(index as usize)).map_or_else(|| object.get(cx, key), Ok)?;
            let value = self.prepare(cx, object.into(), key, value)?.unwrap_or(Value::NULL);
            self.separate(cx, path, index == 0)?;
            self.value(cx, Some(path), key, value)?;
        }
        Ok(())
    }

    fn properties(&mut self, cx: &mut Context, path: &Path, keys: &[PropertyKey]) -> JsResult<()> {
        let mut is_first = true;
        for (index, &key) in keys.iter().enumerate() {
            let is_listed = path.object.listed_keys(cx).is_some_and(|listed| std::ptr::eq(listed, keys));
            let value = if is_listed { path.object.value_at(cx, index) } else { path.object.get(cx, key)? };
            let Some(value) = self.prepare(cx, path.object.into(), key, value)? else { continue };
            self.separate(cx, path, std::mem::take(&mut is_first))?;
            self.output.quote(key.as_name().map_or_else(|| key.to_value(cx).to_string(cx), Ok)?);
            self.output.push(b':');
            if !self.gap.is_empty() {
                self.output.push(b' ');
            }
            self.value(cx, Some(path), key, value)?;
        }
        Ok(())
    }

    /// Starts a member.
    #[inline(always)]
    fn separate(&mut self, cx: &mut Context, path: &Path, is_first: bool) -> JsResult<()> {
        JsString::check_length(cx, self.output.len())?;
        if !is_first {
            self.output.push(b',');
        }
        if !self.gap.is_empty() {
            self.new_line(path.depth);
        }
        Ok(())
    }

    #[inline(never)]
    fn new_line(&mut self, depth: usize) {
        self.output.push(b'\n');
        match SPACES.get(..depth * self.gap.len()) {
            Some(spaces) if self.is_gap_spaces => self.output.push_bytes(spaces),
            _ => (0..depth).for_each(|_| self.output.push_units(self.gap)),
        }
    }
}

#[cold]
fn throw_circular(cx: &mut Context, path: &Path) -> JsResult<()> {
    let mut constructor = |object: JsObject| {
        let constructor = object.peek(cx, key!("constructor")).and_then(Value::as_object);
        let name = constructor.and_then(|constructor| constructor.peek(cx, key!("name"))?.as_string());
        format!("object with constructor '{}'", name.filter(|name| !name.is_empty()).unwrap_or(string!("Object")))
    };
    let step = |key: PropertyKey| if key.is_index() { format!("index {key}") } else { format!("property '{key}'") };
    let mut message =
        format!("Converting circular structure to JSON\n    --> starting at {}", constructor(path.object));
    let between: Vec<_> = path.ancestors().skip(1).take_while(|link| link.object != path.object).collect();
    for (index, link) in between.iter().rev().enumerate() {
        if index < 2 || index == between.len() - 1 {
            let _ = write!(message, "\n    |     {} -> {}", step(link.key), constructor(link.object));
        } else if index == 2 {
            message += "\n    |     ...";
        }
    }
    cx.type_error(format_args!("{message}\n    --- {} closes the circle", step(path.key)))
}
