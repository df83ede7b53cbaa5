//! Calls that end in a spread, which need no list of their arguments.

use ingot_abi::Representation;
use ingot_ir::ops::{Constant, Op, Operand, Reg, RuntimeOp};

use super::{Builder, Item};

/// What is known of a list that is being built for a call.
#[derive(Clone)]
pub(super) struct List {
    /// The values so far.
    pub items: Vec<Item>,
    /// An iterable that has yet to be appended, and its source.
    pub tail: Option<[Item; 2]>,
}

impl Builder<'_> {
    /// The arguments in the rest parameter of an inlined function, if `operand` is that and is only ever spread.
    pub(super) fn forwarded(&self, operand: Operand) -> Option<Vec<Item>> {
        let function = self.function();
        let rest = Reg(function.signature.rest_register());
        let leaves_alone = |op: &Op| match *op {
            _ if op.written().any(|register| register == rest) => false,
            Op::Annotate { .. } => true,
            Op::Runtime { op: RuntimeOp::AppendSpread | RuntimeOp::ConstructList, .. } => true,
            _ => !op.operands().contains(&operand),
        };
        let is_untouched = || {
            function.blocks.values().all(|block| {
                block.ops.iter().all(|op| leaves_alone(&op.item))
                    && !block.terminator.item.operands().contains(&operand)
            })
        };
        (self.frames.len() > 1 && function.signature.rest && operand == rest.into() && is_untouched())
            .then(|| self.frame().rest.clone())
    }

    /// `append_spread`, if a call with the list comes next.
    pub(super) fn spread_for_call(&mut self, operands: &[Operand], args: &[Item]) -> Option<Item> {
        let (mut list, point) = (self.lists.remove(&args[0].value)?, self.frame().point);
        let next = &self.function().blocks[point.block].ops.get(point.index as usize + 1)?.item;
        matches!(next, Op::Runtime { op: RuntimeOp::CallList, args, .. } if args[2] == operands[0]).then_some(())?;
        let (register, mut array) = (operands[0].register()?, args[0]);
        match self.forwarded(operands[1]) {
            Some(rest) => {
                self.assume_plain_arrays();
                list.items.extend(rest);
                // Only an exit from the call makes this array.
                array.value = self.new_array(&list.items, Representation::Tagged, list.items.len());
                self.set(register, array);
            }
            None => list.tail = Some([args[1], args[2]]),
        }
        self.lists.insert(array.value, list);
        Some(self.undefined())
    }

    /// `call_list`, with a list that [`Builder::spread_for_call`] has left unfinished.
    pub(super) fn call_spread(&mut self, args: &[Item]) -> Option<Item> {
        let (List { items, tail }, [callee, this, _, text]) =
            (self.lists.remove(&args[2].value)?, *args.first_chunk()?);
        Some(match (tail, self.body.as_tagged(text.value)) {
            (Some(tail), _) => {
                self.general(RuntimeOp::CallSpread, &[&[callee, this, text], &tail[..], &items].concat())
            }
            (None, Some(Constant::String(text))) => self.call(callee, this, &items, text),
            (None, _) => unreachable!("the source of a callee is a constant"),
        })
    }
}
