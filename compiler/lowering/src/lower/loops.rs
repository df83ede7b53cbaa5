//! Loops. Each has one header, which is its only entry.

use ingot_ir::ops::{BlockId, Operand, Reg, RuntimeOp, Terminator, Test};
use swc_atoms::Atom;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::Lowerer;
use super::control::{Control, Iteration};
use super::patterns::Binder;
use crate::syntax::{Node, Target};

impl<'a> Lowerer<'a> {
    /// Lowers a body, and goes on where `continue` leads.
    fn loop_body(&mut self, body: &'a Stmt, labels: Vec<&'a Atom>) {
        let target = self.code.block();
        self.under(Control::Continuable { labels, target }, |this| this.statement(body));
        self.code.enter(target);
    }

    /// Repeats `iteration`, which is given the block after the loop.
    fn repeat(&mut self, iteration: impl FnOnce(&mut Self, BlockId)) {
        let (header, end) = (self.code.block(), self.code.block());
        self.code.enter(header);
        iteration(self, end);
        self.code.jump(header);
        self.code.enter(end);
    }

    fn go_on_if(&mut self, test: &'a Expr, end: BlockId) {
        let next = self.code.block();
        self.condition(test, next, end);
        self.code.enter(next);
    }

    pub fn while_loop(&mut self, statement: &'a WhileStmt, labels: Vec<&'a Atom>) {
        self.repeat(|this, end| {
            this.go_on_if(&statement.test, end);
            this.loop_body(&statement.body, labels);
        });
    }

    pub fn do_while_loop(&mut self, statement: &'a DoWhileStmt, labels: Vec<&'a Atom>) {
        self.repeat(|this, end| {
            this.loop_body(&statement.body, labels);
            this.go_on_if(&statement.test, end);
        });
    }

    pub fn for_loop(&mut self, statement: &'a ForStmt, labels: Vec<&'a Atom>) {
        self.in_scope_of(Node::of(statement), |this| {
            match &statement.init {
                Some(VarDeclOrExpr::VarDecl(declaration)) => this.variables(declaration),
                Some(VarDeclOrExpr::Expr(expr)) => this.effect(expr),
                None => {}
            }
            this.renew_cells();
            this.repeat(|this, end| {
                statement.test.iter().for_each(|test| this.go_on_if(test, end));
                this.loop_body(&statement.body, labels);
                this.renew_cells();
                statement.update.iter().for_each(|update| this.effect(update));
            });
        });
    }

    /// The register for the items of a loop: that of its variable, if nothing can tell.
    fn item_register(&mut self, head: &'a ForHead) -> Reg {
        let declaration = head.as_var_decl().filter(|declaration| declaration.kind != VarDeclKind::Var);
        let name = declaration.and_then(|declaration| declaration.decls.first()?.name.as_ident());
        let id = name.and_then(|name| self.scopes.scopes[self.scope].get(name.sym.clone()));
        let id = id.filter(|&id| !self.scopes.bindings[id].used_early);
        id.and_then(|id| self.register_of(id)).unwrap_or_else(|| self.code.temporary())
    }

    /// Binds an item in a fresh copy of the loop's scope, and runs the body.
    fn each(&mut self, head: &'a ForHead, item: Reg, body: &'a Stmt, labels: Vec<&'a Atom>) {
        for &id in &self.scopes.scopes[self.scope].bindings {
            self.reset(id);
        }
        let (pattern, binder) = match head {
            ForHead::Pat(pattern) => (&**pattern, Binder::Assign),
            ForHead::VarDecl(declaration) if declaration.kind == VarDeclKind::Var => {
                (&declaration.decls[0].name, Binder::Assign)
            }
            ForHead::VarDecl(declaration) => (&declaration.decls[0].name, Binder::Initialize),
            ForHead::UsingDecl(declaration) => (&declaration.decls[0].name, Binder::Initialize),
        };
        let target = self.code.block();
        self.under(Control::Continuable { labels, target }, |this| {
            this.disposing(head.as_using_decl().map(|declaration| &**declaration).into_iter(), |this, resources| {
                let value = resources.next().map_or(item.into(), |resource| this.acquire(resource, item.into()));
                this.element((Target::of_pattern(pattern), None), binder, |_, _| value);
                if pattern.is_array() {
                    // The optimizer goes straight here with the two parts of an entry.
                    let bound = this.code.block();
                    this.code.enter(bound);
                }
                this.statement(body);
            });
        });
        self.code.enter(target);
    }

    pub fn for_in_loop(&mut self, statement: &'a ForInStmt, labels: Vec<&'a Atom>) {
        self.in_scope_of(Node::of(statement), |this| {
            if let Some(declaration) =
                statement.left.as_var_decl().filter(|declaration| declaration.kind == VarDeclKind::Var)
            {
                this.variables(declaration);
            }
            let enumerator = this.fresh(|this, dst| {
                let object = this.expression(&statement.right, dst);
                this.code.compute(dst, RuntimeOp::Enumerate, [object])
            });
            let key = this.item_register(&statement.left);
            this.repeat(|this, end| {
                this.at(statement.span);
                this.code.compute(key, RuntimeOp::EnumerateNext, [enumerator]);
                this.code.jump_if(Test::Hole, key, end);
                this.each(&statement.left, key, &statement.body, labels);
            });
        });
    }

    pub fn for_of_loop(&mut self, statement: &'a ForOfStmt, labels: Vec<&'a Atom>) {
        self.in_scope_of(Node::of(statement), |this| {
            let item = this.item_register(&statement.left);
            let (iteration, next) = if statement.is_await {
                let (iterator, next) = this.open_iterator(&statement.right, true);
                (Iteration::Async { iterator }, next)
            } else {
                let iterable = this.value(&statement.right);
                this.at(statement.right.span());
                let (source, state) = this.iterate(iterable, Some(&statement.right));
                (Iteration::Sync { source, state }, Operand::UNDEFINED)
            };
            this.repeat(|this, done| {
                this.at(statement.span);
                this.advance(iteration, next, item, done);
                this.closing_on_exit(iteration, |this| this.each(&statement.left, item, &statement.body, labels));
            });
        });
    }

    /// Puts the next item in `dst`, or leaves for `done`.
    fn advance(&mut self, iteration: Iteration, next: Operand, dst: Reg, done: BlockId) {
        match iteration {
            Iteration::Sync { source, state } => {
                let body = self.code.block();
                self.code.terminate(Terminator::IterateNext { dst, source, state, body, done });
                self.code.enter(body);
            }
            Iteration::Async { iterator } => self.with_temporaries(|this| {
                let result = this.fresh(|this, dst| this.step(next, iterator, &[], true, dst));
                let is_done = this.get_named(result, "done");
                this.code.jump_if(Test::Truthy, is_done, done);
                let value = this.string("value");
                this.get(dst, result, value);
            }),
        }
    }
}
