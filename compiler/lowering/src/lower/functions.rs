//! Functions: their closures, their prologues and their bodies.

use foldhash::HashMap;
use ingot_abi::frame::{FunctionKind, Signature, Suspension};
use ingot_abi::operations::ErrorKind;
use ingot_ir::ops::{Constant, FunctionId, Op, Operand, Reg, RuntimeOp, StringId, Test};
use swc_atoms::Atom;
use swc_ecma_ast::{Class, MethodKind, Pat};

use super::calls::Arguments;
use super::control::Exit;
use super::patterns::Binder;
use super::{Activation, Location, Lowerer};
use crate::builder::Builder;
use crate::hidden;
use crate::scopes::{BindingId, FrameId, FunctionScopes, Receiver, ScopeId, Storage};
use crate::syntax::{self, Body, Callable, Form, Target};

/// The name that an anonymous function takes from its surroundings.
#[derive(Clone, Copy)]
pub(super) enum Name {
    None,
    /// That of a property, or of its getter or setter.
    Key(Operand, MethodKind),
}

fn prefix(kind: MethodKind) -> &'static str {
    match kind {
        MethodKind::Method => "",
        MethodKind::Getter => "get ",
        MethodKind::Setter => "set ",
    }
}

impl<'a> Lowerer<'a> {
    pub fn binding_name(&mut self, name: &Atom) -> Name {
        Name::Key(self.string(crate::display_name(name)), MethodKind::Method)
    }

    /// The name, unless it is known only at run time.
    pub fn static_name(&mut self, name: Name) -> Option<StringId> {
        match name {
            Name::None => Some(self.intern("")),
            Name::Key(Operand::Constant(Constant::String(name)), MethodKind::Method) => Some(name),
            Name::Key(Operand::Constant(Constant::String(name)), kind) => {
                let units: Vec<_> =
                    prefix(kind).encode_utf16().chain(self.program.strings[name].iter().copied()).collect();
                Some(self.program.strings.intern_units(&units))
            }
            Name::Key(Operand::Constant(Constant::Private(name)), kind) => {
                self.static_name(Name::Key(Constant::String(self.program.private_names[name]).into(), kind))
            }
            Name::Key(..) => None,
        }
    }

    pub fn closure(&mut self, callable: &Callable<'a>, name: Name, dst: Reg) -> Operand {
        let function = self.function(callable, name, None);
        self.at(callable.span);
        self.instantiate_closure(function, self.scopes.functions[&callable.node].frame, name, dst)
    }

    pub fn instantiate_closure(&mut self, function: FunctionId, frame: FrameId, name: Name, dst: Reg) -> Operand {
        self.with_temporaries(|this| {
            let captures = this.scopes.frames[frame].captures.iter();
            let captures = captures.map(|&id| this.fresh(|this, dst| this.capturable(id, dst).into())).collect();
            this.code.emit(Op::NewClosure { dst, function, captures });
        });
        if let (None, Name::Key(key, kind)) = (self.static_name(name), name) {
            let prefix = self.string(prefix(kind));
            self.code.perform(RuntimeOp::SetFunctionName, [dst.into(), key, prefix]);
        }
        dst.into()
    }

    /// Adds to the program a function with the frame `frame`, whose ops `body` writes.
    pub fn add_function(
        &mut self,
        frame: FrameId,
        signature: Signature,
        name: StringId,
        body: impl FnOnce(&mut Self),
    ) -> FunctionId {
        let builder = Builder::new(signature, self.code.offset);
        let code = std::mem::replace(&mut self.code, builder);
        let activation = std::mem::replace(&mut self.function, Activation::new(self.scopes, frame));
        let scope = self.scope;
        body(self);
        (self.function, self.scope) = (activation, scope);
        let mut function = std::mem::replace(&mut self.code, code).finish(name, self.source);
        function.captures = self.scopes.frames[frame].captures.len() as u32;
        function.runs_once = self.scopes.frames[frame].runs_once;
        self.program.functions.push(function)
    }

