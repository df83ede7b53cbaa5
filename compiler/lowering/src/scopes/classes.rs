//! The walk over classes, in the order in which lowering builds one: the constructor, the private
//! methods, the other members, and then the static initialisers.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::collect::{Activation, Collector};
use super::{BindingId, ClassScopes, Context, FrameId, Kind, Member, Receiver, ScopeId, ScopeKind, Side, Storage};
use crate::hidden;
use crate::syntax::{self, Callable, Form, Node};

impl Collector {
    pub fn class(&mut self, class: &Class, name: Option<&Ident>) {
        let outer = std::mem::replace(&mut self.activation.in_expression, true);
        let scope = self.child(ScopeKind::Block);
        self.out.scopes[scope].context.strict = true;
        self.within(scope, |this| {
            let binding = name.map(|name| this.declare_lexical(name, Kind::Const));
            class.super_class.iter().for_each(|parent| this.expression(parent));
            let body = this.child(ScopeKind::Block);
            this.within(body, |this| this.class_body(class, scope, binding));
        });
        self.activation.in_expression = outer;
    }

    fn class_body(&mut self, class: &Class, name_scope: ScopeId, name: Option<BindingId>) {
        self.declare_private_names(class);
        let homes = [(); 2].map(|()| self.child(ScopeKind::Block));
        let outer_calls = std::mem::take(&mut self.super_calls);
        let constructor = self.within(homes[0], |this| this.function(&Callable::constructor(class), None));
        if class.super_class.is_some() && syntax::written_constructor(class).is_none() {
            self.within(constructor.body, Self::super_call);
        }
        let calls = std::mem::replace(&mut self.super_calls, outer_calls);
        self.out.frames[constructor.frame].own_binding = name;
        let inline = calls.len() <= 1 && calls.iter().all(|&call| self.out.scopes[call].frame == constructor.frame);
        let fields_frame = (!inline).then(|| self.out.add_frame(Some(self.frame()), 0));
        let instance = self.side(homes[0], fields_frame.unwrap_or(constructor.frame));
        let statics = self.side(homes[1], self.frame());
        let created = self.tick();

        let side = |is_static| if is_static { statics } else { instance };
        for method in class.body.iter().filter_map(ClassMember::as_private_method) {
            self.private_method(method, side(method.is_static));
        }
        if self.out.scopes[self.scope].get(hidden::brand(false)).is_some() {
            self.within(instance.fields, |this| this.refer_hidden(hidden::brand(false)));
        }
        let mut binds_name_late = false;
        for (index, member) in class.body.iter().enumerate() {
            let (key, is_static) = match member {
                ClassMember::Method(method) => (&method.key, method.is_static),
                ClassMember::ClassProp(field) => (&field.key, field.is_static),
                _ => continue,
            };
            let (references, evals) = (self.out.references.len(), self.out.eval_sites.len());
            self.key(key);
            binds_name_late |= name.is_some_and(|name| {
                let name = &self.out.bindings[name].name;
                self.out.eval_sites.len() > evals || self.out.references[references..].iter().any(|r| r.name == *name)
            });
            if let ClassMember::Method(method) = member {
                let callable = Callable::function(&method.function, Form::Method);
                self.within(side(is_static).home, |this| this.function(&callable, None));
            } else if key.is_computed() {
                let binding = self.out.add_binding(self.scope, hidden::key(index), Kind::Hidden);
                self.initialize(binding);
            }
        }
        let activation = Activation { statement: self.tick(), in_expression: true, in_loop: true };
        let outer = std::mem::replace(&mut self.activation, activation);
        self.within(instance.fields, |this| this.initializers(class, false));
        self.activation = outer;
        // Declared even where the constructor has no need of it, so that it hides an outer class's.
        let fields = self.out.add_initialized(self.scope, hidden::FIELDS, Kind::Hidden);
        if let Some(frame) = fields_frame {
            self.out.frames[frame].created = self.tick();
            self.initialize(fields);
        } else {
            self.out.bindings[fields].storage = Storage::Absent;
        }
        let complete = self.tick();
        name.inspect(|&name| self.out.initialize(name, if binds_name_late { complete } else { created }));
        self.within(statics.fields, |this| this.initializers(class, true));
        let scopes =
            ClassScopes { name: name_scope, body: self.scope, instance, statics, fields_frame, binds_name_late };
        self.out.classes.insert(Node::of(class), scopes);
    }

