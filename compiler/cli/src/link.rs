//! Linking a program's objects with the runtime, through the system's C compiler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use target_lexicon::Triple;

use crate::cache::{Archive, Cache};
use crate::host;

/// What Rust's standard library needs. The linker drops those that a program does not use.
const SYSTEM_LIBRARIES: [&str; 5] = ["-lm", "-lpthread", "-ldl", "-lrt", "-lutil"];

/// Nothing unwinds: only debuggers, profilers and the backtrace of a panic read these tables. Without them, nothing
/// reaches the two functions through which the standard library refers to the unwinder.
const DISCARD_UNWINDING: &str = "rust_eh_personality = 0; _Unwind_Resume = 0;
    SECTIONS { /DISCARD/ : { *(.eh_frame) *(.gcc_except_table*) } } INSERT AFTER .text;";

/// What an executable says of its own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbols {
    /// Nothing. Names and unwind tables are a quarter of a small executable.
    Strip,
    /// The names, added to what is otherwise a stripped executable.
    Names,
    /// All that a debugger or a profiler needs.
    Debug,
}

/// How objects become executables.
#[derive(Clone, Debug, Hash)]
pub struct Linker {
    pub target: Triple,
    pub symbols: Symbols,
    /// Whether the C library is linked in too.
    pub is_static: bool,
    /// An archive to take in place of the embedded runtime.
    pub runtime: Option<PathBuf>,
}

impl Default for Linker {
    fn default() -> Self {
        Self { target: host(), symbols: Symbols::Strip, is_static: false, runtime: None }
    }
}

impl Linker {
    /// Fails if there is no runtime for the target.
    pub fn check_target(&self) -> Result<()> {
        ensure!(
            self.runtime.is_some() || self.is_for_host(),
            "cannot link for {}: this ingot has a runtime for {} only\n\
             name one for that target with --runtime, or write an object file with `--emit obj`",
            self.target,
            host(),
        );
        Ok(())
    }

    /// The vendor makes no difference.
    fn is_for_host(&self) -> bool {
        Triple { vendor: host().vendor, ..self.target.clone() } == host()
    }

    /// Links `object`, as codegen emits it, into the executable `output`.
    pub fn link(&self, object: &[u8], output: &Path, cache: &Cache) -> Result<()> {
        let scratch = tempfile::tempdir().context("cannot create a temporary directory")?;
        let write = |name: &str, contents: &[u8]| {
            let path = scratch.path().join(name);
            fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display())).map(|()| path)
        };
        let mut command = self.c_compiler(scratch.path())?;
        command.arg(write("program.o", object)?);
        let embedded = self.runtime.is_none().then(|| Archive::runtime(cache, scratch.path()));
        let embedded = embedded.transpose().context("cannot unpack the runtime")?;
        let linked = scratch.path().join("program");
        command.args(&self.runtime).args(embedded.as_ref().map(Archive::path)).arg("-o").arg(&linked);
        // Each shared library costs start-up time, and libgcc would be loaded only to print a backtrace.
        command.args(["-no-pie", "-static-libgcc", "-Wl,--gc-sections,--as-needed"]).args(SYSTEM_LIBRARIES);
        command.args(self.is_static.then_some("-static"));
        if self.symbols != Symbols::Debug {
            let strip = if self.symbols == Symbols::Strip { "--strip-all" } else { "--strip-debug" };
            command.arg(format!("-Wl,{strip}{}", env!("INGOT_PLAIN_FAILURES")));
            // The start-up code of a static executable registers its unwind tables.
            if !self.is_static {
                command.arg("-T").arg(write("strip.ld", DISCARD_UNWINDING.as_bytes())?);
            }
        }
        if let Some(directory) = lld_directory() {
            command.arg("-fuse-ld=lld").arg("-B").arg(directory);
            // Each crate has copies of its own of generic code. Nothing relies on the address of a function of Rust.
            command.args((self.symbols != Symbols::Debug).then_some("-Wl,--icf=all"));
        }

        let name = command.get_program().to_string_lossy().into_owned();
        let result = command.output().map_err(|error| {
            anyhow::anyhow!(
                "cannot run the C compiler `{name}` to link: {error}\ninstall gcc or clang, or name one in CC"
            )
        })?;
        ensure!(
            result.status.success(),
            "linking with `{name}` failed\n{}",
            String::from_utf8_lossy(&result.stderr).trim()
        );
        // Linkers write through a mapping, which leaves the file cached page by page. A copy starts 5% sooner.
        fs::copy(linked, output).map(drop).context("cannot write the output")
    }

    pub(crate) fn c_compiler(&self, scratch: &Path) -> Result<Command> {
        let host = env!("INGOT_HOST");
        let target = if self.is_for_host() {
            host.to_owned()
        } else {
            format!("{}-unknown-linux-gnu", self.target.architecture)
        };
        let mut build = cc::Build::new();
        build.host(host).target(&target).opt_level(0).debug(false).out_dir(scratch).no_default_flags(true);
        // These would print instructions for Cargo on standard output.
        build.cargo_metadata(false).cargo_warnings(false).cargo_output(false).emit_rerun_if_env_changed(false);
        Ok(build.try_get_compiler().context("cannot find a C compiler to link with")?.to_command())
    }
}

/// A directory with `ld.lld`, which links several times faster than GNU ld. Debian has only a
/// versioned name on the `PATH`, which links to such a directory.
pub(crate) fn lld_directory() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path)
        .flat_map(|directory| {
            let versioned = fs::canonicalize(directory.join("ld.lld-22")).ok();
            [Some(directory), versioned.and_then(|lld| Some(lld.parent()?.to_owned()))]
        })
        .flatten()
        .find(|directory| directory.join("ld.lld").is_file())
}
