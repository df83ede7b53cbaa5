//! `ingot doctor`: trying out all that a build needs of this machine.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::link::lld_directory;
use crate::{Job, Linker, Session, host};

/// Writes a line for each check, and fails if ingot cannot build programs here.
pub fn examine(session: &Session, out: &mut dyn Write) -> Result<()> {
    let scratch = tempfile::tempdir()
        .context("cannot create a temporary directory\nset TMPDIR to a directory that can be written")?;
    let scratch = scratch.path();
    let version = format!("{} for {}, with LLVM {}", env!("CARGO_PKG_VERSION"), host(), ingot_codegen::llvm_version());
    let lld = lld_directory().map(|directory| directory.join("ld.lld").display().to_string());
    let static_build = || {
        trial(session, scratch, true).context("--static needs the C library as an archive (libc6-dev, glibc-static)")
    };
    let checks = [
        ("ingot", true, Ok(version)),
        ("C compiler", true, c_compiler(scratch)),
        ("lld", false, lld.context("not found, so links are slower; install lld")),
        ("cache", false, cache(session)),
        ("build and run", true, trial(session, scratch, false)),
        ("static build", false, static_build()),
    ];
    let mut is_healthy = true;
    for (subject, is_needed, outcome) in checks {
        let (verdict, detail) = match outcome {
            Ok(detail) => ("ok", detail),
            Err(error) => (if is_needed { "error" } else { "warning" }, format!("{error:#}")),
        };
        is_healthy &= verdict != "error";
        writeln!(out, "{verdict:8} {subject:14} {}", detail.replace('\n', &format!("\n{:24}", "")))?;
    }
    ensure!(is_healthy, "ingot cannot build programs on this machine");
    Ok(())
}

fn c_compiler(scratch: &Path) -> Result<String> {
    let mut command = Linker::default().c_compiler(scratch)?;
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command
        .arg("--version")
        .output()
        .with_context(|| format!("install gcc or clang, or name one in CC: cannot run `{name}`"))?;
    Ok(String::from_utf8_lossy(&output.stdout).lines().next().map_or(name, str::to_owned))
}

fn cache(session: &Session) -> Result<String> {
    let directory = session.cache.directory().context("there is none, so every build is cold; set INGOT_CACHE_DIR")?;
    let probe = fs::create_dir_all(directory).and_then(|()| tempfile::tempfile_in(directory));
    probe.with_context(|| format!("{} cannot be written, so every build is cold", directory.display()))?;
    Ok(directory.display().to_string())
}

fn trial(session: &Session, scratch: &Path, is_static: bool) -> Result<String> {
    let (entry, executable) = (scratch.join("trial.mts"), scratch.join("trial"));
    fs::write(&entry, "const answer: number = 6 * 7;\nconsole.log(answer);\n")?;
    let linker = Linker { is_static, ..Linker::default() };
    let job = Job { linker, ..Job::new(entry) };
    job.compile(session, None, executable.clone())?;
    let output = Command::new(&executable).output().context("cannot start the executable")?;
    ensure!(
        output.stdout == b"42\n",
        "the executable failed ({})\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(format!("a small program takes {}", crate::Size(fs::metadata(executable)?.len())))
}
