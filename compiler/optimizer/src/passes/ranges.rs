//! Removes the checks of integers that cannot fail: for overflow, for `-0`, and of bounds.
//!
//! Each integer gets an interval, which the comparisons that dominate a use narrow there. Intervals
//! only grow, and a block parameter's jumps to the next of a few thresholds, so the analysis ends.

use cranelift_entity::SecondaryMap;
use ingot_abi::shape::ScalarKind;
use ingot_abi::value::INTEGER_LIMIT;
use ingot_ir::graph::Graph;
use ingot_ir::ssa::{
    Arithmetic, Block, Body, Comparison, IntegerOp, Location, Member, Opcode, Rep, Terminator, UnaryOp, Value, Width,
};

use super::demand::Place;
use super::rewrite::Replacements;

pub fn run(body: &mut Body) -> bool {
    let graph = body.graph();
    let mut analysis = Analysis { graph: &graph, ranges: SecondaryMap::new(), bounds: SecondaryMap::new() };
    analysis.find_bounds(body);
    while analysis.widen(body) {}

    let mut replacements = Replacements::default();
    for &block in &graph.order {
        let mut insts = Vec::new();
        for (index, value) in std::mem::take(&mut body.blocks[block].insts).into_iter().enumerate() {
            match analysis.improve(body, value, Place { block, index }, &mut insts) {
                Some(same) => replacements.insert(value, same),
                None => insts.push(value),
            }
        }
        body.blocks[block].insts = insts;
    }
    replacements.apply(body)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Range {
    low: i128,
    high: i128,
}

impl Range {
    const WORD: Self = Self::new(i64::MIN, i64::MAX);
    const NUMBER: Self = Self::new(-INTEGER_LIMIT, INTEGER_LIMIT - 1);
    const INT32: Self = Self::new(i32::MIN as i64, i32::MAX as i64);
    const UINT32: Self = Self::new(0, u32::MAX as i64);
    const THRESHOLDS: [Self; 5] =
        [Self::new(0, 0), Self::new(-1, 1 << 16), Self::INT32, Self::new(-(1 << 40), 1 << 40), Self::NUMBER];

    const fn new(low: i64, high: i64) -> Self {
        Self { low: low as i128, high: high as i128 }
    }

    fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Never empty: where that would be, the code cannot be reached.
    fn clamp(self, to: Self) -> Self {
        Self { low: self.low.clamp(to.low, to.high), high: self.high.clamp(to.low, to.high) }
    }

    fn or_else(self, outer: Self) -> Self {
        if self.is_within(outer) { self } else { outer }
    }

    fn widened(self, old: Self) -> Self {
        let thresholds = || Self::THRESHOLDS.into_iter().chain([Self::WORD]);
        let low = thresholds().map(|range| range.low).find(|&low| low <= self.low).filter(|_| self.low < old.low);
        let high =
            thresholds().map(|range| range.high).find(|&high| high >= self.high).filter(|_| self.high > old.high);
        Self { low: low.unwrap_or(old.low), high: high.unwrap_or(old.high) }
    }

    fn apply(op: Arithmetic, a: Self, b: Self) -> Self {
        match op {
            Arithmetic::Add => Self { low: a.low + b.low, high: a.high + b.high },
            Arithmetic::Subtract => Self { low: a.low - b.high, high: a.high - b.low },
            Arithmetic::Multiply => {
                let corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high]
                    .map(|at| Self { low: at, high: at });
                corners.into_iter().fold(corners[0], Self::hull)
            }
        }
    }

    /// All that has no more significant bits than one of these.
    fn bits_of(a: Self, b: Self) -> Self {
        let both = a.hull(b);
        let size = (both.high.max(!both.low).max(0) as u128 + 1).next_power_of_two() as i128;
        Self { low: if both.low < 0 { -size } else { 0 }, high: size - 1 }
    }
}

/// From a place on, a value is at most `other + offset`, or at least that.
#[derive(Clone, Copy)]
struct Bound {
    from: Place,
    other: Value,
    offset: i128,
    is_upper: bool,
    /// Whether the comparison is unsigned: the value is then also natural, provided that `other` is.
    is_unsigned: bool,
}

