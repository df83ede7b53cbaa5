//! Ops and SSA to an object file, through LLVM.
//!
//! This crate only translates. A program is cut into [pieces](piece), which LLVM compiles in parallel: one of static
//! data, some of baseline bodies, as fast as it can, and some of optimised bodies and of [regular expressions](regex), as
//! well as it can. Their objects are then [combined](combine) into one.

mod baseline;
mod code_map;
mod combine;
mod data;
mod emitter;
mod imports;
mod locations;
mod optimized;
mod piece;
mod plan;
mod record;
mod regex;
mod rows;
mod shortcut;
mod target;
mod trace_data;

use std::fmt;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering};

use ingot_ir::Unit;
use inkwell::context::Context;
use rayon::prelude::*;

use crate::piece::Piece;
use crate::plan::Plan;
pub use crate::plan::function_of_symbol;
pub use crate::regex::PATTERN_PREFIX;
use crate::shortcut::Outlines;
pub use crate::target::{Target, llvm_version};

#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Options {
    /// Whether the object has DWARF for debuggers.
    pub debug_info: bool,
    /// Whether the text of the sources is left out.
    pub strip_source: bool,
    /// One guard in this many fails although its condition holds.
    pub failing_guards: Option<NonZeroU32>,
}

/// Where the object of a piece has come from.
#[derive(Clone, Copy, Debug)]
pub enum Provenance {
    Compiler,
    /// The cache, by the hash of the piece's LLVM module.
    Cache,
    /// The cache, without translating the piece.
    Shortcut,
}

/// What surrounds a compilation. Its methods are called from several threads.
pub trait Surroundings: Sync {
    /// The object that has been kept under `key`, if it still is.
    fn recall(&self, key: u128) -> Option<Vec<u8>>;

    /// Offers an object that a later compilation may ask for.
    fn keep(&self, key: u128, object: &[u8]);

    fn found(&self, provenance: Provenance);

    /// Tells that `done` of `total` units of work are finished.
    fn progress(&self, done: usize, total: usize);
}

/// Nothing is kept, and nobody watches.
impl Surroundings for () {
    fn recall(&self, _: u128) -> Option<Vec<u8>> {
        None
    }

    fn keep(&self, _: u128, _: &[u8]) {}

    fn found(&self, _: Provenance) {}

    fn progress(&self, _: usize, _: usize) {}
}

#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The program as one module of LLVM IR, before LLVM's passes.
pub fn emit_llvm(unit: &Unit, target: &Target, options: Options) -> Result<String, Error> {
    let (plan, context) = (Plan::new(unit, target, options), Context::create());
    let (emitter, _) = Piece::whole(&plan).translate(&plan, &context)?;
    Ok(emitter.module.to_string())
}

/// The program as an object file, which defines `main` and is not position-independent.
pub fn emit_object(
    unit: &Unit,
    target: &Target,
    options: Options,
    around: &dyn Surroundings,
) -> Result<Vec<u8>, Error> {
    let plan = Plan::new(unit, target, options);
    let (pieces, outlines) = rayon::join(|| Piece::split(&plan), || Outlines::new(&plan));
    let (total, done) = (pieces.iter().map(|piece| piece.cost).sum(), AtomicUsize::new(0));
    // The slowest pieces come first, so that the threads finish together. In a rebuild the data is the slowest.
    let mut order: Vec<_> = (0..pieces.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse((pieces[index].data, pieces[index].cost)));
    let compile = |index: usize| {
        let piece = &pieces[index];
        let object = stacker::grow(llvm_stack(piece.cost), || piece.compile(&plan, &outlines, around));
        around.progress(done.fetch_add(piece.cost, Ordering::Relaxed) + piece.cost, total);
        (index, object)
    };
    let mut compiled: Vec<_> = order.into_iter().par_bridge().map(compile).collect();
    compiled.sort_by_key(|&(index, _)| index);
    combine::combine(&plan, compiled.into_iter().map(|(_, object)| object).collect::<Result<_, _>>()?)
}

/// Some of LLVM's passes recurse over the length of a function. All of a stack counts towards a limit such as `ulimit -v`.
fn llvm_stack(cost: usize) -> usize {
    ((8 << 20) + cost * 512).min(256 << 20)
}
