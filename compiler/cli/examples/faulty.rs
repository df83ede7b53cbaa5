//! A compiler with a fault put in on purpose, to show that `scripts/fuzz` finds it. It is no part of `ingot`.
//!
//! `FAULT=barrier|guard|zero faulty compile FILE -o OUT` builds as with `--optimize-all`, whatever else follows.

use std::env;
use std::path::Path;

use anyhow::{Result, bail};
use ingot::{Format, Job, Reporter, Session};
use ingot_ir::ops::Constant;
use ingot_ir::ssa::{Body, Member, Opcode, UnaryOp, Value};
use ingot_optimizer::Level;

fn main() -> Result<()> {
    let damage: fn(&mut Body) = match env::var("FAULT").as_deref() {
        Ok("barrier") => |body| remove(body, |body, value| matches!(body.opcode(value), Opcode::Barrier(_))),
        Ok("guard") => |body| remove(body, is_shape_guard),
        Ok("zero") => forget_negative_zero,
        _ => bail!("set FAULT to barrier, guard or zero"),
    };
    let arguments: Vec<_> = env::args().collect();
    let [_, _, entry, _, output, ..] = &arguments[..] else { bail!("usage: faulty compile FILE -o OUT") };
    let job = Job { level: Level::All, ..Job::new(entry.into()) };
    let session = Session::new(Reporter { format: Format::Human }, false)?;
    let mut unit = job.optimize(&session, job.lower(&session)?);
    unit.bodies.iter_mut().for_each(damage);
    job.link(&session, &job.generate(&session, &unit)?, Path::new(output))
}

fn remove(body: &mut Body, is_victim: impl Fn(&Body, Value) -> bool) {
    for block in body.blocks.keys() {
        let kept = body.blocks[block].insts.iter().copied().filter(|&value| !is_victim(body, value)).collect();
        body.blocks[block].insts = kept;
    }
}

fn is_shape_guard(body: &Body, value: Value) -> bool {
    let reads_shape = |&operand: &Value| *body.opcode(operand) == Opcode::Load(Member::SHAPE);
    *body.opcode(value) == Opcode::Guard && body.insts[body.insts[value].args[0]].args.iter().any(reads_shape)
}

/// Takes an integer for what it is, without a look at the sign that is carried beside it.
fn forget_negative_zero(body: &mut Body) {
    let negative_zero = body.tagged(Constant::number(-0.0));
    for inst in body.insts.values_mut() {
        match inst.opcode {
            Opcode::WithSign => {
                inst.opcode = Opcode::Unary(UnaryOp::IntegerToFloat);
                inst.args.truncate(1);
            }
            Opcode::Select if inst.args[2] == negative_zero => inst.args[2] = inst.args[1],
            _ => {}
        }
    }
}
