//! Builds the runtime archive that the `ingot` executable embeds.
//!
//! The archive needs a profile of its own (no unwinding, and optimised even in a development build),
//! and Cargo cannot depend on a static library, so this runs a second Cargo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let workspace = Path::new(&variable("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the workspace").to_owned();
    let out_dir = PathBuf::from(variable("OUT_DIR"));
    // `OUT_DIR` is `TARGET_DIR/PROFILE/build/PACKAGE/out`. Beside the profiles, the runtime outlives this script's directory.
    let target_dir = out_dir.ancestors().nth(4).expect("the target directory").join("runtime");
    println!("cargo::rerun-if-env-changed=INGOT_RELEASE_RUNTIME");
    let is_release = variable("PROFILE") == "release" || env::var_os("INGOT_RELEASE_RUNTIME").is_some();
    let profile = if is_release { "runtime" } else { "runtime-dev" };

    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--package", "ingot-runtime", "--profile", profile]).current_dir(&workspace);
    cargo.arg("--target-dir").arg(&target_dir);
    // This also displaces Clippy, which would lint the runtime and make the next real build start again.
    cargo.env("RUSTC_WORKSPACE_WRAPPER", workspace.join("runtime/rustc-flags")).env_remove("CARGO_BUILD_TARGET");
    let mut products = target_dir;
    if variable("TARGET") != variable("HOST") {
        cargo.args(["--target", &variable("TARGET")]);
        products.push(variable("TARGET"));
    }
    assert!(cargo.status().expect("Cargo runs").success(), "the runtime does not build");

    let built = products.join(profile).join("libingot_runtime.a");
    let archive = fs::read(&built).expect("the archive is built");
    let embedded = out_dir.join("runtime.a");
    fs::write(&embedded, &archive).expect("the output directory is writable");
    println!("cargo::rustc-env=INGOT_RUNTIME_ARCHIVE={}", embedded.display());
    println!("cargo::rustc-env=INGOT_RUNTIME_KEY={:032x}", xxhash_rust::xxh3::xxh3_128(&archive));
    println!("cargo::rustc-env=INGOT_PLAIN_FAILURES={}", plain_failure_flags(&archive));
    println!("cargo::rustc-env=INGOT_HOST={}", variable("TARGET"));

    let dependencies = fs::read_to_string(built.with_extension("d")).expect("Cargo lists the sources");
    let sources = dependencies.split_once(": ").expect("a rule of Make").1.trim().replace("\\ ", "\0");
    let sources = sources.split(' ').map(|source| source.replace('\0', " "));
    let folders = fs::read_dir(workspace.join("runtime")).expect("the runtime's crates").flatten();
    let manifests = folders.map(|folder| folder.path().join("Cargo.toml")).filter(|manifest| manifest.exists());
    for path in sources.map(PathBuf::from).chain(manifests).chain(["Cargo.toml", "Cargo.lock"].map(PathBuf::from)) {
        println!("cargo::rerun-if-changed={}", workspace.join(path).display());
    }
}

/// The linker's flags that send panics and failed allocations to the runtime's own handlers. Those of the standard
/// library can print a backtrace, which takes 200 KB of code. Their symbols differ between versions of Rust.
fn plain_failure_flags(archive: &[u8]) -> String {
    let handlers = [("rust_begin_unwind", "ingot_panic"), ("__rust_alloc_error_handler", "ingot_out_of_memory")];
    let flags = handlers.iter().filter_map(|(original, handler)| {
        let mut symbols = archive.split(|&byte| byte == 0);
        let symbol = symbols.find(|symbol| symbol.starts_with(b"_R") && symbol.ends_with(original.as_bytes()))?;
        // GNU ld takes nothing from an archive for the sake of a `--defsym` alone.
        Some(format!(",--undefined={handler},--wrap={0},--defsym=__wrap_{0}={handler}", str::from_utf8(symbol).ok()?))
    });
    flags.collect()
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}
