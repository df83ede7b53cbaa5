//! The walk over functions.

use swc_ecma_ast::{Ident, Pat};

use super::collect::{Activation, Collector};
use super::expressions::Binder;
use super::{Context, FunctionScopes, Kind, Receiver, ScopeId, ScopeKind};
use crate::hidden;
use crate::syntax::{self, Body, Callable, Form};

impl Collector {
    /// Walks a function whose closure is created here. `own_name` is that of a function expression.
    pub fn function(&mut self, callable: &Callable, own_name: Option<&Ident>) -> FunctionScopes {
        let scopes = self.function_scopes(callable, own_name);
        self.out.functions.insert(callable.node, scopes);
        let activation = Activation { statement: self.tick(), ..Activation::default() };
        let outer = std::mem::replace(&mut self.activation, activation);
        self.within(scopes.parameters, |this| this.parameters(callable));
        self.within(scopes.body, |this| match callable.body {
            Body::Statements(statements) => this.statement_list(statements),
            Body::Expression(expr) => this.expression(expr),
        });
        if scopes.body != scopes.parameters {
            callable.parameters.iter().for_each(|parameter| self.forbid_shadowing(parameter, scopes.body));
            self.inherit_parameters(scopes);
        }
        self.activation = outer;
        scopes
    }

    fn function_scopes(&mut self, callable: &Callable, own_name: Option<&Ident>) -> FunctionScopes {
        let created = self.tick();
        let frame = self.out.add_frame(Some(self.frame()), created);
        let outer = self.context();
        let strict = outer.strict || matches!(callable.body, Body::Statements(body) if syntax::has_use_strict(body));
        let context = match callable.form {
            Form::Arrow => Context { strict, ..outer },
            form => Context {
                strict,
                new_target: true,
                super_property: form != Form::Function,
                super_call: form == Form::Constructor { derived: true },
                in_initializer: false,
            },
        };
        let name = own_name.map(|name| {
            let scope = self.out.add_scope(Some(self.scope), frame, ScopeKind::Block, context);
            self.out.add_initialized(scope, name.sym.clone(), Kind::OwnName);
            scope
        });
        let separate = callable.parameters.iter().any(|parameter| syntax::contains_expression(parameter));
        let kind = if separate { ScopeKind::Parameters } else { ScopeKind::Variables };
        let parameters = self.out.add_scope(name.or(Some(self.scope)), frame, kind, context);
        let body = match separate {
            true => self.out.add_scope(Some(parameters), frame, ScopeKind::Variables, context),
            false => parameters,
        };
        let scope = &mut self.out.scopes[parameters];
        scope.has_arguments = callable.form != Form::Arrow;
        scope.receiver = match callable.form {
            Form::Arrow => None,
            Form::Constructor { derived: true } => Some(Receiver::Derived),
            _ if strict => Some(Receiver::AsPassed),
            _ => Some(Receiver::Sloppy),
        };
        if context.super_call && callable.form != Form::Arrow {
            let this = self.out.add_binding(parameters, hidden::THIS.into(), Kind::DerivedThis);
            (self.out.bindings[this].used, self.out.bindings[this].used_early) = (true, true);
        }
        let maps_arguments = !strict && callable.form != Form::Arrow && callable.has_simple_parameters();
        FunctionScopes { frame, name, parameters, body, maps_arguments }
    }

    fn parameters(&mut self, callable: &Callable) {
        if self.expose_home_object && matches!(callable.form, Form::Method | Form::Constructor { .. }) {
            self.refer_hidden(hidden::HOME);
        }
        let may_repeat = callable.form == Form::Function && !self.context().strict && callable.has_simple_parameters();
        for parameter in &callable.parameters {
            match parameter {
                Pat::Ident(name) if may_repeat && self.out.scopes[self.scope].get(name.sym.clone()).is_some() => {}
                _ => self.element(parameter, Binder::Lexical(Kind::Parameter)),
            }
        }
    }

    /// Reports the lexical declarations of `body` that repeat a name of `parameter`.
    pub fn forbid_shadowing(&mut self, parameter: &Pat, body: ScopeId) {
        syntax::bound_names(parameter, &mut |name| {
            if self.out.scopes[body].get(name.sym.clone()).is_some_and(|id| self.out.bindings[id].kind.is_lexical()) {
                self.redeclared(&name.sym, name.span);
            }
        });
    }

    /// A variable of the body starts with the value of the parameter of the same name.
    fn inherit_parameters(&mut self, scopes: FunctionScopes) {
        for id in self.out.scopes[scopes.body].bindings.clone() {
            let (name, parameters) = (self.out.bindings[id].name.clone(), &self.out.scopes[scopes.parameters]);
            let inherits =
                parameters.get(name.clone()).is_some() || name == hidden::ARGUMENTS && parameters.has_arguments;
            if inherits && self.out.bindings[id].kind == Kind::Var {
                self.within(scopes.parameters, |this| this.refer_hidden(name));
            }
        }
    }

    /// Notes that the statements after this one find `this` initialised.
    pub fn initialize_this(&mut self) {
        if let Some(this) = self.out.lookup(self.scope, &hidden::THIS.into()).binding
            && self.out.frame_of(this) == self.frame()
            && self.out.bindings[this].initialized.is_empty()
        {
            self.initialize(this);
        }
    }
}
