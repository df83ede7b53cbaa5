//! Fingerprints the code that translates, for the keys of `shortcut`.

use std::fs;

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

fn main() {
    let mut hasher = Xxh3::new();
    for root in ["src", "../compiler/ir/src", "../runtime/abi/src", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={root}");
        let entries =
            WalkDir::new(root).sort_by_file_name().into_iter().map(|entry| entry.expect("the sources are there"));
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            hasher.update(&fs::read(file.path()).expect("the sources are readable"));
        }
    }
    println!("cargo::rustc-env=INGOT_TRANSLATOR_KEY={:032x}", hasher.digest128());
}
