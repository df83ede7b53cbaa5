//! References: names and members, evaluated once and then read, written or deleted.

use ingot_abi::operations::ErrorKind;
use ingot_ir::ops::{Constant, Key, Op, Operand, Reg, RuntimeOp, Terminator, Test};
use swc_atoms::Atom;
use swc_ecma_ast::{Expr, Ident, MemberExpr, MemberProp, PrivateName, SuperProp, SuperPropExpr};

use super::Lowerer;
use super::operators::is_primitive;
use crate::builder::{boolean, number};
use crate::hidden;
use crate::scopes::{BindingId, Kind, Member, ScopeKind};
use crate::syntax::{self, Node, Target};

#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Name(NamePlace<'a>),
    Property {
        object: Operand,
        key: Operand,
    },
    Super {
        parent: Operand,
        key: Operand,
        receiver: Operand,
    },
    /// A private method or accessor.
    PrivateMember {
        object: Operand,
        binding: BindingId,
        member: Member,
        is_static: bool,
    },
    /// Evaluating it has thrown.
    Invalid,
}

#[derive(Clone, Copy)]
pub(super) struct NamePlace<'a> {
    name: &'a Ident,
    pub binding: Option<BindingId>,
    /// Inside `with`, or where `eval` may have declared variables.
    pub dynamic: Option<Dynamic>,
}

#[derive(Clone, Copy)]
pub(super) struct Dynamic {
    /// The object that has the name, or `undefined`.
    holder: Reg,
    /// The `this` of a call through the name.
    pub receiver: Reg,
}

impl<'a> Lowerer<'a> {
    /// The operand for a key that is spelled out: a number if it is an array index.
    pub fn constant_key(&mut self, units: &[u16]) -> Operand {
        let digits = String::from_utf16(units).ok().filter(|_| units.len() <= 10);
        match digits
            .and_then(|text| text.parse::<u32>().ok().filter(|&index| index != u32::MAX && index.to_string() == text))
        {
            Some(index) => number(index),
            None => Constant::String(self.program.strings.intern_units(units)).into(),
        }
    }

    pub fn name_key(&mut self, name: &Atom) -> Operand {
        Constant::String(self.name(name)).into()
    }

    /// Evaluates a computed key, without converting it.
    pub fn computed_key(&mut self, key: &'a Expr) -> Operand {
        match self.value(key) {
            Operand::Constant(Constant::String(text)) => {
                let units = self.program.strings[text].to_vec();
                self.constant_key(&units)
            }
            key => key,
        }
    }

    pub fn get(&mut self, dst: Reg, object: Operand, key: Operand) -> Operand {
        match static_key(key) {
            Some(_) if self.is_patched_member(key) => _ = self.code.compute(dst, RuntimeOp::GetOriginal, [object, key]),
            Some(key) => self.code.emit(Op::GetProperty { dst, object, key }),
            None => _ = self.code.compute(dst, RuntimeOp::GetElement, [object, key]),
        }
        dst.into()
    }

    /// Reads a property into a new temporary.
    pub fn get_named(&mut self, object: impl Into<Operand>, name: &str) -> Operand {
        let (dst, key) = (self.code.temporary(), self.string(name));
        self.get(dst, object.into(), key)
    }

    fn set(&mut self, object: Operand, key: Operand, value: Operand) {
        let strict = self.is_strict();
        match static_key(key) {
            Some(key) => self.code.emit(Op::SetProperty { object, key, value, strict }),
            None => self.code.perform(RuntimeOp::SetElement, [object, key, value, boolean(strict)]),
        }
    }

    pub fn define(&mut self, object: Operand, key: Operand, value: Operand) {
        match static_key(key) {
            Some(key) => self.code.emit(Op::DefineProperty { object, key, value }),
            None => self.code.perform(RuntimeOp::DefineElement, [object, key, value]),
        }
    }

