//! The runtime archive: embedded in this executable, and unpacked once into a cache for the linker.
//!
//! A file in the cache is named for its contents and appears by a rename, so it is always whole. A
//! link holds a shared lock on it, and only a file without locks is evicted.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::slice;
use std::time::SystemTime;

use super::{Cache, Entry, evict, files_in};

/// Once the archives in the cache exceed this, the least recently used are deleted.
pub(super) const LIMIT: u64 = 256 << 20;
const PREFIX: &str = "runtime-";
const SUFFIX: &str = ".a";
/// A hash of the archive.
pub const RUNTIME_KEY: &str = env!("INGOT_RUNTIME_KEY");

// `include_bytes!` would take the compiler seconds after every change to the runtime. The key is
// here to make the assembly change whenever the file does.
std::arch::global_asm!(
    ".pushsection .rodata.ingot_archive, \"a\"",
    concat!("/* ", env!("INGOT_RUNTIME_KEY"), " */"),
    ".globl ingot_archive_start, ingot_archive_end",
    "ingot_archive_start:",
    concat!(".incbin \"", env!("INGOT_RUNTIME_ARCHIVE"), "\""),
    "ingot_archive_end:",
    ".popsection",
    options(raw),
);

fn embedded() -> &'static [u8] {
    unsafe extern "C" {
        static ingot_archive_start: u8;
        static ingot_archive_end: u8;
    }
    let (start, end) = (&raw const ingot_archive_start, &raw const ingot_archive_end);
    // SAFETY: the assembly above puts the constant bytes of the archive between the two symbols.
    unsafe { slice::from_raw_parts(start, end as usize - start as usize) }
}

/// A file with the archive, which stays for as long as this value does.
pub struct Archive {
    path: PathBuf,
    _lock: File,
}

impl Archive {
    /// Finds or puts the runtime in the cache. If the cache cannot be used, `scratch` stands in for it.
    pub fn runtime(cache: &Cache, scratch: &Path) -> io::Result<Self> {
        let unpack = |directory: &Path| Self::unpack(directory, RUNTIME_KEY, embedded(), LIMIT);
        cache.directory().and_then(|directory| unpack(directory).ok()).map_or_else(|| unpack(scratch), Ok)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn unpack(directory: &Path, key: &str, contents: &[u8], max_size: u64) -> io::Result<Self> {
        let path = directory.join(format!("{PREFIX}{key}{SUFFIX}"));
        if let Ok(file) = File::open(&path) {
            file.lock_shared()?;
            // It may have been evicted before it was locked, or cut short by a crash of the system.
            if fs::metadata(&path).is_ok_and(|found| found.len() == contents.len() as u64) {
                // The time only orders evictions, so a cache that is read-only still serves.
                let _ = file.set_modified(SystemTime::now());
                return Ok(Self { path, _lock: file });
            }
        }
        fs::create_dir_all(directory)?;
        let mut draft = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).tempfile_in(directory)?;
        draft.as_file().lock_shared()?;
        draft.write_all(contents)?;
        let file = draft.persist(&path)?;
        evict(files(directory), max_size);
        Ok(Self { path, _lock: file })
    }
}

/// The archives in the cache's directory.
pub(super) fn files(directory: &Path) -> Vec<Entry> {
    let is_archive =
        |name: &std::ffi::OsStr| name.to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
    files_in(directory).into_iter().filter(|file| file.path.file_name().is_some_and(is_archive)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_embedded_runtime_is_an_archive() {
        assert!(embedded().starts_with(b"!<arch>\n"));
    }

    #[test]
    fn eviction_takes_the_oldest_archive_that_is_not_in_use() {
        let cache = tempfile::tempdir().unwrap();
        let unpack = |key, age: u64| {
            let archive = Archive::unpack(cache.path(), key, &[7; 100], 300).unwrap();
            archive._lock.set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1000 - age)).unwrap();
            archive
        };
        let in_use = unpack("a", 3);
        let [older, newer] = [("b", 2), ("c", 1)].map(|(key, age)| unpack(key, age).path);
        let latest = unpack("d", 0);
        assert_eq!([in_use.path(), &older, &newer, latest.path()].map(Path::exists), [true, false, true, true]);
    }

    #[test]
    fn a_truncated_archive_is_replaced() {
        let cache = tempfile::tempdir().unwrap();
        let unpack = || Archive::unpack(cache.path(), "key", b"contents", 300).unwrap().path;
        fs::write(unpack(), "cont").unwrap();
        assert_eq!(fs::read(unpack()).unwrap(), b"contents");
    }

    #[test]
    fn concurrent_builds_all_get_the_whole_archive() {
        let (cache, contents) = (tempfile::tempdir().unwrap(), vec![7; 1 << 20]);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let archive = Archive::unpack(cache.path(), "key", &contents, LIMIT).unwrap();
                    assert!(fs::read(archive.path()).unwrap() == contents);
                });
            }
        });
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 1);
    }
}
