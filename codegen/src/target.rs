//! The machines that ingot compiles for, and running LLVM for one.

use std::sync::Once;

use ingot_abi::cpu::{self, DEFAULT_LEVEL, HIGHEST_LEVEL};
use inkwell::OptimizationLevel;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{self, CodeModel, FileType, InitializationConfig, RelocMode, TargetMachine, TargetTriple};
use target_lexicon::{Aarch64Architecture, Architecture, Environment, OperatingSystem, Triple};

use crate::Error;

/// Whatever turns a module into an object is in this file, so its text is part of the key of each object.
pub(crate) const RECIPE: &str = include_str!("target.rs");

/// The processors that can be named, by the level of x86-64 that they have.
const PROCESSORS: [(u32, &[&str]); 3] = [
    (2, &["x86-64-v2", "nehalem", "westmere", "sandybridge", "ivybridge"]),
    (3, &["x86-64-v3", "haswell", "broadwell", "skylake", "alderlake", "raptorlake", "znver1", "znver2", "znver3"]),
    (4, &["x86-64-v4", "skylake-avx512", "cascadelake", "icelake-server", "sapphirerapids", "znver4", "znver5"]),
];

#[derive(Hash)]
pub struct Target {
    triple: String,
    /// The level of x86-64 whose instructions are used. `None` for AArch64.
    level: Option<u32>,
    /// The processor whose timings choose among those instructions, if one was asked for.
    tuning: Option<String>,
}

/// How LLVM works on a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Effort {
    Data,
    Quick,
    Frugal,
    /// The code of a regular expression is good once its registers are out of memory.
    Pattern,
    Full,
}

impl Target {
    /// `cpu` is `native`, or the name of a processor or of a level of x86-64.
    pub fn new(triple: &Triple, cpu: Option<&str>) -> Result<Self, Error> {
        let is_x86 = match (triple.architecture, triple.operating_system, triple.environment) {
            (Architecture::X86_64, OperatingSystem::Linux, Environment::Gnu) => true,
            (Architecture::Aarch64(Aarch64Architecture::Aarch64), OperatingSystem::Linux, Environment::Gnu) => false,
            _ => {
                let supported = "the targets are x86_64-unknown-linux-gnu and aarch64-unknown-linux-gnu";
                return Err(Error(format!("the target {triple} is not supported\n{supported}")));
            }
        };
        static INITIALIZE: Once = Once::new();
        INITIALIZE.call_once(|| {
            targets::Target::initialize_x86(&InitializationConfig::default());
            targets::Target::initialize_aarch64(&InitializationConfig::default());
        });
        let (level, tuning) = match cpu {
            None => (DEFAULT_LEVEL, None),
            Some(_) if !is_x86 => return Err(Error(format!("no processor can be chosen for {triple}"))),
            Some("native") => {
                let level = (DEFAULT_LEVEL..=HIGHEST_LEVEL).rfind(|&level| cpu::missing_features(level).is_empty());
                let level = level.ok_or_else(|| Error(format!("this machine's processor is not one for {triple}")))?;
                (level, Some(TargetMachine::get_host_cpu_name().to_string()))
            }
            Some(name) => (level_of(name)?, Some(name.to_owned())),
        };
        Ok(Self { triple: triple.to_string(), level: is_x86.then_some(level), tuning })
    }

    pub(crate) fn architecture(&self) -> object::Architecture {
        if self.level.is_some() { object::Architecture::X86_64 } else { object::Architecture::Aarch64 }
    }

    /// The level that the executable must check for when it starts.
    pub(crate) fn uncommon_level(&self) -> Option<u32> {
        self.level.filter(|&level| level > DEFAULT_LEVEL)
    }

    pub(crate) fn tuning(&self) -> Option<&str> {
        self.tuning.as_deref()
    }

    /// Makes `module` one for this target, and returns the machine that compiles it.
    pub(crate) fn prepare(&self, module: &Module, effort: Effort) -> Result<TargetMachine, Error> {
        let triple = TargetTriple::create(&self.triple);
        // Without the first feature, each 64-bit division first tests whether 32 bits would do, which
        // costs more than it saves on current processors.
        let features = if self.level.is_some() { "-idivq-to-divl,-slow-unaligned-mem-32" } else { "" };
        // The data has `main`, which must run on any processor to say that it is the wrong one.
        let level = self.level.map(|level| if effort == Effort::Data { DEFAULT_LEVEL } else { level });
        let cpu = level.map_or_else(|| "generic".to_owned(), |level| format!("x86-64-v{level}"));
        let level = match effort {
            Effort::Data | Effort::Quick => OptimizationLevel::None,
            Effort::Frugal | Effort::Pattern => OptimizationLevel::Less,
            Effort::Full => OptimizationLevel::Default,
        };
        // Unoptimised, an absolute address takes ten bytes of code, and a relative one seven.
        let addresses = if effort == Effort::Quick { RelocMode::PIC } else { RelocMode::Static };
        let machine = targets::Target::from_triple(&triple)
            .map_err(llvm_error)?
            .create_target_machine(&triple, &cpu, features, level, addresses, CodeModel::Small)
            .ok_or_else(|| Error(format!("LLVM cannot compile for {}", self.triple)))?;
        module.set_triple(&triple);
        module.set_data_layout(&machine.get_target_data().get_data_layout());
        Ok(machine)
    }
}

fn level_of(processor: &str) -> Result<u32, Error> {
    PROCESSORS.iter().find(|(_, names)| names.contains(&processor)).map(|&(level, _)| level).ok_or_else(|| {
        let known = PROCESSORS.map(|(_, names)| names.join(", ")).join(", ");
        Error(format!("the processor {processor} is not known\nchoose one of native, {known}"))
    })
}

pub(crate) fn compile(module: &Module, machine: &TargetMachine, effort: Effort) -> Result<Vec<u8>, Error> {
    if effort == Effort::Full {
        let options = PassBuilderOptions::create();
        options.set_loop_vectorization(true);
        options.set_loop_unrolling(true);
        // Packing two tagged numbers into a vector costs more than the arithmetic that it saves.
        options.set_loop_slp_vectorization(false);
        module.run_passes("default<O2>", machine, options).map_err(llvm_error)?;
    } else if effort == Effort::Pattern {
        let passes = "function(sroa,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,adce,simplifycfg)";
        module.run_passes(passes, machine, PassBuilderOptions::create()).map_err(llvm_error)?;
    }
    Ok(machine.write_to_memory_buffer(module, FileType::Object).map_err(llvm_error)?.as_slice().to_vec())
}

/// That of the library that is loaded.
pub fn llvm_version() -> String {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    format!("{major}.{minor}.{patch}")
}

pub(crate) fn llvm_error(message: impl ToString) -> Error {
    Error(format!("LLVM failed, which is a bug in ingot: {}", message.to_string()))
}
