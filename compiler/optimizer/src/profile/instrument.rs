//! Adds the probes that record a profile to the ops of a program whose layouts have been chosen.

use cranelift_entity::{EntityRef, PrimaryMap};
use ingot_ir::StaticShape;
use ingot_ir::ops::{Constant, Function, Key, Located, Op, Operand, Program, RuntimeOp, StaticShapeId, Terminator};
use ingot_ir::ssa::Point;
use ingot_profile::{Kind, Plan, PlannedFunction};

use super::{Fingerprints, Place, sites};

const MODULE: &str = "ingot:recorder";
const PART: &str = "ingot_part_recorder";

pub fn instrument(program: &mut Program, shapes: &PrimaryMap<StaticShapeId, StaticShape>, fingerprints: &Fingerprints) {
    let (mut plan, mut first) = (Plan { shapes: vec![Vec::new(); shapes.len()], ..Plan::default() }, 0);
    for (id, function) in program.functions.iter_mut() {
        let Some(fingerprint) = fingerprints[id] else { continue };
        let (blocks, sites) = (function.blocks.len() as u32, sites(function).collect::<Vec<_>>());
        let mut probes: Vec<_> = function
            .blocks
            .keys()
            .zip(first..)
            .map(|(block, probe)| (Point::start(block), probe, Operand::HOLE))
            .collect();
        for (&(place, register), site) in sites.iter().zip(0..) {
            let probe = first + blocks + site;
            let point = match place {
                Place::Result(point) => point,
                Place::Receiver(point) => {
                    probes.push((point, probe, register.into()));
                    continue;
                }
                Place::Parameter(_) => {
                    probes.push((Point::start(Function::ENTRY), probe, register.into()));
                    continue;
                }
            };
            let block = &function.blocks[point.block];
            match (block.ops.get(point.index as usize).map(|op| &op.item), &block.terminator.item) {
                (Some(Op::NewObject { shape, .. } | Op::OpenObject { shape, .. }), _) => {
                    shape.inspect(|shape| plan.shapes[shape.index()].push(Kind::Literal(fingerprint, site)));
                }
                // Flow loses track of nothing here.
                (Some(Op::Move { .. } | Op::NewArray { .. } | Op::NewBinding { .. } | Op::Iterate { .. }), _) => {}
                (Some(op), _) => {
                    if let Op::NewClosure { function, .. } = *op {
                        plan.closures.extend(fingerprints[function].map(|function| (probe, function)));
                    }
                    probes.push((point.next(), probe, register.into()));
                }
                (None, &Terminator::IterateNext { body, .. }) => {
                    probes.push((Point::start(body), probe, register.into()))
                }
                (None, _) => unreachable!("no other terminator is a site"),
            }
        }
        insert(function, probes);
        plan.functions.push(PlannedFunction { fingerprint, blocks, sites: sites.len() as u32 });
        first += blocks + sites.len() as u32;
    }
    for (id, shape) in shapes {
        let inherited = shape.parent.map(|parent| plan.shapes[parent.index()].clone());
        let made = shape.constructor.and_then(|function| Some(vec![Kind::Instance(fingerprints[function]?)]));
        let kinds = &mut plan.shapes[id.index()];
        kinds.extend(made.or(inherited).unwrap_or_default());
        kinds.extend(kinds.is_empty().then_some(Kind::Other));
    }
    start_recording(program, &plan);
}

/// Each probe goes before a point, and has a number and an operand.
fn insert(function: &mut Function, mut probes: Vec<(Point, u32, Operand)>) {
    probes.sort_by_key(|&(point, ..)| std::cmp::Reverse(point));
    for (point, probe, operand) in probes {
        let block = &mut function.blocks[point.block];
        let is_handler = block.ops.first().is_some_and(|op| matches!(op.item, Op::Catch { .. }));
        let args = vec![Constant::number(probe.into()).into(), operand];
        let item = Op::Runtime { dst: None, op: RuntimeOp::Observe, args };
        block
            .ops
            .insert(point.index.max(is_handler.into()) as usize, Located { item, offset: block.terminator.offset });
    }
}

fn start_recording(program: &mut Program, plan: &Plan) {
    let [module, start, plan] = [MODULE, "start", &plan.to_text()].map(|text| program.strings.intern(text));
    let main = &mut program.functions[Program::MAIN];
    let dst = main.new_register();
    let prologue = [
        Op::Runtime { dst: Some(dst), op: RuntimeOp::BuiltinModule, args: vec![Constant::String(module).into()] },
        Op::GetProperty { dst, object: dst.into(), key: Key::Name(start) },
        Op::Call {
            dst,
            callee: dst.into(),
            this: Operand::UNDEFINED,
            args: vec![Constant::String(plan).into()],
            text: start,
        },
    ];
    main.blocks[Function::ENTRY].ops.splice(0..0, prologue.map(|item| Located { item, offset: 0 }));
    program.parts.push(PART);
}
