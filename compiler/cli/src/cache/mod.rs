//! What one build leaves for the next: objects, the programs of `ingot run`, and the unpacked runtime.
//!
//! A file is named for what it was made from, and appears by a rename. An object also carries a checksum, since a crash
//! of the system can leave a renamed file without its contents. So builds need no locks against one another, and one that
//! is killed or runs out of space leaves nothing that another would trust. No failure of the cache fails a build.

mod archive;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;
use std::{env, fmt};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_128;

pub use self::archive::{Archive, RUNTIME_KEY};

const DEFAULT_LIMIT: u64 = 1 << 30;
/// Each has its share of the limit, so that a build lists only the few that it has added to.
const SHARDS: u8 = 16;
const OBJECTS: &str = "objects";
const PROGRAMS: &str = "programs";

pub struct Cache {
    /// `None` if the environment names no place for it.
    directory: Option<PathBuf>,
    /// The most bytes of objects that are kept. Programs get a quarter as much.
    limit: u64,
    /// The shards that have grown since they were last trimmed.
    grown: Mutex<BTreeSet<PathBuf>>,
}

impl Cache {
    pub fn from_environment() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let path = |name| variable(name).map(PathBuf::from);
        let user_cache = || path("XDG_CACHE_HOME").or_else(|| Some(path("HOME")?.join(".cache")));
        let limit = variable("INGOT_CACHE_SIZE").map_or(Ok(DEFAULT_LIMIT), |text| {
            let size = text.to_str().and_then(parse_size);
            size.with_context(|| format!("INGOT_CACHE_SIZE is {text:?}, which is no size\nan example is 500M"))
        })?;
        Ok(Self::new(path("INGOT_CACHE_DIR").or_else(|| Some(user_cache()?.join("ingot"))), limit))
    }

    fn new(directory: Option<PathBuf>, limit: u64) -> Self {
        Self { directory, limit, grown: Mutex::default() }
    }

    pub fn directory(&self) -> Option<&Path> {
        self.directory.as_deref()
    }

    fn shard(&self, index: u8) -> Option<PathBuf> {
        Some(self.directory()?.join(OBJECTS).join(format!("{index:x}")))
    }

    fn object_path(&self, key: u128) -> Option<PathBuf> {
        Some(self.shard(key as u8 % SHARDS).filter(|_| self.limit > 0)?.join(format!("{key:032x}")))
    }

    pub fn recall(&self, key: u128) -> Option<Vec<u8>> {
        let path = self.object_path(key)?;
        let mut object = fs::read(&path).ok()?;
        let checksum = object.split_off(object.len().checked_sub(size_of::<u128>())?);
        (checksum == xxh3_128(&object).to_le_bytes()).then(|| {
            touch(&path);
            object
        })
    }

    /// Call [`Cache::trim`] afterwards.
    pub fn keep(&self, key: u128, object: &[u8]) {
        let Some(path) = self.object_path(key) else { return };
        let shard = path.parent().expect("an object is in a shard");
        self.grown.lock().expect("nothing panics with the lock").insert(shard.to_owned());
        let write = || -> io::Result<File> {
            fs::create_dir_all(shard)?;
            let mut draft = tempfile::NamedTempFile::new_in(shard)?;
            draft.write_all(object)?;
            draft.write_all(&xxh3_128(object).to_le_bytes())?;
            Ok(draft.persist(&path)?)
        };
        _ = write();
    }

    /// Brings what has grown back within the limit.
    pub fn trim(&self) {
        for shard in std::mem::take(&mut *self.grown.lock().expect("nothing panics with the lock")) {
            evict(files_in(&shard), self.limit / u64::from(SHARDS));
        }
    }

    /// Where the program with this key is, or is to be put. This makes room for it.
    pub fn program_path(&self, key: u128) -> Option<PathBuf> {
        let directory = self.directory()?.join(PROGRAMS);
        let path = directory.join(format!("{key:032x}"));
        if !touch(&path) {
            fs::create_dir_all(&directory).ok()?;
            evict(files_in(&directory), self.limit / 4);
        }
        Some(path)
    }

    /// The files of each kind. Nothing else in the directory is ingot's.
    fn contents(&self) -> [(&'static str, Vec<Entry>); 3] {
        let objects = (0..SHARDS).filter_map(|index| self.shard(index)).flat_map(|shard| files_in(&shard));
        let programs = self.directory().map(|directory| files_in(&directory.join(PROGRAMS)));
        let runtimes = self.directory().map(archive::files);
        [
            (OBJECTS, objects.collect()),
            (PROGRAMS, programs.unwrap_or_default()),
            ("runtimes", runtimes.unwrap_or_default()),
        ]
    }

    /// Deletes all that no build is using, and returns how many bytes that was.
    pub fn clear(&self) -> u64 {
        self.contents().into_iter().map(|(_, files)| evict(files, 0)).sum()
    }
}

