//! The walk that records scopes, declarations and references, and reports the early errors about them.

use swc_atoms::Atom;
use swc_common::Span;
use swc_ecma_ast::{Ident, Stmt};

use super::environment::Environment;
use super::{
    Access, BindingId, Context, FrameId, FunctionScopes, Kind, Position, Receiver, Reference, ScopeId, ScopeKind,
    Scopes,
};
use crate::modules::Interface;
use crate::syntax::{self, Node};
use crate::{Goal, SyntaxError};

/// The parameters of the function that wraps a CommonJS file.
pub const COMMONJS_PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

pub(super) struct Collector {
    pub out: Scopes,
    pub errors: Vec<SyntaxError>,
    pub scope: ScopeId,
    pub activation: Activation,
    pub expose_home_object: bool,
    /// Functions in blocks of sloppy code, each with its block.
    pub block_functions: Vec<(Node, Atom, ScopeId)>,
    /// The scopes of the `super(...)` calls of the constructor being walked.
    pub super_calls: Vec<ScopeId>,
    /// Each use of a private name, which is checked once all classes are complete.
    pub private_uses: Vec<(Atom, ScopeId, Span)>,
    pub top_frame: FrameId,
    clock: Position,
}

/// The part of the walk's state that each function starts afresh.
#[derive(Default)]
pub(super) struct Activation {
    pub in_loop: bool,
    /// Whether an enclosing expression holds operands, as it may around a static block.
    pub in_expression: bool,
    pub statement: Position,
}

/// Analyses the top level of a file, or `eval` code that sees `environment`.
pub fn collect(
    statements: &[Stmt],
    goal: Goal,
    interface: &Interface,
    environment: &Environment,
    expose_home_object: bool,
) -> Result<(Scopes, FunctionScopes), Vec<SyntaxError>> {
    let mut out = Scopes::default();
    let outside = out.add_frame(None, 0);
    let parent = environment.rebuild(&mut out, outside);
    let frame = out.add_frame(Some(outside), 1);
    let is_module = matches!(goal, Goal::Module | Goal::Prelude);
    let context = Context {
        strict: environment.context.strict || is_module || syntax::has_use_strict(statements),
        new_target: environment.context.new_target || goal == Goal::CommonJs,
        ..environment.context
    };
    let kind = match goal {
        Goal::Module => ScopeKind::Module,
        Goal::Script | Goal::Prelude => ScopeKind::Script,
        Goal::Eval if !context.strict => ScopeKind::SloppyEval,
        Goal::Eval | Goal::CommonJs => ScopeKind::Variables,
    };
    let top = out.add_scope(parent, frame, kind, context);
    out.frames[frame].runs_once = matches!(goal, Goal::Module | Goal::Script);
    out.scopes[top].receiver = match goal {
        Goal::Eval if parent.is_some() => None,
        Goal::Script | Goal::Eval => Some(Receiver::Sloppy),
        Goal::Module | Goal::Prelude | Goal::CommonJs => Some(Receiver::AsPassed),
    };
    if goal == Goal::CommonJs {
        out.scopes[top].has_arguments = true;
        for name in COMMONJS_PARAMETERS {
            out.add_initialized(top, name, Kind::Parameter);
        }
    }
    let mut collector = Collector {
        out,
        errors: vec![],
        scope: top,
        activation: Activation::default(),
        expose_home_object,
        block_functions: vec![],
        super_calls: vec![],
        private_uses: vec![],
        top_frame: frame,
        clock: 0,
    };
    for import in &interface.imports {
        let binding = collector.declare_lexical(&import.local, Kind::Import);
        collector.out.initialize(binding, 0);
    }
    collector.statement_list(statements);
    collector.leak_block_functions();
    collector.mark_exports(interface);
    collector.check_private_names();
    collector.move_declarations_out();
    let scopes = FunctionScopes { frame, name: None, parameters: top, body: top, maps_arguments: false };
    if collector.errors.is_empty() { Ok((collector.out, scopes)) } else { Err(collector.errors) }
}

