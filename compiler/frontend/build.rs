//! Makes a release build embed the library again when a file is added to it. A development build reads it from disk.

fn main() {
    let is_release = std::env::var("PROFILE").is_ok_and(|profile| profile == "release");
    println!("cargo::rerun-if-changed={}", if is_release { "../../runtime/lib" } else { "build.rs" });
}
