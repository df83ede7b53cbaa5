//! `super`. What a class or a home object inherits from is assumed, if there is only one such object.

use ingot_abi::ShapeId;
use ingot_abi::program::AssumptionKind;
use ingot_ir::ops::{Key, Reg};
use ingot_ir::ssa::{Location, Opcode, Static, Value};
use ingot_ir::{Assumption, shape_id};

use super::{Builder, Callee, Item};

impl Builder<'_> {
    /// The `get_parent` operation.
    pub(super) fn parent(&mut self, child: Item) -> Option<Item> {
        let inst = &self.body.insts[child.value];
        let is_constant = matches!(inst.opcode, Opcode::Load(member) if member.location == Location::Immutable)
            && matches!(self.body.opcode(inst.args[0]), Opcode::Address(Static::Slot(_)));
        let shape = match self.frame().instance {
            Some(shape) if child.value == self.register(Reg::CALLEE).value => {
                self.confirm(child.value).then(|| shape_id(shape))?
            }
            _ if is_constant => ShapeId::NONE,
            _ => return None,
        };
        let assumption =
            Assumption { user: Some(self.frame().function), ..Assumption::new(AssumptionKind::Parent, shape) };
        let parent = self.assume(assumption, Some(child.value));
        Some(self.expected(parent))
    }

    /// Guards that an assumed value is still what its assumption gives. Returns whether it is an assumed value.
    fn confirm(&mut self, value: Value) -> bool {
        let inst = self.body.insts[value].clone();
        if !matches!(inst.opcode, Opcode::Assume(_)) {
            return false;
        }
        self.confirm(inst.args[0]);
        let current = self.emit(inst.opcode, &inst.args, inst.rep);
        self.guard_equal(current, value);
        true
    }

    /// The `get_super` operation, for a method.
    pub(super) fn super_method(&mut self, parent: Item, key: Item) -> Option<Item> {
        let (Opcode::Assume(id), Key::Name(name)) = (self.body.opcode(parent.value).clone(), self.constant_key(key)?)
        else {
            return None;
        };
        let function = self.known.evidence.only_function(self.facts().result)?;
        let evidence = self.known.evidence;
        let holders = evidence.sets.members(parent.ty);
        let is_method = |&holder: &_| {
            let own = evidence.objects[holder].fields.get(&Key::Name(name)).filter(|field| field.initial);
            evidence.only_function(
                own.map_or_else(|| evidence.inherited(holder, Key::Name(name)), |field| evidence.ty(field.cell)),
            ) == Some(function)
        };
        let of_parent = Some(self.tables.assumptions[id.as_u32() as usize])
            .filter(|found| found.kind == AssumptionKind::Parent && holders.iter().all(is_method))?;
        self.confirm(parent.value);
        let child = self.body.insts[parent.value].args[0];
        let method = self.assume(Assumption { key: Some(name), function: Some(function), ..of_parent }, Some(child));
        self.callees.insert(method, Callee::Function(function));
        Some(self.expected(method))
    }
}
