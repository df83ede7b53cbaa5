//! Class definitions, and the initialisation of fields.

use ingot_ir::ops::{Constant, Operand, Reg, RuntimeOp, StringId};
use swc_common::{BytePos, Span};
use swc_ecma_ast::*;

use super::functions::Name;
use super::{Lowerer, PLAIN};
use crate::builder::boolean;
use crate::hidden;
use crate::scopes::{BindingId, ClassScopes, Kind, Member, Side, Storage};
use crate::syntax::{self, Callable, Form, Node};

impl<'a> Lowerer<'a> {
    pub fn class_scopes(&self, class: &Class) -> ClassScopes {
        self.scopes.classes[&Node::of(class)]
    }

    /// `ident` is the class's own name, without which it takes `name`.
    pub fn class(&mut self, class: &'a Class, ident: Option<&'a Ident>, name: Name, dst: Reg) -> Operand {
        let scopes = self.class_scopes(class);
        let name = ident.map_or(name, |ident| self.binding_name(&ident.sym));
        let constructor = self.code.scratch(dst);
        let completion = self.function.completion.take();
        self.in_scope(scopes.name, |this| {
            let parent = class.super_class.as_deref().map_or(Operand::HOLE, |parent| this.value(parent));
            this.in_scope(scopes.body, |this| {
                this.instantiate(scopes.instance.home);
                this.instantiate(scopes.statics.home);
                this.create_private_names();
                let prototype = this.constructor(class, name, parent, constructor);
                let bind_name = |this: &mut Self, now: bool| {
                    ident
                        .filter(|_| now)
                        .inspect(|ident| this.initialize_in(scopes.name, ident.sym.clone(), constructor.into()));
                };
                bind_name(this, !scopes.binds_name_late);
                let owner = this.static_name(name).map(|name| this.program.strings.lossy(name)).unwrap_or_default();
                this.members(class, &owner, constructor.into(), prototype);
                if let Some(frame) = scopes.fields_frame {
                    let name = this.intern("<instance_members_initializer>");
                    let function = this.add_function(frame, PLAIN, name, |this| this.instance_fields(class, Reg::THIS));
                    let closure = this.fresh(|this, dst| this.instantiate_closure(function, frame, Name::None, dst));
                    this.initialize_in(scopes.body, hidden::FIELDS, closure);
                }
                bind_name(this, scopes.binds_name_late);
                this.fields(class, true, constructor);
            });
        });
        self.function.completion = completion;
        constructor.into()
    }

    /// The description of a private name. That of a brand is the name of its class, without a `#`.
    pub fn private_description(&mut self, id: BindingId) -> StringId {
        let binding = &self.scopes.bindings[id];
        if binding.name.starts_with('#') {
            return self.name(&binding.name);
        }
        let name_scope = self.scopes.scopes[binding.scope].parent;
        let name = name_scope.and_then(|scope| self.scopes.scopes[scope].bindings.first());
        self.intern(name.map_or("anonymous", |&name| crate::display_name(&self.scopes.bindings[name].name)))
    }

    fn create_private_names(&mut self) {
        for &id in &self.scopes.scopes[self.scope].bindings {
            let binding = &self.scopes.bindings[id];
            self.with_temporaries(|this| match binding.kind {
                Kind::PrivateField if binding.storage != Storage::Private => {
                    let description = Constant::String(this.private_description(id)).into();
                    let name = this.code.computed(RuntimeOp::NewPrivateName, [description]);
                    this.initialize(id, name);
                }
                Kind::PrivateMember { member: Member::SetterOnly, .. } => this.initialize(id, Operand::UNDEFINED),
                _ => {}
            });
        }
    }

    /// Creates the constructor in `dst`, and returns its prototype.
    fn constructor(&mut self, class: &'a Class, name: Name, parent: Operand, dst: Reg) -> Operand {
        let (scopes, callable) = (self.class_scopes(class), Callable::constructor(class));
        let function = self.resume_scope(scopes.instance.home, |this| this.function(&callable, name, Some(class)));
        self.at(class.span);
        self.instantiate_closure(function, self.scopes.functions[&callable.node].frame, name, dst);
        let prototype = self.code.computed(RuntimeOp::CreateClass, [dst.into(), parent]);
        self.initialize_in(scopes.instance.home, hidden::HOME, prototype);
        self.initialize_in(scopes.statics.home, hidden::HOME, dst.into());
        prototype
    }

    fn side(&self, class: &Class, is_static: bool) -> Side {
        let scopes = self.class_scopes(class);
        if is_static { scopes.statics } else { scopes.instance }
    }

