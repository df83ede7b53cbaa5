//! Writing the result of a compilation all at once, and never over one of its inputs.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub enum Output {
    File(PathBuf),
    /// A device or a pipe, which must be written to rather than replaced.
    Stream(PathBuf),
    Stdout,
}

impl Output {
    /// Checks that `path` can be written, and that it is none of the `inputs` under any name.
    pub fn prepare<'a>(path: PathBuf, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let destination = match fs::metadata(&path) {
            _ if path.as_os_str() == "-" => Self::Stdout,
            Ok(existing) => {
                let is_same = |other: fs::Metadata| (other.dev(), other.ino()) == (existing.dev(), existing.ino());
                let is_input = inputs.into_iter().any(|input| fs::metadata(input).is_ok_and(is_same));
                ensure!(!is_input, "the output {} is one of the inputs\nchoose another with -o", path.display());
                ensure!(!existing.is_dir(), "the output {} is a directory\nchoose another with -o", path.display());
                if existing.is_file() { Self::File(fs::canonicalize(&path)?) } else { Self::Stream(path) }
            }
            Err(_) => Self::File(path),
        };
        // The directory is made again later, so that a build that is killed meanwhile leaves nothing behind.
        destination.scratch()?;
        Ok(destination)
    }

    /// A directory for the draft. For a file it is beside the destination, where a rename is atomic.
    fn scratch(&self) -> Result<TempDir> {
        let Self::File(path) = self else { return TempDir::new().context("cannot create a temporary directory") };
        let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        ensure!(directory.is_dir(), "{}: there is no directory {}", cannot_write(path), directory.display());
        let scratch = tempfile::Builder::new().prefix(".ingot-").tempdir_in(directory);
        // The error would name the scratch directory, which means nothing to the user.
        scratch.map_err(|error| io::Error::from(error.kind())).with_context(|| cannot_write(path))
    }

    /// Publishes what `produce` writes to the path that it is given.
    pub fn write(self, produce: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let scratch = self.scratch()?;
        let draft = scratch.path().join("output");
        produce(&draft)?;
        let copy_to = |sink: &mut dyn io::Write| match io::copy(&mut File::open(&draft)?, sink) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(()),
        };
        match &self {
            Self::File(path) => fs::rename(&draft, path).with_context(|| cannot_write(path)),
            Self::Stream(path) => {
                let stream = File::options().write(true).open(path);
                stream.and_then(|mut stream| copy_to(&mut stream)).with_context(|| cannot_write(path))
            }
            Self::Stdout => copy_to(&mut io::stdout().lock()).context("cannot write to standard output"),
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
