//! Primitive, template, array and object literals.

use foldhash::HashSet;
use ingot_ir::ops::{Constant, Op, Operand, Reg, RuntimeOp, StringId, Test};
use swc_atoms::Wtf8Atom;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::Lowerer;
use super::functions::Name;
use crate::builder::{boolean, number};
use crate::hidden;
use crate::syntax::{self, Callable, Form, Node};

/// Past this many elements that need a register each, a literal appends the rest, to keep the frame small.
const MAX_PENDING_ELEMENTS: usize = 256;

impl<'a> Lowerer<'a> {
    fn text_constant(&mut self, text: &Wtf8Atom) -> Operand {
        Constant::String(self.program.strings.intern_units(&syntax::utf16(text))).into()
    }

    pub fn literal(&mut self, literal: &'a Lit, dst: Reg) -> Operand {
        match literal {
            Lit::Null(_) => Constant::Null.into(),
            Lit::Bool(literal) => boolean(literal.value),
            Lit::Num(literal) => number(literal.value),
            Lit::Str(literal) => self.text_constant(&literal.value),
            Lit::BigInt(literal) => self.big_integer(&literal.value, dst),
            Lit::Regex(literal) => {
                let args = [self.string(&literal.exp), self.string(&literal.flags)];
                self.at(literal.span);
                self.code.compute(dst, RuntimeOp::NewRegexp, args)
            }
            Lit::JSXText(_) => unreachable!("JSX is transformed before analysis"),
        }
    }

    pub fn big_integer(&mut self, value: &BigIntValue, dst: Reg) -> Operand {
        // A mention of the name links the methods of BigInts.
        self.string("BigInt");
        let digits = self.string(&value.to_string());
        // Evaluated code that has slots of its own cannot be used again.
        if !matches!(self.goal, crate::Goal::Module | crate::Goal::CommonJs) {
            return self.code.compute(dst, RuntimeOp::NewBigint, [digits]);
        }
        let slot = self.new_slot("bigint");
        self.code.emit(Op::LoadSlot { dst, slot });
        self.when(Test::Hole, dst, |this| {
            let value = this.code.compute(dst, RuntimeOp::NewBigint, [digits]);
            this.code.emit(Op::StoreSlot { slot, value });
        });
        dst.into()
    }

    fn cooked(&mut self, element: &TplElement) -> Operand {
        syntax::cooked(element).map_or(Operand::UNDEFINED, |text| self.text_constant(text))
    }

    pub fn template(&mut self, template: &'a Tpl, dst: Reg) -> Operand {
        if let [only] = &template.quasis[..] {
            return self.cooked(only);
        }
        let mut parts = vec![];
        for (index, element) in template.quasis.iter().enumerate() {
            if element.cooked.as_ref().is_some_and(|text| !text.is_empty()) {
                parts.push(self.cooked(element));
            }
            parts.extend(template.exprs.get(index).map(|expr| {
                self.fresh(|this, dst| {
                    let value = this.expression(expr, dst);
                    this.code.compute(dst, RuntimeOp::ToText, [value])
                })
            }));
        }
        self.at(template.span);
        self.code.compute(dst, RuntimeOp::Concat, parts)
    }

    /// The object of a tagged template, which is made the first time that the site is reached.
    pub fn template_object(&mut self, template: &Tpl) -> Operand {
        let (dst, slot) = (self.code.temporary(), self.new_slot("template"));
        self.code.emit(Op::LoadSlot { dst, slot });
        self.when(Test::Hole, dst, |this| {
            let mut strings: Vec<_> = template.quasis.iter().map(|element| this.cooked(element)).collect();
            strings.extend(
                template
                    .quasis
                    .iter()
                    .map(|element| this.string(&element.raw.replace("\r\n", "\n").replace('\r', "\n"))),
            );
            let value = this.code.compute(dst, RuntimeOp::TemplateObject, strings);
            this.code.emit(Op::StoreSlot { slot, value });
        });
        dst.into()
    }

    pub fn array(&mut self, array: &'a ArrayLit, dst: Reg) -> Operand {
        self.at(array.span);
        self.list(array.elems.iter().map(Option::as_ref), dst)
    }

    /// An array of elements, each of which may be a hole or a spread.
    pub fn list(&mut self, elements: impl Iterator<Item = Option<&'a ExprOrSpread>>, dst: Reg) -> Operand {
        let (mut rest, offset, mark) = (elements.peekable(), self.code.offset, self.code.mark());
        let (mut elements, mut pending) = (vec![], 0);
        while pending < MAX_PENDING_ELEMENTS
            && let Some(element) = rest.next_if(|element| element.is_none_or(|element| element.spread.is_none()))
        {
            let value = element.map_or(Operand::HOLE, |element| self.value(&element.expr));
            pending += usize::from(mark.frees(value));
            elements.push(value);
        }
        self.code.release(mark);
        let dst = if rest.peek().is_some() { self.code.scratch(dst) } else { dst };
        self.code.offset = offset;
        self.code.emit(Op::NewArray { dst, elements, kind: None });
        for element in rest {
            self.with_temporaries(|this| {
                let value = element.map_or(Operand::HOLE, |element| this.value(&element.expr));
                match element.filter(|element| element.spread.is_some()) {
                    Some(spread) => {
                        let (value, text) = (this.original_iterable(value), this.text_operand(&spread.expr));
                        this.code.perform(RuntimeOp::AppendSpread, [dst.into(), value, text]);
                    }
                    None => this.code.perform(RuntimeOp::Append, [dst.into(), value]),
                }
            });
        }
        dst.into()
    }

