//! From a path to its bytes, decompressed.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use atlas_linalg::check_memory;
use encoding_rs_io::DecodeReaderBytesBuilder;
use same_file::Handle;

use crate::formats::Folder;
use crate::gzip::Gzip;
use crate::{Fault, IoError};

/// Enough to tell the format and to hold an NPY header.
pub(crate) const PEEK_BYTES: usize = 1 << 14;
/// A file may expand to this many bytes, and beyond that by this factor.
const FREE_EXPANSION: u64 = 1 << 30;
const MOST_EXPANSION: u64 = 800;
const MEMORY_STEP: usize = 1 << 27;

pub(crate) type Input = Box<dyn Read + Send + Sync>;

/// What a file holds, with a copy of its start.
pub(crate) struct Content {
    pub(crate) start: Vec<u8>,
    pub(crate) input: Input,
    /// The file itself, if that is the content and can be sought in.
    file: Option<File>,
}

impl Content {
    /// `-` is standard input.
    pub(crate) fn open(path: &Path) -> Result<Self, Fault> {
        let content = if path == "-" {
            Self::of(io::stdin())?
        } else {
            let file = File::open(path)?;
            let again = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            Self { file: again, ..Self::of(file)? }
        };
        let taken = Arc::new(AtomicU64::new(0));
        let packed = |input| BufReader::with_capacity(1 << 16, Counted(input, Arc::clone(&taken)));
        let unpacked: Input = match content.start[..] {
            [0x1f, 0x8b, ..] => Box::new(Gzip::new(packed(content.input))),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => {
                Box::new(bzip2::bufread::MultiBzDecoder::new(packed(content.input)))
            }
            // pzstd starts with a frame that is to be skipped.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Box::new(zstd::Decoder::with_buffer(packed(content.input))?)
            }
            _ => return Ok(content),
        };
        Ok(Self::of(Bounded { unpacked, taken, given: 0 })?)
    }

    pub(crate) fn of(mut input: impl Read + Send + Sync + 'static) -> io::Result<Self> {
        let mut start = Vec::new();
        input.by_ref().take(PEEK_BYTES as u64).read_to_end(&mut start)?;
        Ok(Self { input: Box::new(Cursor::new(start.clone()).chain(input)), start, file: None })
    }

    /// For the formats whose index is at their end.
    pub(crate) fn into_file(mut self) -> io::Result<File> {
        let mut file = match self.file {
            Some(file) => file,
            None => {
                let mut copy = tempfile::tempfile()?;
                io::copy(&mut self.input, &mut copy)?;
                copy
            }
        };
        file.rewind()?;
        Ok(file)
    }
}

struct Counted(Input, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

struct Bounded {
    unpacked: Input,
    taken: Arc<AtomicU64>,
    given: u64,
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.unpacked.read(buffer)?;
        self.given += count as u64;
        check_expansion(self.taken.load(Ordering::Relaxed), self.given)?;
        Ok(count)
    }
}

pub(crate) fn check_expansion(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked.saturating_sub(FREE_EXPANSION) / MOST_EXPANSION <= packed {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it expands past the limit of 1 GiB and {MOST_EXPANSION} times its size; if it is real, store it uncompressed"
    )))
}

/// Watches data whose size is not known before it has been read.
#[derive(Default)]
pub(crate) struct Growth {
    checked: usize,
}

impl Growth {
    /// Each time that it has grown by a step, checks that there is room for `room` more bytes.
    pub(crate) fn check(&mut self, bytes: usize, room: usize) -> Result<(), Fault> {
        if bytes >= self.checked + MEMORY_STEP {
            self.checked = bytes;
            check_memory(room as f64)?;
        }
        Ok(())
    }
}

/// Appends up to `most` bytes. Memory grows with those that arrive, never with what a header claims.
pub(crate) fn read_up_to(
    mut input: impl Read,
    most: u64,
    bytes: &mut Vec<u8>,
) -> Result<u64, Fault> {
    let mut total = 0;
    loop {
        let wanted = (most - total).min(MEMORY_STEP as u64);
        let count = input.by_ref().take(wanted).read_to_end(bytes)? as u64;
        total += count;
        if count < wanted || total == most {
            return Ok(total);
        }
        check_memory(2.0 * bytes.len() as f64)?;
    }
}

/// The file, and the array or sheet in it that a name such as `data.mat:X` picks.
pub(crate) fn split_member(path: &Path) -> (PathBuf, Option<String>) {
    let parts = path.to_str().and_then(|text| text.rsplit_once(':'));
    match parts.filter(|(file, _)| !path.exists() && Path::new(file).exists()) {
        Some((file, member)) => (file.into(), Some(member.to_owned())),
        None => (path.to_owned(), None),
    }
}

/// Whether reading `input` reads the file that writing to `output` changes, under any of its names.
pub fn would_read(input: &Path, output: &Path) -> bool {
    // Only regular files are compared: opening a pipe to do so would block.
    let handle = |path: &Path, standard: fn() -> io::Result<Handle>| {
        let found = if path == "-" {
            standard().ok()
        } else {
            path.is_file().then(|| Handle::from_path(path).ok())?
        };
        found.filter(|handle| handle.as_file().metadata().is_ok_and(|about| about.is_file()))
    };
    let Some(target) = handle(output, Handle::stdout) else { return false };
    let is_target = |file: &PathBuf| handle(file, Handle::stdin).as_ref() == Some(&target);
    match split_member(input).0 {
        folder if folder.is_dir() => {
            Folder::survey(&folder).is_ok_and(|found| found.into_files().iter().any(is_target))
        }
        file => is_target(&file),
    }
}

/// The whole content of a file, or of standard input for `-`, decompressed. It may be at most
/// `limit` bytes long.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, IoError> {
    let read = || {
        let mut bytes = Vec::new();
        if read_up_to(Content::open(path)?.input, limit.saturating_add(1), &mut bytes)? > limit {
            return Err(Fault::TooLong { limit });
        }
        Ok(bytes)
    };
    read().map_err(|fault| fault.at(path))
}

/// UTF-16 becomes UTF-8, and other bytes pass as they are.
pub(crate) fn decode<R: Read>(input: R) -> encoding_rs_io::DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// The text in `bytes`, decoded as a table's is.
pub fn decode_text(bytes: Vec<u8>) -> io::Result<String> {
    let mut decoded = Vec::new();
    decode(&bytes[..]).read_to_end(&mut decoded)?;
    Ok(String::from_utf8_lossy_owned(decoded))
}
