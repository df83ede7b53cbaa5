//! Records what the probes of an instrumented program see, and adds it to a profile on disk.

mod file;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::HashMap;
use ingot_core::abi::description::FunctionInfo;
use ingot_core::abi::{Representation, ShapeId};
use ingot_core::intrinsics::MODULES;
use ingot_core::prelude::*;
use ingot_core::{function, output, typed_array};
use ingot_profile::{Fingerprint, Function, Kind, MAX_OBJECTS, Plan, Profile};

/// The profile is also saved after this many observations, for the sake of a server that is ended by a signal.
const SAVE_PERIOD: u64 = 1 << 26;

#[unsafe(export_name = "ingot_part_recorder")]
static PART: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:recorder", &RECORDER)])] };
static RECORDER: Intrinsic = Intrinsic::object(&[Builtin::method("start", 1, start)]);

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

#[derive(Clone, Default)]
struct Probe {
    count: u64,
    /// Nearly always, a value is like the one before.
    last: Option<Sample>,
    samples: Vec<Sample>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sample {
    Kind(Kind),
    Static(u32),
    Closure(*const FunctionInfo),
}

struct Recording {
    plan: Plan,
    probes: Vec<Probe>,
    closures: HashMap<*const FunctionInfo, Fingerprint>,
    observations: u64,
    path: PathBuf,
}

fn start(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let plan = match Plan::from_text(&args.get(0).to_string(cx)?.to_string()) {
        Ok(plan) => plan,
        Err(error) => return cx.type_error(error),
    };
    let count: u32 = plan.functions.iter().map(|function| function.blocks + function.sites).sum();
    let (probes, closures) = (vec![Probe::default(); count as usize], HashMap::default());
    RECORDING.set(Some(Recording { plan, probes, closures, observations: 0, path: file::path() }));
    cx.process.observer = Some(observe);
    cx.process.before_exit =
        Some(|| RECORDING.with_borrow_mut(|recording| recording.iter_mut().for_each(Recording::save)));
    Ok(Value::UNDEFINED)
}

fn observe(probe: u32, value: Value) {
    RECORDING.with_borrow_mut(|recording| recording.iter_mut().for_each(|recording| recording.observe(probe, value)));
}

fn number_kind(value: Value) -> Kind {
    match value.as_integer().map(|integer| (integer.unsigned_abs() >> 20, integer < 0)) {
        Some((0, false)) => Kind::Small,
        Some((0, true)) => Kind::NegativeSmall,
        Some((..0x1000, false)) => Kind::Large,
        Some((..0x1000, true)) => Kind::NegativeLarge,
        _ => Kind::Float,
    }
}

impl Recording {
    fn observe(&mut self, index: u32, value: Value) {
        let sample = self.sample(value);
        let probe = &mut self.probes[index as usize];
        probe.count += 1;
        if let Some(new) = sample.filter(|&new| probe.last != sample && !probe.samples.contains(&new)) {
            let is_full = probe.samples.len() > 4 * MAX_OBJECTS;
            let new = if is_full { Sample::Kind(Kind::Other) } else { new };
            probe.samples.extend(Some(new).filter(|new| !probe.samples.contains(new)));
            if let (Sample::Closure(code), Some(&fingerprint)) = (new, self.plan.closures.get(&index)) {
                self.closures.insert(code, fingerprint);
            }
        }
        probe.last = sample;
        self.observations += 1;
        if self.observations.is_multiple_of(SAVE_PERIOD) {
            self.save();
        }
    }

    /// `None` for the hole.
    fn sample(&self, value: Value) -> Option<Sample> {
        let Some(shape) = value.as_cell().map(|cell| cell.shape()) else {
            return Some(Sample::Kind(match value {
                Value::HOLE => return None,
                Value::UNDEFINED => Kind::Undefined,
                Value::NULL => Kind::Null,
                _ if value.is_number() => number_kind(value),
                _ => Kind::Boolean,
            }));
        };
        let position = shape.0.wrapping_sub(ShapeId::FIRST_STATIC.0);
        Some(Sample::Kind(match shape {
            _ if (position as usize) < self.plan.shapes.len() => return Some(Sample::Static(position)),
            _ if shape.is_string() => Kind::String,
            _ if shape == ShapeId::array(Representation::Integer) => Kind::IntegerArray,
            _ if shape == ShapeId::array(Representation::Float) => Kind::FloatArray,
            _ if shape == ShapeId::array(Representation::Tagged) => Kind::TaggedArray,
            ShapeId::MAP => Kind::Map,
            ShapeId::SET => Kind::Set,
            _ if let Some(info) = function::info_of(value) => return Some(Sample::Closure(info)),
            ShapeId::BUFFER => Kind::Other,
            _ => typed_array::kind_of(shape).map_or(Kind::Other, |kind| Kind::TypedArray(kind as u8)),
        }))
    }

    fn kinds(&self, probe: &Probe) -> BTreeSet<Kind> {
        let mut kinds = BTreeSet::new();
        for &sample in &probe.samples {
            match sample {
                Sample::Kind(kind) => kinds.extend([kind]),
                Sample::Static(position) => kinds.extend(&self.plan.shapes[position as usize]),
                Sample::Closure(code) => {
                    kinds.extend([self.closures.get(&code).copied().map_or(Kind::Other, Kind::Closure)])
                }
            }
        }
        if kinds.range(Kind::TypedArray(0)..).count() > MAX_OBJECTS {
            kinds.retain(|&kind| kind < Kind::TypedArray(0));
            kinds.insert(Kind::Other);
        }
        kinds
    }

    /// Adds what has been counted since the last time.
    fn save(&mut self) {
        let (mut profile, mut probes) = (Profile::default(), self.probes.iter());
        for planned in &self.plan.functions {
            let counts = (0..planned.blocks).zip(probes.by_ref().take(planned.blocks as usize));
            let blocks = counts.map(|(block, probe)| (block, probe.count)).filter(|&(_, count)| count > 0).collect();
            let seen = (0..planned.sites).zip(probes.by_ref().take(planned.sites as usize));
            let sites = seen.map(|(site, probe)| (site, self.kinds(probe))).filter(|(_, kinds)| !kinds.is_empty());
            profile.functions.insert(planned.fingerprint, Function { blocks, sites: sites.collect() });
        }
        self.probes.iter_mut().for_each(|probe| probe.count = 0);
        if let Err(error) = file::add(&self.path, profile) {
            let message = format!("ingot: cannot add to the profile {}: {error}\n", self.path.display());
            output::write_stderr(message.as_bytes());
        }
    }
}
