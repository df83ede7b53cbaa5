//! Every program in `test-files` lowers to ops that obey the rules.

use std::path::{Path, PathBuf};

use ingot_frontend::{Options, compile};

fn programs(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let is_source =
            path.extension().is_some_and(|found| ["ts", "tsx", "js", "cjs", "mjs"].iter().any(|known| found == *known));
        if path.is_dir() {
            programs(&path, found);
        } else if is_source && path.with_extension("out").exists() {
            found.push(path);
        }
    }
}

#[test]
fn test_files_lower_to_valid_ops() {
    let mut paths = vec![];
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-files");
    programs(&root, &mut paths);
    paths.retain(|path| !path.starts_with(root.join("packages")));
    assert!(paths.len() > 100);
    let check = |path: &PathBuf| {
        let output = compile(path, &Options::default()).map_err(|failure| failure.to_string());
        let error = output.and_then(|output| ingot_ir::ops::verify(&output.program)).err()?;
        Some(format!("{}: {error}", path.display()))
    };
    let failures: Vec<_> = paths.iter().filter_map(check).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