    fn method(&mut self, class: &Class, function: &'a Function, span: Span, is_static: bool, name: Name) -> Operand {
        let span = if is_static { self.without_static(span) } else { span };
        let callable = Callable { span, ..Callable::function(function, Form::Method) };
        self.resume_scope(self.side(class, is_static).home, |this| {
            this.fresh(|this, dst| this.closure(&callable, name, dst))
        })
    }

    /// The part of a static method that `toString` shows.
    fn without_static(&self, span: Span) -> Span {
        let text = self.program.sources[self.source].text.get(syntax::bytes(span));
        let rest = text.and_then(|text| text.strip_prefix("static")).map(syntax::skip_trivia);
        rest.map_or(span, |rest| span.with_lo(span.hi - BytePos(rest.len() as u32)))
    }

    fn members(&mut self, class: &'a Class, owner: &str, constructor: Operand, prototype: Operand) {
        for method in class.body.iter().filter_map(ClassMember::as_private_method) {
            self.with_temporaries(|this| {
                let name = syntax::private_name(&method.key);
                let key = this.name_key(&name);
                let closure =
                    this.method(class, &method.function, method.span, method.is_static, Name::Key(key, method.kind));
                let name = if method.kind == MethodKind::Setter { hidden::setter(&name) } else { name };
                this.initialize_in(this.scope, name, closure);
            });
        }
        for (index, member) in class.body.iter().enumerate() {
            self.with_temporaries(|this| match member {
                ClassMember::Method(ClassMethod { key, function, span, is_static, kind, .. }) => {
                    let (target, key) = (if *is_static { constructor } else { prototype }, this.property_key(key));
                    let closure = this.method(class, function, *span, *is_static, Name::Key(key, *kind));
                    this.label_method(owner);
                    match kind {
                        MethodKind::Method => this.code.perform(RuntimeOp::DefineMethod, [target, key, closure]),
                        MethodKind::Getter => {
                            this.code.perform(RuntimeOp::DefineGetter, [target, key, closure, boolean(false)])
                        }
                        MethodKind::Setter => {
                            this.code.perform(RuntimeOp::DefineSetter, [target, key, closure, boolean(false)])
                        }
                    }
                }
                ClassMember::ClassProp(field) if field.key.is_computed() => {
                    let key = this.property_key(&field.key);
                    this.initialize_in(this.scope, hidden::key(index), key);
                }
                _ => {}
            });
        }
    }

    pub fn instance_fields(&mut self, class: &'a Class, object: Reg) {
        self.fields(class, false, object);
    }

    /// Brands `object`, defines the fields of one side of a class on it, and runs the static blocks.
    fn fields(&mut self, class: &'a Class, is_static: bool, object: Reg) {
        let scope = self.side(class, is_static).fields;
        let offset = self.code.offset;
        self.scopes.scopes[scope].get(hidden::THIS).inspect(|&id| self.adopt(id, object));
        self.in_scope(scope, |this| {
            this.initialize_in(scope, hidden::THIS, object.into());
            this.initialize_in(scope, hidden::NEW_TARGET, Operand::UNDEFINED);
            this.initialize_in(scope, hidden::CONSTRUCTOR, Operand::UNDEFINED);
            if let Some(brand) = this.scopes.scopes[this.class_scopes(class).body].get(hidden::brand(is_static)) {
                let brand = this.loaded(brand);
                this.define(object.into(), brand, boolean(true));
            }
            for (index, member) in class.body.iter().enumerate() {
                this.with_temporaries(|this| match member {
                    ClassMember::ClassProp(field) if field.is_static == is_static => {
                        let key = if field.key.is_computed() {
                            this.hidden(hidden::key(index))
                        } else {
                            this.property_key(&field.key)
                        };
                        this.field(object, key, key, field.value.as_deref(), field.span);
                    }
                    ClassMember::PrivateProp(field) if field.is_static == is_static => {
                        let name = syntax::private_name(&field.key);
                        let (label, key) = (this.name_key(&name), this.hidden(name));
                        this.field(object, key, label, field.value.as_deref(), field.span);
                    }
                    ClassMember::StaticBlock(block) if is_static => {
                        this.in_scope_of(Node::of(block), |this| this.statement_list(&block.body.stmts));
                    }
                    _ => {}
                });
            }
        });
        self.code.offset = offset;
    }

    fn field(&mut self, object: Reg, key: Operand, label: Operand, value: Option<&'a Expr>, span: Span) {
        let name = Name::Key(label, MethodKind::Method);
        let value = value.map_or(Operand::UNDEFINED, |value| self.fresh(|this, dst| this.named(value, name, dst)));
        self.at(span);
        self.define(object.into(), key, value);
    }
}