    /// Evaluates a target that is no pattern. `reused` is for one that is read and then written.
    pub fn place(&mut self, target: Target<'a>, reused: bool) -> Place<'a> {
        match target {
            Target::Name(name) | Target::WrappedName(name) => Place::Name(self.name_place(name)),
            Target::Member(member) => {
                let object = self.value(&member.obj);
                let place = self.member_place(object, member);
                let key = member.prop.as_computed().map(|key| &*key.expr);
                if reused && key.is_some_and(|key| !is_primitive(key)) { self.convert_key(place) } else { place }
            }
            Target::Super(member) => {
                let place = self.super_place(member);
                if reused && member.prop.is_computed() { self.convert_key(place) } else { place }
            }
            Target::Call(call) => {
                self.effect(call);
                self.throw(ErrorKind::Reference, "Invalid left-hand side in assignment");
                Place::Invalid
            }
            Target::Array(_) | Target::Object(_) | Target::Invalid => {
                self.throw(ErrorKind::Syntax, "Invalid left-hand side in assignment");
                Place::Invalid
            }
        }
    }

    /// Converts a key once, so that reading and writing do not each call its `toString`.
    fn convert_key(&mut self, place: Place<'a>) -> Place<'a> {
        match place {
            Place::Property { object, key: key @ Operand::Reg(_) } => {
                self.when(Test::Nullish, object, |this| {
                    this.code.perform(RuntimeOp::GetElement, [object, key]);
                    this.code.terminate(Terminator::Throw(Operand::UNDEFINED));
                });
                Place::Property { object, key: self.code.computed(RuntimeOp::ToKey, [key]) }
            }
            Place::Super { parent, key, receiver } => {
                Place::Super { parent, key: self.code.computed(RuntimeOp::ToKey, [key]), receiver }
            }
            _ => place,
        }
    }

    pub fn name_place(&mut self, name: &'a Ident) -> NamePlace<'a> {
        let lookup = self.scopes.lookup(self.scope, &name.sym);
        if lookup.objects.is_empty() {
            return NamePlace { name, binding: lookup.binding, dynamic: None };
        }
        let (holder, receiver) = (self.code.temporary(), self.code.hold(Operand::UNDEFINED));
        let (key, found) = (self.name_key(&name.sym), self.code.block());
        for scope in lookup.objects.iter().map(|&scope| &self.scopes.scopes[scope]) {
            self.with_temporaries(|this| {
                let object = scope.object.map_or(Operand::UNDEFINED, |id| this.loaded(id));
                let has = this.code.computed(RuntimeOp::WithHasBinding, [object, key]);
                this.when(Test::Truthy, has, |this| {
                    this.code.copy(holder, object);
                    if scope.kind == ScopeKind::With {
                        this.code.copy(receiver, object);
                    }
                    this.code.jump(found);
                });
            });
        }
        self.code.copy(holder, Operand::UNDEFINED);
        self.code.enter(found);
        NamePlace { name, binding: lookup.binding, dynamic: Some(Dynamic { holder, receiver }) }
    }

    pub fn member_place(&mut self, object: Operand, member: &'a MemberExpr) -> Place<'a> {
        let (key, span) = match &member.prop {
            MemberProp::Ident(name) => (self.name_key(&name.sym), name.span),
            MemberProp::Computed(key) => (self.computed_key(&key.expr), key.span),
            MemberProp::PrivateName(name) => {
                let binding = self.private_binding(name);
                self.at(name.span);
                if let Kind::PrivateMember { member, is_static } = self.scopes.bindings[binding].kind {
                    return Place::PrivateMember { object, binding, member, is_static };
                }
                (self.loaded(binding), name.span)
            }
        };
        self.at(span);
        Place::Property { object, key }
    }

    fn private_binding(&self, name: &PrivateName) -> BindingId {
        self.find(syntax::private_name(name)).expect("analysis has found the declaration")
    }

    /// The key that objects with this private field or method have.
    pub fn private_key(&mut self, name: &PrivateName) -> Operand {
        let binding = self.private_binding(name);
        match self.scopes.bindings[binding].kind {
            Kind::PrivateMember { is_static, .. } => self.companion(binding, hidden::brand(is_static)),
            _ => Some(self.loaded(binding)),
        }
        .expect("a class with private methods has a brand")
    }

    /// Reads another binding of the class that declares `binding`.
    fn companion(&mut self, binding: BindingId, name: Atom) -> Option<Operand> {
        self.scopes.scopes[self.scopes.bindings[binding].scope].get(name).map(|id| self.loaded(id))
    }

    fn check_brand(&mut self, object: Operand, binding: BindingId, is_static: bool) {
        self.with_temporaries(|this| {
            let dst = this.code.temporary();
            this.companion(binding, hidden::brand(is_static)).map(|brand| this.get(dst, object, brand));
        });
    }

    pub fn super_place(&mut self, member: &'a SuperPropExpr) -> Place<'a> {
        self.at(member.span);
        let receiver = self.fresh(|this, dst| this.this(Node::of(member), dst));
        let key = match &member.prop {
            SuperProp::Ident(name) => self.name_key(&name.sym),
            SuperProp::Computed(key) => self.computed_key(&key.expr),
        };
        let parent = self.fresh(|this, dst| {
            let home = this.hidden(hidden::HOME);
            this.code.compute(dst, RuntimeOp::GetParent, [home])
        });
        Place::Super { parent, key, receiver }
    }

    pub fn read_place(&mut self, place: Place<'a>, dst: Reg) -> Operand {
        match place {
            Place::Name(name) => self.read_name(name, false, dst),
            Place::Property { object, key } => self.get(dst, object, key),
            Place::Super { parent, key, receiver } => {
                self.code.compute(dst, RuntimeOp::GetSuper, [parent, key, receiver])
            }
            Place::PrivateMember { object, binding, member, is_static } => {
                self.check_brand(object, binding, is_static);
                let name = &self.scopes.bindings[binding].name;
                match member {
                    Member::Method => return self.load(binding, dst),
                    Member::Getter => self.with_temporaries(|this| {
                        let (callee, text) = (this.loaded(binding), this.name(name));
                        this.code.emit(Op::Call { dst, callee, this: object, args: vec![], text });
                    }),
                    Member::SetterOnly => {
                        self.throw(ErrorKind::Type, &format!("'{name}' was defined without a getter"))
                    }
                }
                dst.into()
            }
            Place::Invalid => Operand::UNDEFINED,
        }
    }

    /// `optional` is for `typeof`, which does not mind a missing global.
    pub fn read_name(&mut self, place: NamePlace<'a>, optional: bool, dst: Reg) -> Operand {
        self.at(place.name.span);
        let Some(Dynamic { holder, .. }) = place.dynamic else { return self.read_static(place, optional, dst) };
        let (outside, end) = (self.code.block(), self.code.block());
        self.code.jump_if(Test::Undefined, holder, outside);
        let key = self.name_key(&place.name.sym);
        self.unless_still_there(holder, place.name, |this| {
            this.code.copy(dst, Operand::UNDEFINED);
            this.code.jump(end);
        });
        self.get(dst, holder.into(), key);
        self.code.jump(end);
        self.code.enter(outside);
        let value = self.read_static(place, optional, dst);
        self.code.copy(dst, value);
        self.code.enter(end);
        dst.into()
    }

    /// Deals with a name that has vanished from its object: strict code throws, and other code runs `sloppy`.
    fn unless_still_there(&mut self, holder: Reg, name: &Ident, sloppy: impl FnOnce(&mut Self)) {
        let key = self.name_key(&name.sym);
        let has = self.with_temporaries(|this| this.code.computed(RuntimeOp::HasElement, [key, holder.into()]));
        self.unless(Test::Truthy, has, |this| match this.is_strict() {
            true => this.throw(ErrorKind::Reference, &format!("{} is not defined", name.sym)),
            false => sloppy(this),
        });
    }

    fn read_static(&mut self, place: NamePlace<'a>, optional: bool, dst: Reg) -> Operand {
        match (place.binding, place.name.sym.as_str()) {
            (Some(id), _) => self.read(id, Node::of(place.name), dst),
            (None, "undefined") => Operand::UNDEFINED,
            (None, "NaN") => number(f64::NAN),
            (None, "Infinity") => number(f64::INFINITY),
            (None, name) if self.is_patched_global(&place.name.sym) => {
                let name = self.string(name);
                self.code.compute(dst, RuntimeOp::GetOriginalGlobal, [name])
            }
            (None, _) => {
                let name = self.name(&place.name.sym);
                self.code.emit(Op::GetGlobal { dst, name, optional });
                dst.into()
            }
        }
    }

    pub fn write_place(&mut self, place: Place<'a>, value: Operand) {
        match place {
            Place::Name(NamePlace { name, binding, dynamic }) => {
                let end = dynamic.map(|Dynamic { holder, .. }| {
                    let end = self.code.block();
                    self.unless(Test::Undefined, holder, |this| {
                        this.unless_still_there(holder, name, |_| {});
                        let key = this.name_key(&name.sym);
                        this.set(holder.into(), key, value);
                        this.code.jump(end);
                    });
                    end
                });
                self.assign(binding, &name.sym, Node::of(name), value);
                end.inspect(|&end| self.code.enter(end));
            }
            Place::Property { object, key } => self.set(object, key, value),
            Place::Super { parent, key, receiver } => {
                self.code.perform(RuntimeOp::SetSuper, [parent, key, value, receiver, boolean(self.is_strict())]);
            }
            Place::PrivateMember { object, binding, member, is_static } => self.with_temporaries(|this| {
                this.check_brand(object, binding, is_static);
                let name = &this.scopes.bindings[binding].name;
                match (this.companion(binding, hidden::setter(name)), member) {
                    (Some(callee), _) => {
                        let (dst, text) = (this.code.temporary(), this.name(name));
                        this.code.emit(Op::Call { dst, callee, this: object, args: vec![value], text });
                    }
                    (None, Member::Method) => {
                        this.throw(ErrorKind::Type, &format!("Private method '{name}' is not writable"))
                    }
                    (None, _) => this.throw(ErrorKind::Type, &format!("'{name}' was defined without a setter")),
                }
            }),
            Place::Invalid => {}
        }
    }

    /// The register that writing to `place` amounts to writing.
    pub fn place_register(&self, place: Place<'a>) -> Option<Reg> {
        match place {
            Place::Name(NamePlace { name, binding: Some(id), dynamic: None }) => {
                self.assignable_register(id, Node::of(name))
            }
            _ => None,
        }
    }

    pub fn delete_place(&mut self, place: Place<'a>, dst: Reg) -> Operand {
        let strict = boolean(self.is_strict());
        match place {
            Place::Property { object, key } => self.code.compute(dst, RuntimeOp::DeleteElement, [object, key, strict]),
            Place::Name(NamePlace { name, binding, dynamic }) => {
                let (key, end) = (self.name_key(&name.sym), self.code.block());
                if let Some(Dynamic { holder, .. }) = dynamic {
                    self.unless(Test::Undefined, holder, |this| {
                        this.code.compute(dst, RuntimeOp::DeleteElement, [holder.into(), key, strict]);
                        this.code.jump(end);
                    });
                }
                match binding {
                    Some(_) => self.code.copy(dst, boolean(false)),
                    None => self.code.compute(dst, RuntimeOp::DeleteGlobal, [key]),
                };
                self.code.enter(end);
                dst.into()
            }
            Place::Super { .. } | Place::PrivateMember { .. } | Place::Invalid => {
                self.throw(ErrorKind::Reference, "Unsupported reference to 'super'");
                Operand::UNDEFINED
            }
        }
    }
}

/// The key that an operand from [`Lowerer::constant_key`] or a private name spells.
fn static_key(key: Operand) -> Option<Key> {
    match key {
        Operand::Constant(Constant::String(name)) => Some(Key::Name(name)),
        Operand::Constant(Constant::Private(name)) => Some(Key::Private(name)),
        _ => None,
    }
}
