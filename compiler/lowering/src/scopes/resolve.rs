//! Binds each reference, and decides where each binding lives.

use cranelift_entity::EntitySet;
use foldhash::HashSet;
use swc_atoms::Atom;

use super::{Access, BindingId, FrameId, Kind, Position, Receiver, Reference, ScopeId, ScopeKind, Scopes, Storage};
use crate::hidden;
use crate::syntax::Node;

/// A reference, with the binding that it found.
pub(super) struct Use {
    pub binding: BindingId,
    pub position: Position,
    frame: FrameId,
    access: Access,
    statement: Position,
    site: Option<Node>,
}

impl Scopes {
    /// `cyclic` says whether another module may use an export before this one has run.
    pub fn resolve(&mut self, cyclic: bool) {
        self.find_single_runs();
        self.expose_to_eval();
        let uses = self.bind_references();
        self.find_reassignments(&uses);
        self.schedule_functions(&uses, cyclic);
        self.find_volatile_reads(&uses);
        self.choose_storage(&uses, cyclic);
        self.list_captures(&uses);
    }

    /// Adds a reference that comes before all statements.
    pub(super) fn refer_at_start(&mut self, scope: ScopeId, name: Atom, access: Access) {
        self.references.push(Reference { name, scope, access, position: 0, statement: 0, site: None });
    }

    fn is_entered_once(&self, scope: ScopeId) -> bool {
        !self.scopes[scope].repeats && self.frames[self.scopes[scope].frame].runs_once
    }

    fn find_single_runs(&mut self) {
        for frame in self.frames.keys() {
            if let Some(scope) = self.frames[frame].invoked_in {
                self.frames[frame].runs_once = self.is_entered_once(scope);
            }
        }
    }

    /// Declares `name` if it is one that a function around `scope` has without saying so.
    fn declare_implicit(&mut self, scope: ScopeId, name: &Atom) {
        let is_arguments = name == hidden::ARGUMENTS;
        if !is_arguments && ![hidden::THIS, hidden::NEW_TARGET, hidden::CONSTRUCTOR].contains(&name.as_str()) {
            return;
        }
        let owner = self.chain(scope).find(|&id| {
            let scope = &self.scopes[id];
            scope.names.contains_key(name) || if is_arguments { scope.has_arguments } else { scope.receiver.is_some() }
        });
        if let Some(owner) = owner.filter(|&owner| !self.scopes[owner].names.contains_key(name)) {
            self.add_initialized(owner, name.clone(), if is_arguments { Kind::Var } else { Kind::Hidden });
        }
    }

    /// Every binding in scope at a direct `eval`, outermost first.
    pub fn visible_bindings(&self, scope: ScopeId) -> Vec<BindingId> {
        let chain: Vec<_> = self.chain(scope).collect();
        let bindings = chain.iter().rev().flat_map(|&scope| &self.scopes[scope].bindings);
        bindings.copied().filter(|&id| self.bindings[id].exposed).collect()
    }

    fn expose_to_eval(&mut self) {
        let mut seen = HashSet::default();
        self.eval_sites.retain(|&site| seen.insert(site));
        for site in self.eval_sites.clone() {
            for name in [hidden::THIS, hidden::NEW_TARGET, hidden::CONSTRUCTOR] {
                self.declare_implicit(site, &name.into());
            }
            // Even a hidden `arguments` matters, since `eval` in a parameter must not declare another.
            let function = self.chain(site).find(|&scope| self.scopes[scope].has_arguments);
            function.inspect(|&scope| self.declare_implicit(scope, &hidden::ARGUMENTS.into()));
            for scope in self.chain(site).collect::<Vec<_>>() {
                for &id in &self.scopes[scope].bindings {
                    let binding = &mut self.bindings[id];
                    binding.exposed = binding.storage != Storage::Absent;
                }
            }
        }
    }

    fn bind_references(&mut self) -> Vec<Use> {
        let references = std::mem::take(&mut self.references);
        references.iter().for_each(|reference| self.declare_implicit(reference.scope, &reference.name));
        let mut uses = Vec::with_capacity(references.len());
        for Reference { name, scope, access, position, statement, site } in references {
            let lookup = self.lookup(scope, &name);
            let frame = self.scopes[scope].frame;
            let read = |binding| Use { binding, position, frame, access: Access::Read, statement, site: None };
            uses.extend(lookup.objects.iter().filter_map(|&scope| self.scopes[scope].object).map(read));
            let Some(id) = lookup.binding.filter(|&id| self.bindings[id].storage != Storage::Absent) else { continue };
            if let Kind::PrivateMember { is_static, .. } = self.bindings[id].kind {
                let class = &self.scopes[self.bindings[id].scope];
                let companions = [hidden::brand(is_static), hidden::setter(&name)];
                uses.extend(companions.into_iter().filter_map(|name| class.get(name)).map(read));
            }
            uses.push(Use { access, site, ..read(id) });
        }
        for &site in &self.eval_sites {
            let frame = self.scopes[site].frame;
            let read = |binding| Use { binding, position: 0, frame, access: Access::Read, statement: 0, site: None };
            uses.extend(self.visible_bindings(site).into_iter().map(read));
        }
        uses
    }

