//! Statements other than loops.

use ingot_ir::ops::{Operand, RuntimeOp, Terminator};
use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::control::{Control, Exit};
use super::functions::Name;
use super::patterns::Binder;
use super::using::{self, Resource};
use super::{Location, Lowerer};
use crate::hidden;
use crate::scopes::{Hoisted, ScopeKind};
use crate::syntax::{self, Callable, Form, Node, Target};

impl<'a> Lowerer<'a> {
    /// Lowers the statements of the current scope, and creates each of its functions when it is due.
    pub fn statement_list(&mut self, statements: &'a [Stmt]) {
        let scope = &self.scopes.scopes[self.scope];
        let is_hoisted_elsewhere = matches!(scope.kind, ScopeKind::Module | ScopeKind::Script | ScopeKind::SloppyEval);
        let mut hoisted = scope.hoisted.iter().filter(|_| !is_hoisted_elsewhere).peekable();
        self.disposing(using::declarations(statements), |this, resources| {
            for (index, statement) in statements.iter().enumerate() {
                while let Some(function) = hoisted.next_if(|function| function.due <= index) {
                    this.create_function(function, &statements[function.statement]);
                }
                match statement {
                    Stmt::Decl(Decl::Using(declaration)) => this.using(declaration, resources),
                    _ => this.statement(statement),
                }
            }
        });
    }

    pub fn create_function(&mut self, hoisted: &Hoisted, statement: &'a Stmt) {
        let declaration = syntax::declared_function(statement).expect("the statement declares a function");
        let (callable, name) =
            (Callable::function(&declaration.function, Form::Function), self.binding_name(&hoisted.name));
        let scope = &self.scopes.scopes[self.scope];
        let id = scope.get(hoisted.name.clone());
        if let (ScopeKind::Module, Some(id), Some(Location::Slot(slot))) =
            (scope.kind, id, id.and_then(|id| self.locations[id]))
        {
            let function = self.function(&callable, name, None);
            return self.store_early(id, slot, Some(function));
        }
        self.with_temporaries(|this| {
            let dst = id.and_then(|id| this.register_of(id)).unwrap_or_else(|| this.code.temporary());
            let closure = this.closure(&callable, name, dst);
            match id {
                Some(id) => this.initialize(id, closure),
                None => this.declare_outer_function(&hoisted.name, closure),
            }
        });
    }

    pub fn statement(&mut self, statement: &'a Stmt) {
        self.labeled_statement(statement, vec![]);
    }

    fn labeled_statement(&mut self, statement: &'a Stmt, mut labels: Vec<&'a Atom>) {
        let is_breakable = syntax::is_loop(statement) || statement.is_switch();
        if let Stmt::Labeled(labeled) = statement {
            labels.push(&labeled.label.sym);
            return self.labeled_statement(&labeled.body, labels);
        }
        if is_breakable || matches!(statement, Stmt::If(_) | Stmt::With(_) | Stmt::Try(_)) {
            self.clear_completion();
        }
        if !is_breakable && labels.is_empty() {
            return self.with_temporaries(|this| this.statement_by_kind(statement, labels));
        }
        let target = self.code.block();
        self.under(Control::Breakable { labels: labels.clone(), target, takes_plain_break: is_breakable }, |this| {
            this.with_temporaries(|this| this.statement_by_kind(statement, labels));
        });
        self.code.enter(target);
    }

    fn clear_completion(&mut self) {
        self.function.completion.map(|completion| self.code.copy(completion, Operand::UNDEFINED));
    }

    fn statement_by_kind(&mut self, statement: &'a Stmt, labels: Vec<&'a Atom>) {
        match statement {
            Stmt::Empty(_) | Stmt::Debugger(_) => {}
            Stmt::Block(block) => self.block(block),
            Stmt::Expr(ExprStmt { expr, span }) => {
                self.at(*span);
                match self.function.completion {
                    Some(completion) => _ = self.expression_into(expr, completion),
                    None => self.effect(expr),
                }
            }
            Stmt::Return(ReturnStmt { arg, span }) => {
                self.at(*span);
                let mut value = arg.as_deref().map_or(Operand::UNDEFINED, |arg| self.value(arg));
                if arg.is_some() && self.is_async_generator() {
                    value = self.awaited(value);
                }
                self.exit(Exit::Return(value));
            }
            Stmt::Break(BreakStmt { label, .. }) => self.exit(Exit::Break(label.as_ref().map(|label| &label.sym))),
            Stmt::Continue(ContinueStmt { label, .. }) => {
                self.exit(Exit::Continue(label.as_ref().map(|label| &label.sym)))
            }
            Stmt::Throw(ThrowStmt { arg, span }) => {
                let value = self.value(arg);
                self.at(*span);
                self.code.terminate(Terminator::Throw(value));
            }
            Stmt::If(statement) => self.if_statement(statement),
            Stmt::With(with) => {
                let value = self.value(&with.obj);
                let object = self.code.computed(RuntimeOp::ToObject, [value]);
                self.in_scope_of(Node::of(with), |this| {
                    this.initialize_in(this.scope, hidden::OBJECT, object);
                    this.statement(&with.body);
                });
            }
            Stmt::Switch(switch) => self.switch(switch),
            Stmt::Try(statement) => self.try_statement(statement),
            Stmt::While(statement) => self.while_loop(statement, labels),
            Stmt::DoWhile(statement) => self.do_while_loop(statement, labels),
            Stmt::For(statement) => self.for_loop(statement, labels),
            Stmt::ForIn(statement) => self.for_in_loop(statement, labels),
            Stmt::ForOf(statement) => self.for_of_loop(statement, labels),
            Stmt::Decl(Decl::Var(declaration)) => self.variables(declaration),
            Stmt::Decl(Decl::Class(ClassDecl { ident, class, .. })) => {
                let value = self.fresh(|this, dst| this.class(class, Some(ident), Name::None, dst));
                self.initialize_name(&ident.sym, value);
            }
            Stmt::Decl(Decl::Fn(declaration)) => {
                if self.scopes.leaking_functions.contains(&Node::of(declaration)) {
                    self.leak_function(&declaration.ident);
                }
            }
            Stmt::Decl(_) | Stmt::Labeled(_) => unreachable!("analysis refuses this statement here"),
        }
    }

