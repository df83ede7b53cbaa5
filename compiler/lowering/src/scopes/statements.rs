//! The walk over statements.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::collect::Collector;
use super::expressions::Binder;
use super::{Access, Hoisted, Kind, ScopeKind};
use crate::hidden;
use crate::syntax::{self, Callable, Form, Node, Target};

impl Collector {
    /// Walks the statements of the current scope. A `switch` does so once per case.
    pub fn statement_list(&mut self, statements: &[Stmt]) {
        for statement in statements {
            let start = self.tick();
            let scope = &mut self.out.scopes[self.scope];
            scope.statements.push(start);
            let runs_once = scope.kind.takes_variables();
            match syntax::declared_function(statement) {
                Some(declaration) => self.function_declaration(declaration),
                None => self.statement_at(statement, runs_once),
            }
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        self.statement_at(statement, false);
    }

    /// `at_top` is for a statement directly in the scope that takes its variables.
    fn statement_at(&mut self, statement: &Stmt, at_top: bool) {
        let outer = self.activation.statement;
        if !self.activation.in_expression {
            self.activation.statement = self.tick();
        }
        self.statement_by_kind(statement, at_top);
        self.activation.statement = outer;
    }

    fn statement_by_kind(&mut self, statement: &Stmt, at_top: bool) {
        match statement {
            Stmt::Empty(_) | Stmt::Debugger(_) | Stmt::Break(_) | Stmt::Continue(_) => {}
            Stmt::Block(block) => self.block(block),
            Stmt::Expr(ExprStmt { expr, .. }) => {
                self.effect(expr);
                if at_top && matches!(&**expr, Expr::Call(CallExpr { callee: Callee::Super(_), .. })) {
                    self.initialize_this();
                }
            }
            Stmt::Throw(ThrowStmt { arg, .. }) => self.expression(arg),
            Stmt::Return(ReturnStmt { arg, .. }) => arg.iter().for_each(|arg| self.expression(arg)),
            Stmt::Labeled(labeled) => self.statement(&labeled.body),
            Stmt::If(statement) => {
                self.expression(&statement.test);
                self.arm(&statement.cons);
                statement.alt.iter().for_each(|arm| self.arm(arm));
            }
            Stmt::With(with) => {
                self.expression(&with.obj);
                self.open(Node::of(with), ScopeKind::With, |this| {
                    let object = this.out.add_initialized(this.scope, hidden::OBJECT, Kind::Hidden);
                    this.out.scopes[this.scope].object = Some(object);
                    this.statement(&with.body);
                });
            }
            Stmt::Switch(switch) => self.switch(switch),
            Stmt::Try(statement) => {
                self.block(&statement.block);
                statement.handler.iter().for_each(|clause| self.catch(clause));
                statement.finalizer.iter().for_each(|block| self.block(block));
            }
            Stmt::While(WhileStmt { test, body, .. }) | Stmt::DoWhile(DoWhileStmt { test, body, .. }) => {
                self.repeated(|this| {
                    this.expression(test);
                    this.statement(body);
                });
            }
            Stmt::For(statement) => self.for_loop(statement),
            Stmt::ForIn(each) => self.for_each(Node::of(each), &each.left, &each.right, &each.body),
            Stmt::ForOf(each) => {
                if each.is_await {
                    self.awaits();
                }
                self.for_each(Node::of(each), &each.left, &each.right, &each.body);
            }
            Stmt::Decl(Decl::Var(declaration)) => self.variables(declaration, at_top),
            Stmt::Decl(Decl::Using(declaration)) => self.using(declaration),
            Stmt::Decl(Decl::Class(declaration)) => {
                let binding = self.declare_lexical(&declaration.ident, Kind::Let);
                self.class(&declaration.class, Some(&declaration.ident));
                self.initialize(binding);
            }
            Stmt::Decl(other) => self.error(other.span(), "This declaration is not allowed here"),
        }
    }

    fn block(&mut self, block: &BlockStmt) {
        self.open(Node::of(block), ScopeKind::Block, |this| this.statement_list(&block.stmts));
    }

    /// An arm of an `if`, where a function declaration stands in a block of its own.
    fn arm(&mut self, arm: &Stmt) {
        if matches!(arm, Stmt::Decl(Decl::Fn(_))) {
            self.open(Node::of(arm), ScopeKind::Block, |this| this.statement_list(std::slice::from_ref(arm)));
        } else {
            self.statement(arm);
        }
    }

    fn repeated(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.activation.in_loop, true);
        walk(self);
        self.activation.in_loop = outer;
    }

    fn switch(&mut self, switch: &SwitchStmt) {
        self.expression(&switch.discriminant);
        self.open(Node::of(switch), ScopeKind::Switch, |this| {
            for case in &switch.cases {
                case.test.iter().for_each(|test| this.expression(test));
                let first = this.out.scopes[this.scope].bindings.len();
                this.statement_list(&case.cons);
                // A later case can be entered without passing through this one.
                let end = this.tick();
                for &binding in &this.out.scopes[this.scope].bindings[first..] {
                    this.out.bindings[binding].initialized.end = end;
                }
            }
        });
    }

    fn catch(&mut self, clause: &CatchClause) {
        self.open(Node::of(clause), ScopeKind::Block, |this| {
            if let Some(parameter) = &clause.param {
                let kind = if parameter.is_ident() { Kind::Caught } else { Kind::Let };
                this.element(parameter, Binder::Lexical(kind));
            }
            this.block(&clause.body);
            let body = this.out.opened[&Node::of(&clause.body)];
            clause.param.iter().for_each(|parameter| this.forbid_shadowing(parameter, body));
        });
    }