impl Collector {
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.errors.push(SyntaxError::new(span, message));
    }

    pub fn tick(&mut self) -> Position {
        self.clock += 1 << 32;
        self.clock
    }

    pub fn context(&self) -> Context {
        self.out.scopes[self.scope].context
    }

    pub fn frame(&self) -> FrameId {
        self.out.scopes[self.scope].frame
    }

    /// A new scope inside the current one, in the same frame.
    pub fn child(&mut self, kind: ScopeKind) -> ScopeId {
        let id = self.out.add_scope(Some(self.scope), self.frame(), kind, self.context());
        self.out.scopes[id].repeats = self.activation.in_loop;
        id
    }

    pub fn within<T>(&mut self, scope: ScopeId, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = walk(self);
        self.scope = outer;
        result
    }

    /// Walks the scope that `node` opens.
    pub fn open(&mut self, node: Node, kind: ScopeKind, walk: impl FnOnce(&mut Self)) {
        let scope = self.child(kind);
        self.out.opened.insert(node, scope);
        self.within(scope, walk);
    }

    pub fn refer(&mut self, name: impl Into<Atom>, access: Access, site: Option<Node>) {
        let (position, statement) = (self.tick(), self.activation.statement);
        self.out.references.push(Reference { name: name.into(), scope: self.scope, access, position, statement, site });
    }

    pub fn refer_hidden(&mut self, name: impl Into<Atom>) {
        self.refer(name, Access::Read, None);
    }

    pub fn initialize(&mut self, binding: BindingId) {
        let position = self.tick();
        self.out.initialize(binding, position);
    }

    pub fn redeclared(&mut self, name: &Atom, span: Span) {
        self.error(span, format!("Identifier '{}' has already been declared", crate::display_name(name)));
    }

    pub fn declare_lexical(&mut self, name: &Ident, kind: Kind) -> BindingId {
        let scope = &self.out.scopes[self.scope];
        let existing = scope.get(name.sym.clone());
        let repeats =
            |id: BindingId| kind == Kind::LexicalFunction { repeatable: true } && self.out.bindings[id].kind == kind;
        if existing.is_some_and(|id| !repeats(id)) || scope.passing_variables.contains(&name.sym) {
            self.redeclared(&name.sym, name.span);
        }
        existing.unwrap_or_else(|| self.out.add_binding(self.scope, name.sym.clone(), kind))
    }

    /// Declares a `var`, or a function at the top of a function or script.
    pub fn declare_variable(&mut self, name: &Ident, kind: Kind) -> BindingId {
        let mut id = self.scope;
        loop {
            let scope = &mut self.out.scopes[id];
            let existing = scope.get(name.sym.clone());
            let parent = scope.parent.filter(|_| !scope.kind.takes_variables());
            if parent.is_some() {
                scope.passing_variables.insert(name.sym.clone());
            }
            if existing.is_some_and(|binding| self.out.bindings[binding].kind.is_lexical()) {
                self.redeclared(&name.sym, name.span);
            }
            match parent {
                Some(parent) => id = parent,
                None => return existing.unwrap_or_else(|| self.out.add_binding(id, name.sym.clone(), kind)),
            }
        }
    }

    fn mark_exports(&mut self, interface: &Interface) {
        for (_, local) in &interface.local_exports {
            match self.out.scopes[self.scope].get(local.sym.clone()) {
                Some(binding) => self.out.bindings[binding].exported = true,
                None => self.error(local.span, format!("Export '{}' is not defined in module", local.sym)),
            }
        }
    }

    fn check_private_names(&mut self) {
        for (name, scope, span) in std::mem::take(&mut self.private_uses) {
            if self.out.lookup(scope, &name).binding.is_none() {
                self.error(span, format!("Private field '{name}' must be declared in an enclosing class"));
            }
        }
    }

    /// Takes from the top scope of a script or of sloppy `eval` code the names that it does not own.
    fn move_declarations_out(&mut self) {
        let Scopes { scopes, bindings, outer_declarations, .. } = &mut self.out;
        let top = &mut scopes[self.scope];
        if !matches!(top.kind, ScopeKind::Script | ScopeKind::SloppyEval) {
            return;
        }
        top.bindings.retain(|&id| {
            let binding = &bindings[id];
            let stays = top.kind == ScopeKind::SloppyEval && binding.kind.is_lexical();
            if !stays {
                top.names.remove(&binding.name);
                outer_declarations.push((binding.name.clone(), binding.kind));
            }
            stays
        });
        for (name, _) in self.out.outer_declarations.clone() {
            if self.conflicts_with_caller(&name) {
                self.redeclared(&name, Span::default());
            }
            self.refer(name, Access::Write, None);
        }
    }

    /// Whether a variable that `eval` code declares would pass a lexical binding of its caller.
    pub fn conflicts_with_caller(&self, name: &Atom) -> bool {
        if self.out.scopes[self.scope].kind != ScopeKind::SloppyEval {
            return false;
        }
        for scope in self.out.chain(self.scope).skip(1).map(|id| &self.out.scopes[id]) {
            let kind = scope.get(name.clone()).map(|binding| self.out.bindings[binding].kind);
            if kind.is_some_and(|kind| kind.is_lexical() || scope.kind == ScopeKind::Parameters) {
                return true;
            }
            if matches!(scope.kind, ScopeKind::Variables | ScopeKind::Parameters) {
                break;
            }
        }
        false
    }
}