struct Analysis<'a> {
    graph: &'a Graph<Block>,
    ranges: SecondaryMap<Value, Option<Range>>,
    bounds: SecondaryMap<Value, Vec<Bound>>,
}

/// More bounds on one value are not kept, so that looking through them stays cheap.
const MAX_BOUNDS: usize = 32;

impl Analysis<'_> {
    fn find_bounds(&mut self, body: &Body) {
        for &block in &self.graph.order {
            let data = &body.blocks[block];
            for (index, &guard) in
                data.insts.iter().enumerate().filter(|&(_, &value)| *body.opcode(value) == Opcode::Guard)
            {
                self.add_condition(body, body.insts[guard].args[0], true, Place { block, index: index + 1 });
            }
            if let Terminator::Branch { condition, then, otherwise } = data.terminator {
                self.add_condition(body, condition, true, Place { block: then, index: 0 });
                self.add_condition(body, condition, false, Place { block: otherwise, index: 0 });
            }
        }
    }

    fn add_condition(&mut self, body: &Body, condition: Value, truth: bool, from: Place) {
        let inst = &body.insts[condition];
        let comparison = match inst.opcode {
            Opcode::Unary(UnaryOp::Not) => return self.add_condition(body, inst.args[0], !truth, from),
            Opcode::IntegerOp(IntegerOp::And) if truth => {
                return inst.args.iter().for_each(|&arg| self.add_condition(body, arg, true, from));
            }
            Opcode::Compare(comparison) if body.rep(inst.args[0]) == Rep::Integer => comparison,
            _ => return,
        };
        let (lhs, rhs) = (inst.args[0], inst.args[1]);
        let (small, large, gap) = match (comparison, truth) {
            (Comparison::Less | Comparison::Below, true) => (lhs, rhs, 1),
            (Comparison::LessEqual, true) => (lhs, rhs, 0),
            (Comparison::Less, false) => (rhs, lhs, 0),
            (Comparison::LessEqual, false) => (rhs, lhs, 1),
            _ => return,
        };
        let is_unsigned = comparison == Comparison::Below;
        let upper = (small, Bound { from, other: large, offset: -gap, is_upper: true, is_unsigned });
        let lower = (large, Bound { from, other: small, offset: gap, is_upper: false, is_unsigned });
        for (value, bound) in [upper, lower].into_iter().take(if is_unsigned { 1 } else { 2 }) {
            if self.bounds[value].len() < MAX_BOUNDS && !body.opcode(value).is_constant() {
                self.bounds[value].push(bound);
            }
        }
    }

    fn bounds_at(&self, value: Value, place: Place) -> impl Iterator<Item = &Bound> {
        self.bounds[value].iter().filter(move |bound| {
            if bound.from.block == place.block {
                bound.from.index <= place.index
            } else {
                self.graph.dominates(bound.from.block, place.block)
            }
        })
    }

    /// `None` while no value has been seen to get here.
    fn anywhere(&self, body: &Body, value: Value) -> Option<Range> {
        match *body.opcode(value) {
            Opcode::Integer(integer) => Some(Range::new(integer, integer)),
            Opcode::Address(_) => Some(Range::WORD),
            _ => self.ranges[value],
        }
    }

    fn at(&self, body: &Body, value: Value, place: Place) -> Option<Range> {
        self.bounds_at(value, place).try_fold(self.anywhere(body, value)?, |range, bound| {
            let other = self.anywhere(body, bound.other)?;
            let (low, high) = match (bound.is_upper, bound.is_unsigned) {
                (true, true) if other.low >= 0 => (0, (other.high + bound.offset).max(0)),
                (true, false) => (i128::MIN, other.high + bound.offset),
                (false, _) => (other.low + bound.offset, i128::MAX),
                _ => return Some(range),
            };
            Some(range.clamp(Range { low, high }).clamp(range))
        })
    }

    /// One round over the body. Returns whether any range grew.
    fn widen(&mut self, body: &Body) -> bool {
        let mut grew = false;
        for &block in &self.graph.order {
            let (data, predecessors) = (&body.blocks[block], &self.graph.predecessors[block]);
            let closes_cycle = predecessors.iter().any(|&from| self.graph.rank(from) >= self.graph.rank(block));
            for (position, &parameter) in
                data.parameters.iter().enumerate().filter(|&(_, &value)| body.rep(value) == Rep::Integer)
            {
                let arriving = predecessors.iter().filter_map(|&from| {
                    self.at(
                        body,
                        body.blocks[from].terminator.args()[position],
                        Place { block: from, index: usize::MAX },
                    )
                });
                let range = if block == Body::ENTRY { Some(Range::NUMBER) } else { arriving.reduce(Range::hull) };
                grew |= self.grow(parameter, range, closes_cycle);
            }
            for (index, &value) in data.insts.iter().enumerate().filter(|&(_, &value)| body.rep(value) == Rep::Integer)
            {
                let range = self.evaluate(body, value, Place { block, index });
                grew |= self.grow(value, range, false);
            }
        }
        grew
    }

    fn grow(&mut self, value: Value, range: Option<Range>, widens: bool) -> bool {
        let grown = match (self.ranges[value], range) {
            (Some(old), Some(new)) if widens => Some(new.widened(old)),
            (Some(old), Some(new)) => Some(new.hull(old)),
            (old, new) => old.or(new),
        };
        std::mem::replace(&mut self.ranges[value], grown) != grown
    }

    fn evaluate(&self, body: &Body, value: Value, place: Place) -> Option<Range> {
        let inst = &body.insts[value];
        let arg = |index: usize| self.at(body, inst.args[index], place);
        Some(match inst.opcode {
            Opcode::Checked(op) => Range::apply(op, arg(0)?, arg(1)?).clamp(Range::NUMBER),
            Opcode::IntegerOp(op) => integer_op(op, arg(0)?, arg(1)?),
            Opcode::Unary(UnaryOp::Wrap32) => arg(0)?.or_else(Range::INT32),
            Opcode::Unary(UnaryOp::FloatToInt32) | Opcode::SmiValue => Range::INT32,
            Opcode::Unary(UnaryOp::CountLeadingZeros32) => Range::new(0, 32),
            Opcode::CodeUnit => Range::new(0, u16::MAX.into()),
            Opcode::Select => arg(1)?.hull(arg(2)?),
            Opcode::Unbox | Opcode::Unpack | Opcode::CallDirect(_) => Range::NUMBER,
            Opcode::Load(Member::TYPED_LENGTH | Member::CAPACITY) => Range::new(0, 1 << 47),
            Opcode::Load(member) | Opcode::LoadItem(member) => match (member.width, member.location) {
                (Width::Scalar(kind) | Width::Bytes { kind, .. }, _) => {
                    let size = 1i64 << (8 * kind.size());
                    let is_signed = matches!(kind, ScalarKind::Int8 | ScalarKind::Int16 | ScalarKind::Int32);
                    if is_signed { Range::new(-size / 2, size / 2 - 1) } else { Range::new(0, size - 1) }
                }
                (_, Location::Property(_) | Location::Elements(_)) => Range::NUMBER,
                _ => Range::WORD,
            },
            _ => Range::WORD,
        })
    }

    /// Makes the instruction cheaper, or returns a value that it equals. New instructions go to `before`.
    fn improve(&self, body: &mut Body, value: Value, place: Place, before: &mut Vec<Value>) -> Option<Value> {
        let inst = body.insts[value].clone();
        let range = |index: usize| {
            self.at(body, inst.args[index], place).filter(|_| body.rep(inst.args[index]) == Rep::Integer)
        };
        let opcode = match inst.opcode {
            Opcode::Checked(op) if Range::apply(op, range(0)?, range(1)?).is_within(Range::NUMBER) => {
                Opcode::IntegerOp(IntegerOp::Exact(op))
            }
            Opcode::IntegerOp(IntegerOp::Remainder) if range(0)?.low >= 0 && range(1)?.low >= 0 => {
                Opcode::IntegerOp(IntegerOp::UnsignedRemainder)
            }
            Opcode::Unary(UnaryOp::Wrap32) if range(0)?.is_within(Range::INT32) => return Some(inst.args[0]),
            Opcode::WithSign if range(1)?.low >= 0 || range(0)?.high < 0 => {
                body.insts[value].args.truncate(1);
                Opcode::Unary(UnaryOp::IntegerToFloat)
            }
            // LLVM can see from this that the value is a Smi.
            Opcode::Box if range(0)?.is_within(Range::INT32) => {
                before.push(body.new_inst(Opcode::Unary(UnaryOp::Wrap32), &inst.args, Rep::Integer));
                body.insts[value].args[0] = before[before.len() - 1];
                Opcode::Box
            }
            Opcode::Compare(comparison) => {
                let is_known_less = self.bounds_at(inst.args[0], place).any(|bound| {
                    bound.is_upper && bound.other == inst.args[1] && bound.offset < 0 && !bound.is_unsigned
                });
                return decide(comparison, range(0)?, range(1)?, is_known_less).map(|truth| body.boolean(truth));
            }
            _ => return None,
        };
        (body.insts[value].opcode, body.insts[value].state) = (opcode, None);
        None
    }
}