    /// Lowers a function that is written in the current scope. `class` is the one that it constructs.
    pub fn function(&mut self, callable: &Callable<'a>, name: Name, class: Option<&'a Class>) -> FunctionId {
        let scopes = self.scopes.functions[&callable.node];
        let forwards =
            class.is_some_and(|class| class.super_class.is_some() && syntax::written_constructor(class).is_none());
        let has_rest = callable.parameters.last().is_some_and(|parameter| parameter.is_rest());
        let signature = Signature {
            parameters: callable.parameters.len() as u32 - u32::from(has_rest),
            kind: kind_of(callable),
            strict: self.scopes.scopes[scopes.body].context.strict,
            rest: has_rest || forwards,
            arguments: self.scopes.arguments_binding(scopes.parameters).is_some(),
        };
        let name = self.static_name(name).unwrap_or_else(|| self.intern(""));
        let home = self.find(hidden::HOME).filter(|_| matches!(callable.form, Form::Method | Form::Constructor { .. }));
        let id = self.add_function(scopes.frame, signature, name, |this| {
            this.at(callable.span);
            this.prologue(callable, scopes, class, name);
            if forwards {
                let rest = Reg(signature.rest_register()).into();
                this.fresh(|this, dst| this.super_call(dst, |_| Arguments::List(rest)));
            }
            let value = match callable.body {
                Body::Expression(expr) => this.value(expr),
                Body::Statements(statements) => {
                    this.statement_list(statements);
                    Operand::UNDEFINED
                }
            };
            this.exit(Exit::Return(value));
        });
        let (span, text) = (syntax::bytes(callable.span), &self.program.sources[self.source].text);
        let span = if text.get(span.clone()).is_some() { span } else { 0..0 };
        let function = &mut self.program.functions[id];
        function.length = callable.parameters.iter().take_while(|p| !p.is_assign() && !p.is_rest()).count() as u32;
        function.span = span.start as u32..span.end as u32;
        function.home_capture =
            self.scopes.frames[scopes.frame].captures.iter().position(|&id| Some(id) == home).map(|index| index as u32);
        id
    }

    fn prologue(&mut self, callable: &Callable<'a>, scopes: FunctionScopes, class: Option<&'a Class>, name: StringId) {
        if class.is_some() {
            self.when(Test::Undefined, Reg::NEW_TARGET, |this| {
                let name = this.program.strings.lossy(name);
                let subject = if name.is_empty() { "constructors".into() } else { format!("constructor {name}") };
                this.throw(ErrorKind::Type, &format!("Class {subject} cannot be invoked without 'new'"));
            });
        }
        if let Some(scope) = scopes.name {
            let id = self.scopes.scopes[scope].bindings[0];
            self.adopt(id, Reg::CALLEE);
            self.instantiate(scope);
            self.initialize(id, Reg::CALLEE.into());
        }
        let named = |(parameter, index): (&&'a Pat, u32)| match Target::of_element(parameter).0 {
            Target::Name(name) => {
                Some((self.scopes.scopes[scopes.parameters].get(name.sym.clone())?, Reg::parameter(index)))
            }
            _ => None,
        };
        let registers: Vec<_> = callable.parameters.iter().zip(0..).filter_map(named).collect();
        registers.iter().for_each(|&(id, register)| self.adopt(id, register));
        self.enter_function_scope(scopes.parameters);
        self.function.derived_this = self.scopes.derived_this(scopes.parameters);
        self.function.inline_fields = class.filter(|class| self.class_scopes(class).fields_frame.is_none());
        if let Some(class) = class.filter(|class| class.super_class.is_none()) {
            self.instance_fields(class, Reg::THIS);
        }
        if scopes.maps_arguments {
            // Of two parameters with one name, the last counts.
            let last: HashMap<_, _> = registers.iter().copied().collect();
            let bound: Vec<_> = registers.iter().map(|&entry| (last[&entry.0] == entry.1).then_some(entry)).collect();
            for (parameter, entry) in callable.parameters.iter().zip(&bound) {
                entry.inspect(|&(_, register)| self.parameter(parameter, register));
            }
            self.create_arguments(Some(&bound));
        } else {
            self.create_arguments(None);
            for (parameter, index) in callable.parameters.iter().zip(0..) {
                self.parameter(parameter, Reg::parameter(index));
            }
        }
        if scopes.body != scopes.parameters {
            self.enter_body_scope(scopes);
        }
        if callable.is_generator {
            self.suspend(Suspension::Start, Operand::UNDEFINED);
        }
    }

