//! The printed form of SSA, as `--emit ssa` writes it.

use std::fmt::Write;

use cranelift_entity::EntitySet;

use crate::Unit;
use crate::ssa::{Body, Location, Member, Opcode, StateId, Static, Terminator, Value};

impl Unit {
    /// The static shapes and the optimised bodies.
    pub fn ssa_text(&self) -> String {
        let mut text = String::new();
        for (id, shape) in &self.shapes {
            let slot =
                |slot: &crate::ShapeSlot| format!("{}: {:?}", self.program.key_text(slot.key), slot.representation);
            let owner =
                shape.constructor.map(|function| self.program.strings.lossy(self.program.functions[function].name));
            let slots = shape.slots.iter().map(slot).collect::<Vec<_>>().join(", ");
            text += &format!("{id} = {}{{{slots}}}\n", owner.unwrap_or_default());
        }
        for body in &self.bodies {
            text += "\n";
            text += &self.body_text(body);
        }
        text
    }

    pub fn body_text(&self, body: &Body) -> String {
        let mut printer = Printer { unit: self, body, text: String::new(), shown: EntitySet::new() };
        printer.body().expect("writing to a string cannot fail");
        printer.text
    }
}

struct Printer<'a> {
    unit: &'a Unit,
    body: &'a Body,
    text: String,
    /// The values whose definition is in a block, or has been printed as deferred.
    shown: EntitySet<Value>,
}

impl Printer<'_> {
    fn body(&mut self) -> std::fmt::Result {
        let (body, program) = (self.body, &self.unit.program);
        let name = program.strings.lossy(program.functions[body.function].name);
        writeln!(self.text, "body {} {name:?} {:?}", body.function, body.entry)?;
        for block in body.order() {
            let data = &body.blocks[block];
            self.shown.extend(data.parameters.iter().chain(&data.insts).copied());
            let parameters: Vec<_> =
                data.parameters.iter().map(|&value| format!("{value}: {:?}", body.rep(value))).collect();
            writeln!(self.text, "{block}({}):{}", parameters.join(", "), if data.cold { " cold" } else { "" })?;
            for &value in &data.insts {
                let state = self.state(body.insts[value].state)?;
                let inst = self.inst(value);
                writeln!(self.text, "  {inst}{state}")?;
            }
            let state = self.state(data.terminator.state())?;
            let args = self.list(data.terminator.args());
            let head = match &data.terminator {
                Terminator::Jump(target, _) => format!("jump {target}({args})"),
                Terminator::Branch { then, otherwise, .. } => format!("if {args} {then} else {otherwise}"),
                Terminator::Switch { cases, default, .. } => format!("switch {args} {cases:?} else {default}"),
                Terminator::Return(_) => format!("return {args}"),
                Terminator::Exit(_) => "exit".into(),
                Terminator::Leave(_) => "leave".into(),
                Terminator::Unwind(_) => "unwind".into(),
                Terminator::Decline => "decline".into(),
                Terminator::Unreachable => "unreachable".into(),
            };
            writeln!(self.text, "  {head}{state}")?;
        }
        Ok(())
    }

    /// Prints the deferred values that the state is the first to need, and returns its text.
    fn state(&mut self, state: Option<StateId>) -> Result<String, std::fmt::Error> {
        let Some(state) = state.map(|id| &self.body.states[id]) else { return Ok(String::new()) };
        state.values().try_for_each(|value| self.deferred(value))?;
        let mut text = " |".to_owned();
        for frame in &state.frames {
            let registers: Vec<_> =
                frame.registers.iter().map(|&(register, value)| format!("{register}={}", self.value(value))).collect();
            write!(text, " {}@{}.{}[{}]", frame.function, frame.point.block, frame.point.index, registers.join(" "))?;
        }
        Ok(text)
    }

    fn deferred(&mut self, value: Value) -> std::fmt::Result {
        if self.body.opcode(value).is_constant() || !self.shown.insert(value) {
            return Ok(());
        }
        self.body.insts[value].args.iter().try_for_each(|&arg| self.deferred(arg))?;
        let inst = self.inst(value);
        writeln!(self.text, "  deferred {inst}")
    }

    fn inst(&self, value: Value) -> String {
        let inst = &self.body.insts[value];
        let program = &self.unit.program;
        let head = match &inst.opcode {
            Opcode::Load(member) => format!("Load[{}]", self.member(member)),
            Opcode::Store(member) => format!("Store[{}]", self.member(member)),
            Opcode::LoadItem(member) => format!("LoadItem[{}]", self.member(member)),
            Opcode::StoreItem(member) => format!("StoreItem[{}]", self.member(member)),
            Opcode::Peek(location) => format!("Peek[{}]", self.member(&Member::word(*location, 0))),
            Opcode::Barrier(_) => "Barrier".into(),
            Opcode::CallDirect(function) => {
                format!("CallDirect[{function} {}]", program.strings.lossy(program.functions[*function].name))
            }
            Opcode::CallGeneric(text) => format!("CallGeneric[{}]", program.strings.lossy(*text)),
            Opcode::Assume(id) => {
                let assumption = self.unit.assumptions[*id];
                let names = assumption.key.into_iter().chain(assumption.member).map(|name| program.strings.lossy(name));
                format!("Assume[{:?} {}]", assumption.kind, names.collect::<Vec<_>>().join("."))
            }
            other => format!("{other:?}"),
        };
        let result =
            if inst.rep == crate::ssa::Rep::Nothing { String::new() } else { format!("{value}: {:?} = ", inst.rep) };
        format!("{result}{head} {}", self.list(&inst.args)).trim_end().to_owned()
    }

    fn member(&self, member: &Member) -> String {
        match member.location {
            Location::Property(key) => format!(".{}", self.unit.program.key_text(key)),
            location @ (Location::Immutable | Location::Frame | Location::Runtime) => {
                format!("{location:?}+{}", member.offset)
            }
            location => format!("{location:?}"),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, value: Value) -> String {
        let program = &self.unit.program;
        match *self.body.opcode(value) {
            Opcode::Tagged(constant) => format!("<{}>", program.constant_text(constant)),
            Opcode::Integer(integer) => integer.to_string(),
            Opcode::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Opcode::Boolean(boolean) => boolean.to_string(),
            Opcode::Address(Static::Slot(slot)) => format!("&{}", program.strings.lossy(program.slots[slot].name)),
            Opcode::Address(target) => format!("&{target:?}"),
            _ => value.to_string(),
        }
    }
}
