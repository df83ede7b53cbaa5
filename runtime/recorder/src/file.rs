//! The profile on disk, which several processes may add to at once.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use ingot_profile::Profile;

/// It is absolute, since the program may change its directory.
pub fn path() -> PathBuf {
    let named = || Some(Path::new(env::current_exe().ok()?.file_name()?).with_added_extension("profile"));
    let given = env::var_os("INGOT_PROFILE").filter(|path| !path.is_empty());
    let path = given.map(PathBuf::from).or_else(named).unwrap_or_else(|| "ingot.profile".into());
    std::path::absolute(&path).unwrap_or(path)
}

/// Leaves a file that is no profile as it is.
pub fn add(path: &Path, mut profile: Profile) -> io::Result<()> {
    // The file itself is replaced, and a lock would not outlast that.
    let directory = File::open(path.parent().unwrap_or(path))?;
    directory.lock()?;
    match fs::read(path) {
        Ok(bytes) if !bytes.is_empty() => profile.merge(Profile::parse(&bytes).map_err(io::Error::other)?),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let draft = path.with_added_extension("draft");
    fs::write(&draft, profile.to_bytes())
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))
}
