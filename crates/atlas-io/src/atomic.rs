//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The temporary files of this process.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is about to end without unwinding: removes what every [`AtomicFile`] has
/// written so far, and makes any further use of one wait for that end.
pub fn abandon_unfinished_files() {
    // The caller may be the very thread that holds the lock.
    for _ in 0..100 {
        if let Ok(paths) = UNFINISHED.try_lock() {
            paths.iter().for_each(|path| _ = fs::remove_file(path));
            return std::mem::forget(paths);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Whether writing to `path` writes to standard output, as it does for `-` and `/dev/stdout`.
pub fn is_standard_output(path: &Path) -> bool {
    descriptor(path) == Some(1)
}

/// The open file of this process that `path` stands for. Following it as a link would lead to the
/// file that the shell opened, and lose how that was opened.
fn descriptor(path: &Path) -> Option<u32> {
    if path == "-" {
        return Some(1);
    }
    let (descriptors, mut path) =
        (fs::canonicalize("/dev/fd").ok()?, std::path::absolute(path).ok()?);
    for _ in 0..MOST_LINKS {
        let folder = path.parent()?.canonicalize().ok()?;
        if folder == descriptors {
            return path.file_name()?.to_str()?.parse().ok();
        }
        path = folder.join(path.read_link().ok()?);
    }
    None
}

#[derive(Debug)]
enum Sink {
    Temporary {
        file: File,
        path: PathBuf,
        target: PathBuf,
    },
    /// A device, a pipe or an inherited file.
    Direct(File),
    Output(io::Stdout),
    Error(io::Stderr),
}

/// A file written beside its destination and moved there by [`commit`](Self::commit). Dropped
/// without that, it leaves nothing, and an existing file stays as it was.
#[derive(Debug)]
pub struct AtomicFile(Sink);

impl AtomicFile {
    /// Starts writing what will be `path`, or to standard output for `-`. As with `cp`, a link is
    /// followed unless it dangles, and an existing file must be writable and keeps its permissions.
    pub fn create(path: &Path) -> io::Result<Self> {
        match descriptor(path) {
            Some(1) => return Ok(Self(Sink::Output(io::stdout()))),
            Some(2) => return Ok(Self(Sink::Error(io::stderr()))),
            Some(_) => return Ok(Self(Sink::Direct(File::options().append(true).open(path)?))),
            None => {}
        }
        match File::options().write(true).open(path) {
            Ok(existing) if !existing.metadata()?.is_file() => Ok(Self(Sink::Direct(existing))),
            Ok(existing) => Self::beside(path.canonicalize()?, Some(existing.metadata()?)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            Err(_) if path.is_symlink() => Err(io::Error::new(
                io::ErrorKind::NotFound,
                "it is a link to a file that does not exist",
            )),
            Err(_) => Self::beside(std::path::absolute(path)?, None),
        }
    }

    fn beside(target: PathBuf, existing: Option<fs::Metadata>) -> io::Result<Self> {
        let mut all = unfinished();
        let create = |path: &Path| File::create_new(path);
        let folder = target.parent().unwrap_or(&target);
        let temporary = tempfile::Builder::new().prefix(".atlas-").make_in(folder, create)?;
        if let Some(existing) = existing {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, but others may still set its group.
                _ = fchown(&temporary, None, Some(existing.gid()));
                _ = fchown(&temporary, Some(existing.uid()), None);
            }
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        let (file, path) = temporary.keep()?;
        all.push(path.clone());
        Ok(Self(Sink::Temporary { file, path, target }))
    }

    /// Whether it is a new file, in which one can [`seek`](Seek::seek).
    pub(crate) fn is_seekable(&self) -> bool {
        matches!(self.0, Sink::Temporary { .. })
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        if let Sink::Temporary { file, path, target } = &self.0 {
            file.sync_all()?;
            let mut all = unfinished();
            fs::rename(path, target)?;
            all.retain(|other| other != path);
        }
        Ok(())
    }

    fn out(&mut self) -> &mut dyn Write {
        match &mut self.0 {
            Sink::Temporary { file, .. } | Sink::Direct(file) => file,
            Sink::Output(out) => out,
            Sink::Error(out) => out,
        }
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        if let Sink::Temporary { path, .. } = &self.0 {
            unfinished()
                .extract_if(.., |other| other == path)
                .for_each(|path| _ = fs::remove_file(path));
        }
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out().flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        match &mut self.0 {
            Sink::Temporary { file, .. } | Sink::Direct(file) => file.seek(position),
            Sink::Output(_) | Sink::Error(_) => Err(io::ErrorKind::NotSeekable.into()),
        }
    }
}
