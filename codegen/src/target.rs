//! The machines that ingot compiles for, and running LLVM for one.

use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{self, CodeModel, FileType, InitializationConfig, RelocMode, TargetMachine, TargetTriple};
use target_lexicon::{Aarch64Architecture, Architecture, OperatingSystem, Triple};

use crate::Error;

pub struct Target {
    triple: String,
    cpu: &'static str,
    features: &'static str,
}

/// How hard LLVM works on a module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    Quick,
    Frugal,
    Full,
}

impl Target {
    pub fn new(triple: &Triple) -> Result<Self, Error> {
        let (cpu, features) = match (triple.architecture, triple.operating_system) {
            // Without the second feature, each 64-bit division first tests whether 32 bits would do, which
            // costs more than it saves on current processors.
            (Architecture::X86_64, OperatingSystem::Linux) => ("x86-64-v2", "-idivq-to-divl,-slow-unaligned-mem-32"),
            (Architecture::Aarch64(Aarch64Architecture::Aarch64), OperatingSystem::Linux) => ("generic", ""),
            _ => return Err(Error(format!("the target {triple} is not supported: only x86_64 and aarch64 Linux are"))),
        };
        static INITIALIZE: Once = Once::new();
        INITIALIZE.call_once(|| {
            targets::Target::initialize_x86(&InitializationConfig::default());
            targets::Target::initialize_aarch64(&InitializationConfig::default());
        });
        Ok(Self { triple: triple.to_string(), cpu, features })
    }

    /// Makes `module` one for this target, and returns the machine that compiles it.
    pub(crate) fn prepare(&self, module: &Module, effort: Effort) -> Result<TargetMachine, Error> {
        let triple = TargetTriple::create(&self.triple);
        let level = match effort {
            Effort::Quick => OptimizationLevel::None,
            Effort::Frugal => OptimizationLevel::Less,
            Effort::Full => OptimizationLevel::Default,
        };
        let machine = targets::Target::from_triple(&triple)
            .map_err(llvm_error)?
            .create_target_machine(&triple, self.cpu, self.features, level, RelocMode::Static, CodeModel::Small)
            .ok_or_else(|| Error(format!("LLVM cannot compile for {}", self.triple)))?;
        module.set_triple(&triple);
        module.set_data_layout(&machine.get_target_data().get_data_layout());
        Ok(machine)
    }
}

pub(crate) fn compile(module: &Module, machine: &TargetMachine, effort: Effort) -> Result<Vec<u8>, Error> {
    if effort == Effort::Full {
        let options = PassBuilderOptions::create();
        options.set_loop_vectorization(true);
        options.set_loop_unrolling(true);
        module.run_passes("default<O2>", machine, options).map_err(llvm_error)?;
    }
    Ok(machine.write_to_memory_buffer(module, FileType::Object).map_err(llvm_error)?.as_slice().to_vec())
}

pub(crate) fn llvm_error(message: impl ToString) -> Error {
    Error(format!("LLVM failed, which is a bug in ingot: {}", message.to_string()))
}