    fn spelled_key(&mut self, key: &PropName) -> Option<Operand> {
        let text = match key {
            PropName::Ident(name) => return Some(self.name_key(&name.sym)),
            PropName::Str(text) => syntax::utf16(&text.value),
            PropName::Num(literal) => ryu_js::Buffer::new().format(literal.value).encode_utf16().collect(),
            PropName::BigInt(literal) => literal.value.to_string().encode_utf16().collect(),
            PropName::Computed(_) => return None,
        };
        Some(self.constant_key(&text))
    }

    /// Evaluates and converts the key of a literal, a class or a pattern.
    pub fn property_key(&mut self, key: &'a PropName) -> Operand {
        let PropName::Computed(key) = key else { return self.spelled_key(key).expect("the key is not computed") };
        self.fresh(|this, dst| match this.computed_key(&key.expr) {
            key @ Operand::Constant(Constant::String(_) | Constant::Number(_)) => key,
            key => this.code.compute(dst, RuntimeOp::ToKey, [key]),
        })
    }

    /// The names of a literal that is nothing but distinct names with values.
    fn plain_names(&mut self, object: &'a ObjectLit) -> Option<Vec<StringId>> {
        let home =
            self.scopes.opened.get(&Node::of(object)).and_then(|&scope| self.scopes.scopes[scope].get(hidden::HOME));
        if home.is_some_and(|home| self.scopes.bindings[home].used) || object.props.len() > MAX_PENDING_ELEMENTS {
            return None;
        }
        let mut seen = HashSet::default();
        let names = object.props.iter().map(|property| {
            let key = match &**property.as_prop()? {
                Prop::Shorthand(name) => self.name_key(&name.sym),
                Prop::KeyValue(pair) if !syntax::key_is(&pair.key, "__proto__") => self.spelled_key(&pair.key)?,
                Prop::Method(method) => self.spelled_key(&method.key)?,
                _ => return None,
            };
            let Operand::Constant(Constant::String(name)) = key else { return None };
            seen.insert(name).then_some(name)
        });
        names.collect()
    }

    pub fn object(&mut self, object: &'a ObjectLit, dst: Reg) -> Operand {
        if let Some(names) = self.plain_names(object) {
            let properties = names.into_iter().zip(object.props.iter().filter_map(PropOrSpread::as_prop));
            let properties = properties
                .map(|(name, property)| (name, self.property_value(object, property, Constant::String(name).into())))
                .collect();
            self.at(object.span);
            self.code.emit(Op::NewObject { dst, properties, shape: None });
            return dst.into();
        }
        let dst = self.code.scratch(dst);
        self.at(object.span);
        self.code.emit(Op::OpenObject { dst, shape: None });
        if let Some(&scope) = self.scopes.opened.get(&Node::of(object)) {
            self.instantiate(scope);
            self.initialize_in(scope, hidden::HOME, dst.into());
        }
        for property in &object.props {
            self.with_temporaries(|this| match property {
                PropOrSpread::Prop(property) => this.add_property(object, dst.into(), property),
                PropOrSpread::Spread(spread) => {
                    let source = this.value(&spread.expr);
                    this.code.perform(RuntimeOp::CopyProperties, [dst.into(), source]);
                }
            });
        }
        self.code.emit(Op::FinishObject { object: dst, shape: None });
        dst.into()
    }

    fn add_property(&mut self, literal: &'a ObjectLit, object: Operand, property: &'a Prop) {
        let key = match property {
            Prop::Shorthand(name) => self.name_key(&name.sym),
            Prop::KeyValue(pair) if syntax::key_is(&pair.key, "__proto__") => {
                let parent = self.value(&pair.value);
                return self.code.perform(RuntimeOp::SetLiteralParent, [object, parent]);
            }
            Prop::KeyValue(KeyValueProp { key, .. })
            | Prop::Method(MethodProp { key, .. })
            | Prop::Getter(GetterProp { key, .. })
            | Prop::Setter(SetterProp { key, .. }) => self.property_key(key),
            Prop::Assign(_) => unreachable!("analysis refuses this property"),
        };
        let value = self.property_value(literal, property, key);
        match property {
            Prop::Getter(_) => self.code.perform(RuntimeOp::DefineGetter, [object, key, value, boolean(true)]),
            Prop::Setter(_) => self.code.perform(RuntimeOp::DefineSetter, [object, key, value, boolean(true)]),
            _ => self.define(object, key, value),
        }
    }

    fn property_value(&mut self, literal: &'a ObjectLit, property: &'a Prop, key: Operand) -> Operand {
        let value = self.fresh(|this, dst| match (property, syntax::literal_method(property)) {
            (Prop::Shorthand(name), _) => this.defined(&name.clone().into()).unwrap_or_else(|| {
                let place = this.name_place(name);
                this.read_name(place, false, dst)
            }),
            (Prop::KeyValue(pair), _) => this.named(&pair.value, Name::Key(key, MethodKind::Method), dst),
            (_, Some((_, function, kind))) => {
                let span = property.span().with_lo(function.span.lo.min(property.span().lo));
                let callable = Callable { span, ..Callable::function(function, Form::Method) };
                let home = this.scopes.opened[&Node::of(literal)];
                this.resume_scope(home, |this| this.closure(&callable, Name::Key(key, kind), dst))
            }
            _ => unreachable!("analysis refuses this property"),
        });
        if property.is_method() || property.as_key_value().is_some_and(|pair| super::labels::is_function(&pair.value)) {
            self.label_method("Object");
        }
        value
    }
}
