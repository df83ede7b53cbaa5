//! The printed form of ops, as `--emit ops` writes it.

use std::fmt::{self, Display, Formatter};

use super::{Constant, Function, FunctionId, Key, Op, Operand, Program, Reg, StringId, Terminator};

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::CALLEE => f.write_str("callee"),
            Self::THIS => f.write_str("this"),
            Self::NEW_TARGET => f.write_str("new.target"),
            Self(index) => write!(f, "r{index}"),
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.functions.iter().try_for_each(|(id, function)| self.write_function(f, id, function))
    }
}

impl Program {
    fn write_function(&self, f: &mut Formatter<'_>, id: FunctionId, function: &Function) -> fmt::Result {
        let signature = function.signature;
        write!(f, "function {id} {} {:?}({})", self.quoted(function.name), signature.kind, signature.parameters)?;
        for (present, word) in
            [(signature.strict, "strict"), (signature.rest, "rest"), (signature.arguments, "arguments")]
        {
            if present {
                write!(f, " {word}")?;
            }
        }
        writeln!(f, "{}", suffix(function.instance))?;
        for (id, block) in &function.blocks {
            match block.handler {
                Some(handler) => writeln!(f, "{id}: catch {handler}")?,
                None => writeln!(f, "{id}:")?,
            }
            for op in &block.ops {
                let result = op.item.result().map(|dst| format!("{dst} = ")).unwrap_or_default();
                writeln!(
                    f,
                    "  {result}{}",
                    format!("{} {}", self.op_head(&op.item), self.list(&op.item.operands())).trim_end()
                )?;
            }
            writeln!(f, "  {}", self.terminator_text(&block.terminator.item))?;
        }
        writeln!(f)
    }

    /// All of an op but its result and its operands.
    fn op_head(&self, op: &Op) -> String {
        match op {
            Op::Move { .. } => "move".into(),
            Op::Runtime { op, .. } => op.row().name.into(),
            Op::Catch { .. } => "catch".into(),
            Op::CheckInitialized { name, .. } => format!("check_initialized[{}]", self.strings.lossy(*name)),
            Op::Annotate { annotation, .. } => format!("annotate[{annotation:?}]"),
            Op::LoadSlot { slot, .. } => format!("load[{slot} {}]", self.strings.lossy(self.slots[*slot].name)),
            Op::StoreSlot { slot, .. } => format!("store[{slot} {}]", self.strings.lossy(self.slots[*slot].name)),
            Op::LoadCapture { index, .. } => format!("load_capture[{index}]"),
            Op::NewBinding { .. } => "new_binding".into(),
            Op::LoadBinding { .. } => "load_binding".into(),
            Op::StoreBinding { .. } => "store_binding".into(),
            Op::GetGlobal { name, optional, .. } => {
                format!("get_global[{}{}]", self.strings.lossy(*name), if *optional { "?" } else { "" })
            }
            Op::GetProperty { key, .. } => format!("get[{}]", self.key_text(*key)),
            Op::SetProperty { key, strict, .. } => {
                format!("set{}[{}]", if *strict { "" } else { "_sloppy" }, self.key_text(*key))
            }
            Op::DefineProperty { key, .. } => format!("define[{}]", self.key_text(*key)),
            Op::NewClosure { function, .. } => format!("new_closure[{function}]"),
            Op::NewArray { kind, .. } => format!("new_array{}", suffix(kind.map(|kind| format!("{kind:?}")))),
            Op::NewObject { properties, shape, .. } => {
                let names: Vec<_> = properties.iter().map(|&(name, _)| self.strings.lossy(name)).collect();
                format!("new_object{{{}}}{}", names.join(", "), suffix(*shape))
            }
            Op::OpenObject { shape, .. } => format!("open_object{}", suffix(*shape)),
            Op::FinishObject { shape, .. } => format!("finish_object{}", suffix(*shape)),
            Op::Call { .. } => "call".into(),
            Op::Construct { .. } => "construct".into(),
            Op::Iterate { state, .. } => format!("iterate[{state}]"),
            Op::IterateElement { position, .. } => format!("iterate_element[{position}]"),
        }
    }

    fn terminator_text(&self, terminator: &Terminator) -> String {
        let operands = self.list(&terminator.operands());
        match terminator {
            Terminator::Jump(target) => format!("jump {target}"),
            Terminator::Branch { test, then, otherwise, .. } => {
                format!("if {test:?} {operands} {then} else {otherwise}")
            }
            Terminator::IterateNext { dst, body, done, .. } => {
                format!("{dst} = iterate_next {operands} {body} else {done}")
            }
            Terminator::Return(_) => format!("return {operands}"),
            Terminator::Throw(_) => format!("throw {operands}"),
            Terminator::Suspend { why, resume, .. } => format!("suspend[{why:?}] {operands} {resume}"),
        }
    }

    fn list(&self, operands: &[Operand]) -> String {
        let text = |operand: &Operand| match *operand {
            Operand::Reg(register) => register.to_string(),
            Operand::Constant(constant) => self.constant_text(constant),
        };
        operands.iter().map(text).collect::<Vec<_>>().join(", ")
    }

    fn quoted(&self, string: StringId) -> String {
        format!("{:?}", self.strings.lossy(string))
    }

    pub fn key_text(&self, key: Key) -> String {
        match key {
            Key::Name(name) => self.strings.lossy(name),
            Key::Private(name) => self.strings.lossy(self.private_names[name]),
        }
    }

    pub fn constant_text(&self, constant: Constant) -> String {
        match constant {
            Constant::Undefined => "undefined".into(),
            Constant::Null => "null".into(),
            Constant::Hole => "hole".into(),
            Constant::Boolean(value) => value.to_string(),
            Constant::Number(bits) => f64::from_bits(bits).to_string(),
            Constant::String(string) => self.quoted(string),
            Constant::Private(name) => self.key_text(Key::Private(name)),
        }
    }
}

fn suffix(choice: Option<impl Display>) -> String {
    choice.map(|choice| format!("[{choice}]")).unwrap_or_default()
}