    fn for_loop(&mut self, statement: &ForStmt) {
        self.repeated(|this| {
            this.open(Node::of(statement), ScopeKind::Block, |this| {
                match &statement.init {
                    Some(VarDeclOrExpr::VarDecl(declaration)) => this.variables(declaration, false),
                    Some(VarDeclOrExpr::Expr(expr)) => this.effect(expr),
                    None => {}
                }
                statement.test.iter().for_each(|test| this.expression(test));
                this.statement(&statement.body);
                let start = this.tick();
                statement.update.iter().for_each(|update| this.effect(update));
                let end = this.tick();
                for &binding in &this.out.scopes[this.scope].bindings {
                    this.out.bindings[binding].update = start..end;
                }
            });
        });
    }

    fn for_each(&mut self, node: Node, head: &ForHead, subject: &Expr, body: &Stmt) {
        self.repeated(|this| {
            this.open(node, ScopeKind::Block, |this| {
                this.expression(subject);
                match head {
                    ForHead::VarDecl(declaration) => this.variables(declaration, false),
                    ForHead::UsingDecl(declaration) => this.using(declaration),
                    ForHead::Pat(pattern) => this.target(Target::of_pattern(pattern), Binder::Assign),
                }
                if let ForHead::VarDecl(declaration) = head
                    && declaration.kind == VarDeclKind::Var
                    && let [VarDeclarator { name: Pat::Ident(name), .. }] = &declaration.decls[..]
                {
                    this.refer(name.sym.clone(), Access::NestedWrite, Some(Node::of(&name.id)));
                }
                this.statement(body);
            });
        });
    }

    fn variables(&mut self, declaration: &VarDecl, at_top: bool) {
        for VarDeclarator { name, init, .. } in &declaration.decls {
            init.iter().for_each(|init| self.expression(init));
            match (declaration.kind, name) {
                (VarDeclKind::Var, Pat::Ident(name)) => {
                    self.declare_variable(name, Kind::Var);
                    if init.is_some() {
                        let access = if at_top { Access::Define } else { self.whole_write() };
                        self.refer(name.sym.clone(), access, Some(Node::of(&name.id)));
                    }
                }
                (VarDeclKind::Var, _) => self.element(name, Binder::Variable),
                (VarDeclKind::Let, _) => self.element(name, Binder::Lexical(Kind::Let)),
                (VarDeclKind::Const, _) => self.element(name, Binder::Lexical(Kind::Const)),
            }
        }
    }

    fn using(&mut self, declaration: &UsingDecl) {
        if declaration.is_await {
            self.awaits();
        }
        for VarDeclarator { name, init, .. } in &declaration.decls {
            init.iter().for_each(|init| self.expression(init));
            self.element(name, Binder::Lexical(Kind::Const));
        }
    }

    fn function_declaration(&mut self, declaration: &FnDecl) {
        let FnDecl { ident: name, function, .. } = declaration;
        let scope_kind = self.out.scopes[self.scope].kind;
        let binding = if scope_kind.takes_variables() && scope_kind != ScopeKind::Module {
            let id = self.declare_variable(name, Kind::Function);
            let binding = &mut self.out.bindings[id];
            match binding.kind {
                Kind::Parameter => binding.reassigned = true,
                _ => binding.kind = Kind::Function,
            }
            id
        } else {
            let repeatable = !self.context().strict && !function.is_async && !function.is_generator;
            if repeatable {
                self.block_functions.push((Node::of(declaration), name.sym.clone(), self.scope));
            }
            self.declare_lexical(name, Kind::LexicalFunction { repeatable })
        };
        let frame = self.function(&Callable::function(function, Form::Function), None).frame;
        self.out.frames[frame].own_binding = Some(binding);
        let scope = &mut self.out.scopes[self.scope];
        scope.hoisted.push(Hoisted { name: name.sym.clone(), statement: scope.statements.len() - 1, due: 0, frame });
    }

    /// Gives each function in a block of sloppy code a variable too, where a `var` would be allowed.
    pub fn leak_block_functions(&mut self) {
        for (node, name, block) in std::mem::take(&mut self.block_functions) {
            let Some(target) = self.out.variable_scope(block) else { continue };
            let kind_in = |scope| self.out.scopes[scope].get(name.clone()).map(|id| self.out.bindings[id].kind);
            let between = self.out.chain(block).skip(1).take_while(|&scope| scope != target);
            let parameters =
                self.out.scopes[target].parent.filter(|&scope| self.out.scopes[scope].kind == ScopeKind::Parameters);
            let same_frame = parameters.filter(|&scope| self.out.scopes[scope].frame == self.out.scopes[target].frame);
            let blocked = (between.chain([target]).chain(same_frame).filter_map(kind_in))
                .any(|kind| kind.is_lexical() || kind == Kind::Parameter);
            let has_arguments =
                [target].into_iter().chain(same_frame).any(|scope| self.out.scopes[scope].has_arguments);
            if blocked
                || has_arguments && name == hidden::ARGUMENTS
                || self.within(target, |this| this.conflicts_with_caller(&name))
            {
                continue;
            }
            if self.out.scopes[target].get(name.clone()).is_none() {
                self.out.add_binding(target, name.clone(), Kind::LeakedFunction);
            }
            self.out.leaking_functions.insert(node);
            self.out.refer_at_start(block, name.clone(), Access::Read);
            self.out.refer_at_start(target, name, Access::Write);
        }
    }
}