    fn find_reassignments(&mut self, uses: &[Use]) {
        for found in uses {
            let in_own_frame = found.frame == self.frame_of(found.binding);
            let binding = &mut self.bindings[found.binding];
            binding.used = true;
            match found.access {
                Access::Read => binding.reassigned |= binding.exposed && binding.kind.is_assignable(),
                Access::Define if binding.kind == Kind::Var && binding.initialized.is_empty() && in_own_frame => {
                    binding.initialized = found.position..Position::MAX;
                }
                _ if in_own_frame && binding.update.contains(&found.position) => {}
                _ => binding.reassigned |= binding.kind.is_assignable(),
            }
        }
    }

    fn find_volatile_reads(&mut self, uses: &[Use]) {
        let writes = uses.iter().filter(|found| found.access == Access::NestedWrite);
        let written: HashSet<_> = writes.map(|found| (found.binding, found.statement)).collect();
        let volatile = uses.iter().filter(|found| written.contains(&(found.binding, found.statement)));
        self.volatile.extend(volatile.filter_map(|found| found.site));
    }

    /// Whether `frame` finds `binding` in its own callee.
    pub fn is_callee(&self, frame: FrameId, binding: BindingId) -> bool {
        self.frames[frame].own_binding == Some(binding)
            && !self.bindings[binding].reassigned
            && !self.bindings[binding].exposed
    }

    /// Whether `frame` or one around it does. What is captured from there is the function, and never a cell.
    pub fn is_within_callee(&self, frame: FrameId, binding: BindingId) -> bool {
        let mut frames = std::iter::successors(Some(frame), |&frame| self.frames[frame].parent);
        frames.any(|frame| self.is_callee(frame, binding))
    }

    /// The frames from that of a use out to that of its binding, which is left out.
    fn frames_between(&self, found: &Use) -> impl Iterator<Item = FrameId> {
        let owner = self.frame_of(found.binding);
        std::iter::successors(Some(found.frame), |&frame| self.frames[frame].parent)
            .take_while(move |&frame| frame != owner)
    }

    fn choose_storage(&mut self, uses: &[Use], cyclic: bool) {
        let (mut captured, mut shared) = (EntitySet::new(), EntitySet::new());
        for found in uses {
            let closure = self.frames_between(found).last();
            if closure.is_some() {
                captured.insert(found.binding);
            }
            if closure.is_some_and(|frame| self.is_callee(frame, found.binding)) {
                continue;
            }
            let position = closure.map_or(found.position, |frame| self.frames[frame].created);
            let binding = &mut self.bindings[found.binding];
            let early = !binding.initialized.contains(&position);
            binding.used_early |= early;
            if early && binding.kind.has_dead_zone() {
                self.checked.extend(found.site);
            }
            if closure.is_some() && (early || binding.reassigned || binding.update.contains(&position)) {
                shared.insert(found.binding);
            }
        }
        shared.extend(self.aliased_parameters());
        for id in self.bindings.keys() {
            let once = self.is_entered_once(self.bindings[id].scope);
            let in_module = self.scopes[self.bindings[id].scope].kind == ScopeKind::Module;
            let is_outside = self.frames[self.frame_of(id)].parent.is_none();
            let binding = &mut self.bindings[id];
            binding.used_early |= binding.exposed || binding.exported && (cyclic || binding.initialized.is_empty());
            let is_linked = binding.exported || matches!(binding.kind, Kind::Import | Kind::LexicalFunction { .. });
            binding.storage = match binding.kind {
                _ if is_outside || binding.storage == Storage::Absent => binding.storage,
                _ if in_module && (is_linked || binding.exposed || captured.contains(id)) => Storage::Slot,
                _ if binding.exposed => Storage::Cell,
                Kind::PrivateField if once => Storage::Private,
                _ if once && captured.contains(id) && binding.name != hidden::HOME => Storage::Slot,
                _ if shared.contains(id) => Storage::Cell,
                _ => Storage::Register,
            };
        }
    }

    /// The parameters that a mapped `arguments` object can read and write.
    fn aliased_parameters(&self) -> impl Iterator<Item = BindingId> {
        let mapped = self.functions.values().filter(|function| function.maps_arguments);
        let scopes = mapped.map(|function| function.parameters).filter(|&id| self.arguments_binding(id).is_some());
        let bindings = scopes.flat_map(|id| &self.scopes[id].bindings);
        bindings.copied().filter(|&id| self.bindings[id].kind == Kind::Parameter)
    }

    /// The binding that starts as the `arguments` object of the function with these parameters.
    pub fn arguments_binding(&self, parameters: ScopeId) -> Option<BindingId> {
        let scope = &self.scopes[parameters];
        let is_needed = |&id: &BindingId| self.bindings[id].kind.is_variable() && self.bindings[id].used;
        scope.get(hidden::ARGUMENTS).filter(|_| scope.has_arguments).filter(is_needed)
    }

    /// The `this` of the derived constructor with these parameters.
    pub fn derived_this(&self, parameters: ScopeId) -> Option<BindingId> {
        self.scopes[parameters]
            .get(hidden::THIS)
            .filter(|_| self.scopes[parameters].receiver == Some(Receiver::Derived))
    }

    fn list_captures(&mut self, uses: &[Use]) {
        let mut listed = HashSet::default();
        for found in uses {
            if !matches!(self.bindings[found.binding].storage, Storage::Register | Storage::Cell) {
                continue;
            }
            let (owner, mut frame) = (self.frame_of(found.binding), found.frame);
            while frame != owner && !self.is_callee(frame, found.binding) && listed.insert((frame, found.binding)) {
                self.frames[frame].captures.push(found.binding);
                frame = self.frames[frame].parent.expect("a binding belongs to an enclosing frame");
            }
        }
    }
}