    /// Keeps a binding in the register where its value arrives, if it can be.
    pub fn adopt(&mut self, id: BindingId, register: Reg) {
        let binding = &self.scopes.bindings[id];
        if binding.storage == Storage::Register && !binding.used_early {
            self.locations[id] = Some(Location::Register(register));
        }
    }

    /// Instantiates the outermost scope of a function, with its `this` and `new.target`.
    pub fn enter_function_scope(&mut self, id: ScopeId) {
        let scope = &self.scopes.scopes[id];
        let this = (scope.receiver == Some(Receiver::AsPassed)).then_some((hidden::THIS, Reg::THIS));
        let given = [(hidden::NEW_TARGET, Reg::NEW_TARGET), (hidden::CONSTRUCTOR, Reg::CALLEE)].into_iter().chain(this);
        let given: Vec<_> = given.filter_map(|(name, register)| Some((scope.get(name)?, register))).collect();
        given.iter().for_each(|&(id, register)| self.adopt(id, register));
        self.instantiate(id);
        self.scope = id;
        given.iter().for_each(|&(id, register)| self.initialize(id, register.into()));
        if let Some(id) = scope.get(hidden::THIS).filter(|_| scope.receiver == Some(Receiver::Sloppy)) {
            self.with_temporaries(|this| {
                let dst = this.register_of(id).unwrap_or_else(|| this.code.temporary());
                let value = this.code.compute(dst, RuntimeOp::SloppyThis, [Reg::THIS.into()]);
                this.initialize(id, value);
            });
        }
    }

    fn parameter(&mut self, parameter: &'a Pat, register: Reg) {
        self.element(Target::of_element(parameter), Binder::Initialize, |_, _| register.into());
    }

    /// `mapped` has, for each parameter of a sloppy function, the binding that aliases its argument.
    pub fn create_arguments(&mut self, mapped: Option<&[Option<(BindingId, Reg)>]>) {
        let Some(id) = self.scopes.arguments_binding(self.scope) else { return };
        let list = Reg(self.code.signature.arguments_register());
        let cell = |entry: &Option<(BindingId, Reg)>| match entry.and_then(|(id, _)| self.locations[id]) {
            Some(Location::Register(cell)) => cell.into(),
            _ => Operand::UNDEFINED,
        };
        let object = match mapped {
            Some(mapped) => {
                let args: Vec<_> =
                    [Reg::CALLEE.into(), list.into()].into_iter().chain(mapped.iter().map(cell)).collect();
                self.code.compute(list, RuntimeOp::NewMappedArguments, args)
            }
            None => self.code.compute(list, RuntimeOp::NewArguments, [list.into()]),
        };
        self.initialize(id, object);
    }

    /// Enters a body that has a scope of its own. Its variables start as the parameters of their names.
    fn enter_body_scope(&mut self, scopes: FunctionScopes) {
        self.instantiate(scopes.body);
        for &id in &self.scopes.scopes[scopes.body].bindings {
            let binding = &self.scopes.bindings[id];
            let parameter = self.scopes.scopes[scopes.parameters].get(binding.name.clone());
            if let Some(parameter) = parameter.filter(|&id| binding.kind.is_variable() && self.scopes.bindings[id].used)
            {
                self.with_temporaries(|this| {
                    let value = this.loaded(parameter);
                    this.store(id, value);
                });
            }
        }
        self.scope = scopes.body;
    }
}

fn kind_of(callable: &Callable) -> FunctionKind {
    match (callable.form, callable.is_async, callable.is_generator) {
        (_, true, true) => FunctionKind::AsyncGenerator,
        (_, true, false) => FunctionKind::Async,
        (_, false, true) => FunctionKind::Generator,
        (Form::Function, ..) => FunctionKind::Ordinary,
        (Form::Arrow | Form::Method, ..) => FunctionKind::Plain,
        (Form::Constructor { derived: false }, ..) => FunctionKind::BaseConstructor,
        (Form::Constructor { derived: true }, ..) => FunctionKind::DerivedConstructor,
    }
}
