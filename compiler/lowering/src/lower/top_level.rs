//! The top level of each kind of unit, and the declarations that scripts and `eval` make outside themselves.

use ingot_abi::frame::{FunctionKind, Signature};
use ingot_abi::operations::GlobalDeclaration;
use ingot_ir::ops::{Operand, Reg, RuntimeOp, Terminator, Test};
use swc_atoms::Atom;
use swc_ecma_ast::Stmt;

use super::{Location, Lowerer, PLAIN};
use crate::builder::{boolean, number};
use crate::scopes::collect::COMMONJS_PARAMETERS;
use crate::scopes::{BindingId, Kind, ScopeId, ScopeKind};
use crate::syntax::{self, Callable, Form};
use crate::{Goal, Unit};

impl<'a> Lowerer<'a> {
    pub fn top_level(&mut self, unit: &'a Unit) {
        if unit.goal == Goal::Prelude {
            return self.prelude(&unit.statements);
        }
        self.link_environment(unit);
        let (scope, is_commonjs) = (unit.top.body, unit.goal == Goal::CommonJs);
        let signature = Signature {
            parameters: if is_commonjs { COMMONJS_PARAMETERS.len() as u32 } else { 0 },
            kind: if unit.has_top_level_await() { FunctionKind::Async } else { FunctionKind::Plain },
            strict: self.is_strict(),
            arguments: self.scopes.arguments_binding(scope).is_some(),
            ..PLAIN
        };
        let mut bindings = self.scopes.scopes[scope].bindings.iter().map(|&id| &self.scopes.bindings[id]);
        self.out.uses_arguments =
            signature.arguments || bindings.any(|binding| binding.kind == Kind::Parameter && binding.used);
        let name = self.intern("");
        self.out.body = self.add_function(unit.top.frame, signature, name, |this| {
            let parameters = COMMONJS_PARAMETERS.into_iter().zip(0..signature.parameters);
            let parameters: Vec<_> = parameters
                .filter_map(|(name, index)| Some((this.scopes.scopes[scope].get(name)?, Reg::parameter(index))))
                .collect();
            parameters.iter().for_each(|&(id, register)| this.adopt(id, register));
            this.enter_function_scope(scope);
            parameters.iter().for_each(|&(id, register)| this.initialize(id, register.into()));
            this.create_arguments(None);
            if matches!(unit.goal, Goal::Eval | Goal::Script) {
                let completion = this.code.variable();
                this.code.copy(completion, Operand::UNDEFINED);
                this.function.completion = Some(completion);
            }
            this.hoist(&unit.statements);
            this.statement_list(&unit.statements);
            this.code.terminate(Terminator::Return(this.function.completion.map_or(Operand::UNDEFINED, Operand::from)));
        });
        if is_commonjs {
            self.label_method("Object");
        }
    }

    fn prelude(&mut self, statements: &'a [Stmt]) {
        for declaration in statements.iter().filter_map(syntax::declared_function) {
            let name = self.binding_name(&declaration.ident.sym);
            let function = self.function(&Callable::function(&declaration.function, Form::Function), name, None);
            self.out.functions.push((declaration.ident.sym.to_string(), function));
        }
    }

    /// Finds the bindings of the caller of a direct `eval`.
    fn link_environment(&mut self, unit: &Unit) {
        let mut cells = foldhash::HashMap::default();
        for (outer, id) in unit.environment.bindings().zip(self.scopes.bindings.keys()) {
            match outer.slot {
                Some(index) => {
                    let slot = self.new_slot(&self.scopes.bindings[id].name);
                    self.locations[id] = Some(Location::Slot(slot));
                    self.out.outer_slots.insert(slot, index);
                }
                None => _ = cells.insert(id, cells.len()),
            }
        }
        self.out.captures = self.scopes.frames[unit.top.frame].captures.iter().map(|id| cells[id]).collect();
    }

    /// Makes the declarations of a module, a script or sloppy `eval` code, which come before its first statement.
    fn hoist(&mut self, statements: &'a [Stmt]) {
        let scope = &self.scopes.scopes[self.scope];
        if !matches!(scope.kind, ScopeKind::Module | ScopeKind::Script | ScopeKind::SloppyEval) {
            return;
        }
        let declarations = &self.scopes.outer_declarations;
        if self.scopes.eval_variable_scope(self.scope).is_none() {
            for (name, kind) in declarations {
                let args = [self.name_key(name), number(global_declaration(*kind) as u8)];
                self.code.perform(RuntimeOp::CheckGlobalDeclaration, args);
            }
        }
        for function in &scope.hoisted {
            self.create_function(function, &statements[function.statement]);
        }
        for (name, kind) in declarations.iter().filter(|(_, kind)| *kind != Kind::Function) {
            self.with_temporaries(|this| this.declare_outer(name, global_declaration(*kind), Operand::UNDEFINED));
        }
    }

    pub fn declare_outer_function(&mut self, name: &Atom, closure: Operand) {
        self.declare_outer(name, GlobalDeclaration::Function, closure);
    }

    /// Assigns the variable that a function in a block leaks into.
    pub fn assign_outer_variable(&mut self, name: &Atom, value: Operand) {
        self.declare_outer(name, GlobalDeclaration::BlockFunctionValue, value);
    }

    fn declare_outer(&mut self, name: &Atom, declaration: GlobalDeclaration, value: Operand) {
        let key = self.name_key(name);
        let Some(scope) = self.scopes.eval_variable_scope(self.scope) else {
            let deletable = boolean(self.goal == Goal::Eval);
            self.code.perform(RuntimeOp::DeclareGlobal, [key, number(declaration as u8), value, deletable]);
            return;
        };
        let assigns = matches!(declaration, GlobalDeclaration::Function | GlobalDeclaration::BlockFunctionValue);
        match self.scopes.scopes[scope].get(name.clone()) {
            Some(id) if assigns => self.store(id, value),
            Some(_) => {}
            None => {
                let object = self.loaded(self.variable_object(scope));
                let exists =
                    if assigns { boolean(false) } else { self.code.computed(RuntimeOp::HasElement, [key, object]) };
                self.unless(Test::Truthy, exists, |this| this.define(object, key, value));
            }
        }
    }

    fn variable_object(&self, scope: ScopeId) -> BindingId {
        self.scopes.scopes[scope].object.expect("a function with a sloppy `eval` has an object for its variables")
    }
}

fn global_declaration(kind: Kind) -> GlobalDeclaration {
    match kind {
        Kind::Function => GlobalDeclaration::Function,
        Kind::LeakedFunction => GlobalDeclaration::BlockFunction,
        Kind::Let => GlobalDeclaration::Let,
        Kind::Const => GlobalDeclaration::Const,
        _ => GlobalDeclaration::Variable,
    }
}
