//! Linking a program's objects with the runtime, through the system's C compiler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::archive::Archive;

/// What Rust's standard library needs. The linker drops those that a program does not use.
const SYSTEM_LIBRARIES: [&str; 5] = ["-lm", "-lpthread", "-ldl", "-lrt", "-lutil"];

/// Nothing unwinds: only debuggers, profilers and the backtrace of a panic read these tables.
const DISCARD_UNWIND_TABLES: &str =
    "SECTIONS { /DISCARD/ : { *(.eh_frame) *(.gcc_except_table*) } } INSERT AFTER .text;";

/// Whether an executable has the names of its functions and its unwind tables, which are a quarter of a small one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbols {
    Keep,
    Strip,
}

/// Links `objects`, as codegen emits them for the host, into the executable `output`.
pub fn link(object: &[u8], output: &Path, symbols: Symbols) -> Result<()> {
    let scratch = tempfile::tempdir().context("cannot create a temporary directory")?;
    let runtime = Archive::runtime(scratch.path()).context("cannot unpack the runtime")?;
    let mut command = c_compiler(scratch.path())?;
    let path = scratch.path().join("program.o");
    fs::write(&path, object).with_context(|| format!("cannot write {}", path.display()))?;
    command.arg(path);
    command.arg(runtime.path()).arg("-o").arg(output);
    // Each shared library costs start-up time, and libgcc would be loaded only to print a backtrace.
    command.args(["-no-pie", "-static-libgcc", "-Wl,--gc-sections,--as-needed"]).args(SYSTEM_LIBRARIES);
    if symbols == Symbols::Strip {
        let script = scratch.path().join("strip.ld");
        fs::write(&script, DISCARD_UNWIND_TABLES).with_context(|| format!("cannot write {}", script.display()))?;
        command.args([concat!("-Wl,--strip-all", env!("INGOT_PLAIN_FAILURES")), "-T"]).arg(script);
    }
    if let Some(directory) = lld_directory() {
        command.arg("-fuse-ld=lld").arg("-B").arg(directory);
    }

    let name = command.get_program().to_string_lossy().into_owned();
    let result = command.output().map_err(|error| {
        anyhow::anyhow!("cannot run the C compiler `{name}` to link: {error}\ninstall gcc or clang, or name one in CC")
    })?;
    ensure!(
        result.status.success(),
        "linking with `{name}` failed\n{}",
        String::from_utf8_lossy(&result.stderr).trim()
    );
    Ok(())
}

fn c_compiler(scratch: &Path) -> Result<Command> {
    let host = env!("INGOT_HOST");
    let mut build = cc::Build::new();
    build.host(host).target(host).opt_level(0).debug(false).out_dir(scratch).no_default_flags(true);
    // These would print instructions for Cargo on standard output.
    build.cargo_metadata(false).cargo_warnings(false).cargo_output(false).emit_rerun_if_env_changed(false);
    Ok(build.try_get_compiler().context("cannot find a C compiler to link with")?.to_command())
}

/// A directory with `ld.lld`, which links several times faster than GNU ld. Debian has only a
/// versioned name on the `PATH`, which links to such a directory.
fn lld_directory() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path)
        .flat_map(|directory| {
            let versioned = fs::canonicalize(directory.join("ld.lld-22")).ok();
            [Some(directory), versioned.and_then(|lld| Some(lld.parent()?.to_owned()))]
        })
        .flatten()
        .find(|directory| directory.join("ld.lld").is_file())
}