    /// Copies a function of the current block into the variable of the same name.
    fn leak_function(&mut self, name: &Ident) {
        let value = self.hidden(name.sym.clone());
        let scope = self.scopes.variable_scope(self.scope).expect("a block is inside a function or a script");
        match self.scopes.scopes[scope].get(name.sym.clone()) {
            Some(id) => self.store(id, value),
            None => self.resume_scope(scope, |this| this.assign_outer_variable(&name.sym, value)),
        }
    }

    fn block(&mut self, block: &'a BlockStmt) {
        self.in_scope_of(Node::of(block), |this| this.statement_list(&block.stmts));
    }

    pub fn variables(&mut self, declaration: &'a VarDecl) {
        let binder = if declaration.kind == VarDeclKind::Var { Binder::Assign } else { Binder::Initialize };
        for VarDeclarator { name, init, span, .. } in &declaration.decls {
            let target = Target::of_pattern(name);
            self.at(*span);
            self.with_temporaries(|this| match init {
                Some(init) => {
                    let value = this.assign_expression(target, binder, init, None);
                    this.annotate_declared(target, value);
                }
                None if binder == Binder::Initialize => {
                    let sink = this.sink(target, binder);
                    this.pour(sink, Operand::UNDEFINED, None);
                }
                None => {}
            });
        }
    }

    pub fn using(&mut self, declaration: &'a UsingDecl, resources: &mut dyn Iterator<Item = Resource>) {
        for (VarDeclarator { name, init, span, .. }, resource) in declaration.decls.iter().zip(resources) {
            let target = Target::of_pattern(name);
            self.element((target, None), Binder::Initialize, |this, dst| {
                let dst = this.code.scratch(dst);
                let value = init.as_deref().map_or(Operand::UNDEFINED, |init| {
                    let name = this.target_name(target, init);
                    this.named(init, name, dst)
                });
                this.at(*span);
                this.acquire(resource, value)
            });
        }
    }

    fn if_statement(&mut self, statement: &'a IfStmt) {
        let (then, end) = (self.code.block(), self.code.block());
        let otherwise = if statement.alt.is_some() { self.code.block() } else { end };
        self.at(statement.span);
        self.condition(&statement.test, then, otherwise);
        self.code.enter(then);
        self.arm(&statement.cons);
        if let Some(arm) = &statement.alt {
            self.code.jump(end);
            self.code.enter(otherwise);
            self.arm(arm);
        }
        self.code.enter(end);
    }

    fn arm(&mut self, arm: &'a Stmt) {
        match arm {
            Stmt::Decl(Decl::Fn(_)) => {
                self.in_scope_of(Node::of(arm), |this| this.statement_list(std::slice::from_ref(arm)))
            }
            _ => self.statement(arm),
        }
    }

    fn try_statement(&mut self, statement: &'a TryStmt) {
        let body = |this: &mut Self| match &statement.handler {
            None => this.block(&statement.block),
            Some(clause) => this.try_catch(
                |this| this.block(&statement.block),
                |this, error| {
                    this.clear_completion();
                    this.in_scope_of(Node::of(clause), |this| {
                        if let Some(parameter) = &clause.param {
                            this.element(Target::of_element(parameter), Binder::Initialize, |_, _| error.into());
                        }
                        this.block(&clause.body);
                    });
                },
            ),
        };
        let Some(finalizer) = &statement.finalizer else { return body(self) };
        self.try_finally(body, |this, _| {
            // A finalizer's value counts only if it jumps away.
            let saved = this.function.completion.map(|completion| (completion, this.code.hold(completion)));
            this.clear_completion();
            this.block(finalizer);
            saved.map(|(completion, saved)| this.code.copy(completion, saved));
        });
    }
}