impl fmt::Display for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(directory) = self.directory() else {
            return writeln!(f, "There is no cache: set INGOT_CACHE_DIR or HOME.");
        };
        writeln!(f, "directory  {}", directory.display())?;
        for ((kind, files), limit) in self.contents().into_iter().zip([self.limit, self.limit / 4, archive::LIMIT]) {
            let size = Size(files.iter().map(|file| file.size).sum());
            writeln!(f, "{kind:10} {}, {size} of {}", files.len(), Size(limit))?;
        }
        Ok(())
    }
}

/// A number of bytes, for a reader.
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|&(bits, _)| self.0 >> bits > 0);
        f.pad(&unit.map_or_else(
            || format!("{} B", self.0),
            |(bits, unit)| format!("{:.1} {unit}", self.0 as f64 / f64::from(1 << bits)),
        ))
    }
}

fn parse_size(text: &str) -> Option<u64> {
    let scaled =
        [('K', 10), ('M', 20), ('G', 30)].into_iter().find_map(|(unit, bits)| Some((text.strip_suffix(unit)?, bits)));
    let (digits, bits) = scaled.unwrap_or((text, 0));
    digits.parse::<u64>().ok()?.checked_mul(1 << bits)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    used: SystemTime,
    size: u64,
    path: PathBuf,
}

/// The drafts of builds that were killed are among them, and so age out like any other file.
fn files_in(directory: &Path) -> Vec<Entry> {
    let entry = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some(Entry { used: metadata.modified().ok()?, size: metadata.len(), path: entry.path() })
    };
    fs::read_dir(directory).into_iter().flatten().flatten().filter_map(entry).collect()
}

/// Marks a file as used, and tells whether it exists. The time only orders evictions, so a read-only cache still serves.
fn touch(path: &Path) -> bool {
    File::open(path).inspect(|file| _ = file.set_modified(SystemTime::now())).is_ok()
}

/// Deletes the least recently used files that nobody has locked until the rest fit in `limit`. Returns the bytes freed.
fn evict(mut files: Vec<Entry>, limit: u64) -> u64 {
    files.sort();
    let (total, mut freed) = (files.iter().map(|file| file.size).sum::<u64>(), 0);
    for Entry { size, path, .. } in files {
        let remove = |file: File| file.try_lock().is_ok() && fs::remove_file(&path).is_ok();
        if total - freed > limit && File::open(&path).is_ok_and(remove) {
            freed += size;
        }
    }
    freed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache(limit: u64) -> (tempfile::TempDir, Cache) {
        let directory = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(directory.path().to_owned()), limit);
        (directory, cache)
    }

    #[test]
    fn a_damaged_object_is_not_recalled() {
        let (_directory, cache) = cache(DEFAULT_LIMIT);
        cache.keep(7, b"an object of some length");
        assert_eq!(cache.recall(7).unwrap(), b"an object of some length");
        let path = cache.object_path(7).unwrap();
        let whole = fs::read(&path).unwrap();
        for damaged in [&[], &whole[..5], &whole[..30], &vec![0; whole.len()]] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(cache.recall(7), None);
        }
    }

    #[test]
    fn trimming_keeps_the_objects_that_were_used_last() {
        let (_directory, cache) = cache(u64::from(SHARDS) * 250);
        let keys = [1, 2, 3].map(|index| index * u128::from(SHARDS));
        for (key, age) in keys.into_iter().zip([3, 2, 1]) {
            cache.keep(key, &[0; 100]);
            let time = SystemTime::now() - std::time::Duration::from_secs(age * 100);
            File::open(cache.object_path(key).unwrap()).unwrap().set_modified(time).unwrap();
        }
        cache.recall(keys[0]).unwrap();
        cache.trim();
        assert_eq!(keys.map(|key| cache.recall(key).is_some()), [true, false, true]);
    }

    #[test]
    fn sizes_are_read_and_shown_with_units() {
        assert_eq!(
            ["0", "12", "3K", "2G", "1.5G", "G", "99999999999G"].map(parse_size),
            [Some(0), Some(12), Some(3072), Some(2 << 30), None, None, None]
        );
        assert_eq!([1023, 1536, 1 << 30].map(|size| Size(size).to_string()), ["1023 B", "1.5 KiB", "1.0 GiB"]);
    }
}