fn decide(comparison: Comparison, lhs: Range, rhs: Range, is_known_less: bool) -> Option<bool> {
    let (is_less, is_greater) = (is_known_less || lhs.high < rhs.low, lhs.low > rhs.high);
    match comparison {
        Comparison::Equal | Comparison::NotEqual => {
            (is_less || is_greater).then_some(comparison == Comparison::NotEqual)
        }
        Comparison::Less => (is_less || lhs.low >= rhs.high).then_some(is_less),
        Comparison::LessEqual => (is_less || lhs.high <= rhs.low || is_greater).then_some(!is_greater),
        Comparison::Below => (is_less && lhs.low >= 0).then_some(true),
    }
}

fn integer_op(op: IntegerOp, lhs: Range, rhs: Range) -> Range {
    let count = (rhs.low == rhs.high).then_some((rhs.low & 31) as u32);
    let shifted = |range: Range| match count {
        Some(count) => Range { low: range.low >> count, high: range.high >> count },
        None => range.hull(Range::new(0, 0)),
    };
    match op {
        IntegerOp::Exact(op) => Range::apply(op, lhs, rhs).or_else(Range::WORD),
        IntegerOp::Divide | IntegerOp::UnsignedDivide => lhs.hull(Range::new(0, 0)),
        IntegerOp::Remainder | IntegerOp::UnsignedRemainder => {
            let largest = (rhs.high.max(-rhs.low) - 1).max(0);
            Range { low: lhs.low.clamp(-largest, 0), high: lhs.high.clamp(0, largest) }
        }
        IntegerOp::And if lhs.low >= 0 && rhs.low >= 0 => Range { low: 0, high: lhs.high.min(rhs.high) },
        IntegerOp::And if lhs.low >= 0 || rhs.low >= 0 => {
            Range { low: 0, high: if lhs.low >= 0 { lhs.high } else { rhs.high } }
        }
        IntegerOp::Xor if rhs == Range::new(-1, -1) => Range { low: !lhs.high, high: !lhs.low },
        IntegerOp::And | IntegerOp::Or | IntegerOp::Xor => Range::bits_of(lhs, rhs),
        IntegerOp::Min => Range { low: lhs.low.min(rhs.low), high: lhs.high.min(rhs.high) },
        IntegerOp::Max => Range { low: lhs.low.max(rhs.low), high: lhs.high.max(rhs.high) },
        IntegerOp::Multiply32 => Range::INT32,
        IntegerOp::ShiftLeft32 => count.map_or(Range::INT32, |count| {
            Range { low: lhs.low << count, high: lhs.high << count }.or_else(Range::INT32)
        }),
        IntegerOp::ShiftRight32 => shifted(lhs.or_else(Range::INT32)),
        IntegerOp::ShiftRightUnsigned32 => shifted(lhs.or_else(Range::UINT32)),
    }
}