    fn side(&mut self, home: ScopeId, frame: FrameId) -> Side {
        let binding = self.out.add_binding(home, hidden::HOME.into(), Kind::Hidden);
        self.initialize(binding);
        let context =
            Context { strict: true, new_target: true, super_property: true, super_call: false, in_initializer: true };
        let fields = self.out.add_scope(Some(home), frame, ScopeKind::Block, context);
        self.out.scopes[fields].receiver = Some(Receiver::Field);
        self.out.scopes[fields].repeats = self.activation.in_loop;
        Side { home, fields }
    }

    fn declare_private_names(&mut self, class: &Class) {
        for member in &class.body {
            match member {
                ClassMember::PrivateProp(field) => {
                    let name = syntax::private_name(&field.key);
                    if self.out.scopes[self.scope].get(name.clone()).is_some() {
                        self.redeclared(&name, field.key.span);
                    }
                    self.out.add_initialized(self.scope, name, Kind::PrivateField);
                }
                ClassMember::PrivateMethod(method) => self.declare_private_method(method),
                ClassMember::AutoAccessor(_) | ClassMember::TsIndexSignature(_) => {
                    self.error(member.span(), "Unexpected token");
                }
                _ => {}
            }
        }
    }

    fn declare_private_method(&mut self, method: &PrivateMethod) {
        let (name, is_static) = (syntax::private_name(&method.key), method.is_static);
        let kind = |member| Kind::PrivateMember { member, is_static };
        let scope = &self.out.scopes[self.scope];
        let (existing, has_setter) = (scope.get(name.clone()), scope.get(hidden::setter(&name)).is_some());
        if scope.get(hidden::brand(is_static)).is_none() {
            self.out.add_initialized(self.scope, hidden::brand(is_static), Kind::PrivateField);
        }
        match (existing.map(|id| &mut self.out.bindings[id].kind), method.kind) {
            (None, MethodKind::Method) => _ = self.out.add_binding(self.scope, name.clone(), kind(Member::Method)),
            (None, MethodKind::Getter) => _ = self.out.add_binding(self.scope, name.clone(), kind(Member::Getter)),
            (None, MethodKind::Setter) => {
                self.out.add_initialized(self.scope, name.clone(), kind(Member::SetterOnly));
            }
            (Some(old), MethodKind::Getter) if *old == kind(Member::SetterOnly) => *old = kind(Member::Getter),
            (Some(old), MethodKind::Setter) if *old == kind(Member::Getter) && !has_setter => {}
            _ => self.redeclared(&name, method.key.span),
        }
        if method.kind == MethodKind::Setter {
            self.out.add_binding(self.scope, hidden::setter(&name), Kind::Hidden);
        }
    }

    fn private_method(&mut self, method: &PrivateMethod, side: Side) {
        let callable = Callable::function(&method.function, Form::Method);
        self.within(side.home, |this| this.function(&callable, None));
        let name = syntax::private_name(&method.key);
        let name = if method.kind == MethodKind::Setter { hidden::setter(&name) } else { name };
        self.out.scopes[self.scope].get(name).inspect(|&binding| self.initialize(binding));
    }

    fn initializers(&mut self, class: &Class, is_static: bool) {
        for (index, member) in class.body.iter().enumerate() {
            match member {
                ClassMember::ClassProp(field) if field.is_static == is_static => {
                    if field.key.is_computed() {
                        self.refer_hidden(hidden::key(index));
                    }
                    field.value.iter().for_each(|value| self.expression(value));
                }
                ClassMember::PrivateProp(field) if field.is_static == is_static => {
                    self.refer_hidden(syntax::private_name(&field.key));
                    field.value.iter().for_each(|value| self.expression(value));
                }
                ClassMember::StaticBlock(block) if is_static => {
                    self.open(Node::of(block), ScopeKind::Variables, |this| this.statement_list(&block.body.stmts));
                }
                _ => {}
            }
        }
    }
}
