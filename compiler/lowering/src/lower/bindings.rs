//! Entering scopes, and reading and writing bindings wherever they live.

use ingot_abi::operations::ErrorKind;
use ingot_ir::ops::{Constant, Op, Operand, Reg, RuntimeOp, Slot, SlotId};
use swc_atoms::Atom;

use super::{Location, Lowerer};
use crate::builder::boolean;
use crate::hidden;
use crate::scopes::{BindingId, Kind, ScopeId, ScopeKind, Storage};
use crate::syntax::Node;

impl Lowerer<'_> {
    /// Runs `lower` in a new instance of `scope`.
    pub fn in_scope<T>(&mut self, scope: ScopeId, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.with_temporaries(|this| {
            this.instantiate(scope);
            this.resume_scope(scope, lower)
        })
    }

    /// Runs `lower` in the scope that `node` opens.
    pub fn in_scope_of<T>(&mut self, node: Node, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.in_scope(self.scopes.opened[&node], lower)
    }

    /// Runs `lower` in a scope that has been instantiated.
    pub fn resume_scope<T>(&mut self, scope: ScopeId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = lower(self);
        self.scope = outer;
        result
    }

    /// Gives each binding of `scope` a place, unless it has one, and the value that it starts with.
    pub fn instantiate(&mut self, scope: ScopeId) {
        let scope = &self.scopes.scopes[scope];
        for &id in &scope.bindings {
            if self.locations[id].is_none() {
                self.locations[id] = self.allocate(id);
            }
        }
        for &id in &scope.bindings {
            self.reset(id);
        }
        if let Some(object) = scope.object.filter(|_| scope.kind != ScopeKind::With) {
            self.with_temporaries(|this| {
                let dst = this.code.temporary();
                this.code.emit(Op::OpenObject { dst, shape: None });
                this.code.perform(RuntimeOp::SetLiteralParent, [dst.into(), Constant::Null.into()]);
                this.code.emit(Op::FinishObject { object: dst, shape: None });
                this.initialize(object, dst.into());
            });
        }
    }

    fn allocate(&mut self, id: BindingId) -> Option<Location> {
        let binding = &self.scopes.bindings[id];
        Some(match binding.storage {
            Storage::Absent => return None,
            Storage::Register if binding.kind == Kind::Hidden && !binding.used => return None,
            Storage::Register | Storage::Cell => Location::Register(self.code.variable()),
            Storage::Private => {
                let description = self.private_description(id);
                Location::Private(self.program.private_names.push(description))
            }
            Storage::Slot if binding.kind == Kind::Import => {
                let slot = self.linkage.imports[&binding.name].slot;
                self.program.slots[slot].exposed |= binding.exposed;
                Location::Slot(slot)
            }
            Storage::Slot => {
                let exported = self.linkage.exports.get(&binding.name).filter(|_| binding.exported);
                let slot = exported.copied().unwrap_or_else(|| self.new_slot(crate::display_name(&binding.name)));
                self.program.slots[slot].constant = !binding.reassigned;
                self.program.slots[slot].exposed |= binding.exposed;
                Location::Slot(slot)
            }
        })
    }

    pub fn new_slot(&mut self, name: &str) -> SlotId {
        let name = self.intern(name);
        self.program.slots.push(Slot { name, constant: false, exposed: false })
    }

    /// Puts a binding in the state that it has when its scope is entered.
    pub fn reset(&mut self, id: BindingId) {
        let binding = &self.scopes.bindings[id];
        let is_variable = binding.kind.is_variable();
        let value = if is_variable { Operand::UNDEFINED } else { Operand::HOLE };
        match (self.locations[id], binding.storage) {
            (Some(Location::Register(dst)), Storage::Cell) if binding.used_early || is_variable => {
                self.code.emit(Op::NewBinding { dst, value });
            }
            _ if !binding.used_early => {}
            (Some(Location::Register(dst)), _) if is_variable || binding.kind.has_dead_zone() => {
                self.code.copy(dst, value);
            }
            (Some(Location::Slot(slot)), _) if is_variable => self.store_early(id, slot, None),
            _ => {}
        }
    }

    /// Stores a closure without captures or `undefined`: at once, or for a module before any module runs.
    pub fn store_early(&mut self, id: BindingId, slot: SlotId, function: Option<ingot_ir::ops::FunctionId>) {
        if self.scopes.scopes[self.scopes.bindings[id].scope].kind == ScopeKind::Module {
            self.count_store(slot);
            self.out.hoisted.push((slot, function));
        } else {
            self.store(id, Operand::UNDEFINED);
        }
    }

    fn count_store(&mut self, slot: SlotId) {
        self.program.slots[slot].constant &= !self.stored.contains(slot);
        self.stored.insert(slot);
    }

    pub fn find(&self, name: impl Into<Atom>) -> Option<BindingId> {
        self.scopes.lookup(self.scope, &name.into()).binding
    }

    /// The register of a binding that is held directly in this frame.
    pub fn register_of(&self, id: BindingId) -> Option<Reg> {
        let is_here = self.scopes.frame_of(id) == self.function.frame;
        match self.locations[id] {
            Some(Location::Register(register)) if is_here && self.scopes.bindings[id].storage == Storage::Register => {
                Some(register)
            }
            _ => None,
        }
    }

    /// What a closure captures of a binding: its value or its cell.
    pub fn capturable(&mut self, id: BindingId, dst: Reg) -> Reg {
        if self.scopes.is_callee(self.function.frame, id) {
            return Reg::CALLEE;
        }
        match (self.function.captures.get(&id), self.locations[id]) {
            (Some(&index), _) => self.code.emit(Op::LoadCapture { dst, index }),
            (None, Some(Location::Register(register))) => return register,
            _ => unreachable!("`{}` is neither in the frame nor captured", self.scopes.bindings[id].name),
        }
        dst
    }

    /// Reads a binding, which may be the hole.
    pub fn load(&mut self, id: BindingId, dst: Reg) -> Operand {
        match self.locations[id] {
            Some(Location::Private(name)) => return Constant::Private(name).into(),
            Some(Location::Slot(slot)) => self.code.emit(Op::LoadSlot { dst, slot }),
            _ if self.scopes.bindings[id].storage == Storage::Cell
                && !self.scopes.is_within_callee(self.function.frame, id) =>
            {
                let cell = self.code.scratch(dst);
                let binding = self.capturable(id, cell);
                self.code.emit(Op::LoadBinding { dst, binding });
            }
            _ => return self.capturable(id, dst).into(),
        }
        dst.into()
    }

    /// Reads a binding, into a new temporary if it needs one.
    pub fn loaded(&mut self, id: BindingId) -> Operand {
        self.fresh(|this, dst| this.load(id, dst))
    }

    /// Reads a binding that the source does not declare. It is `undefined` where there is none.
    pub fn hidden(&mut self, name: impl Into<Atom>) -> Operand {
        self.find(name).map_or(Operand::UNDEFINED, |id| self.loaded(id))
    }

    fn needs_check(&self, id: BindingId, site: Node) -> bool {
        let binding = &self.scopes.bindings[id];
        match binding.kind {
            Kind::Import => self.linkage.imports.get(&binding.name).is_none_or(|import| import.may_be_uninitialized),
            _ => self.scopes.checked.contains(&site),
        }
    }

    pub fn check_initialized(&mut self, value: Operand, name: &str) {
        let name = self.intern(crate::display_name(name));
        self.code.emit(Op::CheckInitialized { value, name });
    }

    /// Reads a binding for the use at `site`.
    pub fn read(&mut self, id: BindingId, site: Node, dst: Reg) -> Operand {
        let value = if self.needs_check(id, site) {
            let scratch = self.code.scratch(dst);
            let value = self.load(id, scratch);
            self.check_initialized(value, &self.scopes.bindings[id].name);
            value
        } else {
            self.load(id, dst)
        };
        if self.scopes.volatile.contains(&site) { self.code.copy(dst, value) } else { value }
    }

    /// Writes a binding without any check.
    pub fn store(&mut self, id: BindingId, value: Operand) {
        match (self.locations[id], self.scopes.bindings[id].storage) {
            (Some(Location::Slot(slot)), _) => {
                self.count_store(slot);
                self.code.emit(Op::StoreSlot { slot, value });
            }
            (_, Storage::Cell) => self.with_temporaries(|this| {
                let cell = this.code.temporary();
                let binding = this.capturable(id, cell);
                this.code.emit(Op::StoreBinding { binding, value });
            }),
            _ => _ = self.register_of(id).map(|register| self.code.copy(register, value)),
        }
    }

    /// Gives a binding its first value.
    pub fn initialize(&mut self, id: BindingId, value: Operand) {
        let binding = &self.scopes.bindings[id];
        match self.locations[id] {
            Some(Location::Register(dst))
                if binding.storage == Storage::Cell && !binding.used_early && !binding.kind.is_variable() =>
            {
                self.code.emit(Op::NewBinding { dst, value });
            }
            _ => self.store(id, value),
        }
    }

    /// Initialises the binding of that name in `scope`, if anything needs it.
    pub fn initialize_in(&mut self, scope: ScopeId, name: impl Into<Atom>, value: Operand) {
        if let Some(id) = self.scopes.scopes[scope].get(name) {
            self.initialize(id, value);
        }
    }

    /// Initialises a lexical declaration of the current scope.
    pub fn initialize_name(&mut self, name: &Atom, value: Operand) {
        match self.scopes.scopes[self.scope].get(name.clone()) {
            Some(id) => self.initialize(id, value),
            None => {
                let name = self.string(name);
                self.code.perform(RuntimeOp::InitializeGlobal, [name, value]);
            }
        }
    }

    /// The register that an assignment at `site` can write directly.
    pub fn assignable_register(&self, id: BindingId, site: Node) -> Option<Reg> {
        self.register_of(id).filter(|_| self.scopes.bindings[id].kind.is_assignable() && !self.needs_check(id, site))
    }

    /// Whether an assignment at `site` cannot throw.
    pub fn is_safely_assignable(&self, id: BindingId, site: Node) -> bool {
        self.scopes.bindings[id].kind.is_assignable() && !self.needs_check(id, site)
    }

    /// Assigns to a binding, or to a global.
    pub fn assign(&mut self, id: Option<BindingId>, name: &Atom, site: Node, value: Operand) {
        let Some(id) = id else {
            let name = self.string(name);
            return self.code.perform(RuntimeOp::SetGlobal, [name, value, boolean(self.is_strict())]);
        };
        let kind = self.scopes.bindings[id].kind;
        if self.needs_check(id, site) && kind != Kind::Import {
            self.with_temporaries(|this| this.fresh(|this, dst| this.read(id, site, dst)));
        }
        if kind.is_assignable() {
            self.store(id, value);
        } else if kind != Kind::OwnName || self.is_strict() {
            self.throw(ErrorKind::Type, "Assignment to constant variable.");
        }
    }

    pub fn this(&mut self, site: Node, dst: Reg) -> Operand {
        self.find(hidden::THIS).map_or(Operand::UNDEFINED, |id| self.read(id, site, dst))
    }

    /// Gives each cell of the current scope to the next iteration of a loop as a copy.
    pub fn renew_cells(&mut self) {
        for &id in &self.scopes.scopes[self.scope].bindings {
            let binding = &self.scopes.bindings[id];
            if let (Storage::Cell, Kind::Let, Some(Location::Register(dst))) =
                (binding.storage, binding.kind, self.locations[id])
            {
                self.with_temporaries(|this| {
                    let value = this.loaded(id);
                    this.code.emit(Op::NewBinding { dst, value });
                });
            }
        }
    }
}
