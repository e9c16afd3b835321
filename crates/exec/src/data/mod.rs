//! [`Data`] holds an input, an output or an answer of any size. Large contents stay in a file and
//! are streamed, so that memory use does not grow with them.

mod excerpt;
mod save;
mod text;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

pub use excerpt::Excerpt;
pub use save::DRAFT_PREFIX;
pub use text::{decode, with_clean_lines};

use crate::error::{Context, Error, Result, shown};

/// The most of any text that a report embeds.
pub const EMBED_LIMIT: usize = 64 << 10;
/// The largest settings file or description that is parsed.
const DOCUMENT_LIMIT: u64 = 16 << 20;

/// Named files up to this size are kept in memory. Even 100,000 of them take little room.
const TINY: u64 = 256;
/// Streams up to this size are kept in memory rather than behind a file descriptor.
const SMALL: u64 = 64 << 10;

/// The small placeholder that Git LFS or git-annex leaves in a checkout until the real file is
/// fetched. Judging it as a case would give puzzling verdicts.
struct Pointer {
    system: &'static str,
    start: &'static [u8],
    remedy: &'static str,
}

const POINTERS: [Pointer; 2] = [
    Pointer {
        system: "Git LFS",
        start: b"version https://git-lfs.github.com/spec/",
        remedy: "fetch it with `git lfs pull`; for actions/checkout, set `lfs: true`",
    },
    Pointer {
        system: "git-annex",
        start: b"/annex/objects/",
        remedy: "fetch it with `git annex get`",
    },
];

/// Immutable bytes, cheap to clone.
#[derive(Debug, Clone)]
pub struct Data(Storage);

#[derive(Debug, Clone)]
enum Storage {
    Memory(Arc<[u8]>),
    /// A file that is held open, such as a run's stdout, with its length.
    Open(Arc<File>, u64),
    /// A named file, opened for each read, so that a large suite holds no descriptors.
    Disk(Arc<DiskFile>),
}

#[derive(Debug)]
struct DiskFile {
    path: Box<Path>,
    len: u64,
    modified: SystemTime,
}

impl DiskFile {
    /// Opens the file. Fails if it has changed, since results are cached under its earlier digest.
    fn open(&self) -> io::Result<File> {
        let file = File::open(&self.path)?;
        let now = file.metadata()?;
        if (now.len(), now.modified()?) != (self.len, self.modified) {
            let path = shown(&self.path);
            return Err(io::Error::other(format!("{path} changed while in use")));
        }
        Ok(file)
    }
}

impl Data {
    /// A text file, with its encoding and line ends normalised by [`Self::mended`].
    pub fn read_text(path: &Path) -> Result<Self> {
        Self::read_raw(path)?.mended().on_path("read", path)
    }

    /// A file's exact bytes. Pipes such as `/dev/stdin` work too.
    pub fn read_raw(path: &Path) -> Result<Self> {
        let open = || {
            let mut file = File::open(path)?;
            let metadata = file.metadata()?;
            if !metadata.is_file() {
                return Self::spool(|sink| io::copy(&mut file, sink).map(drop));
            }
            if metadata.len() <= TINY {
                return Self::from_open(file);
            }
            Ok(Self(Storage::Disk(Arc::new(DiskFile {
                path: path.into(),
                len: metadata.len(),
                modified: metadata.modified()?,
            }))))
        };
        let data = open().on_path("read", path)?;
        data.refuse_pointer().map_err(|error| error.in_file(path))?;
        Ok(data)
    }

    /// The contents of a file that nobody writes any more.
    pub fn from_open(file: impl Into<Arc<File>>) -> io::Result<Self> {
        let file: Arc<File> = file.into();
        let len = rustix::fs::fstat(&file)?.st_size as u64;
        if len > SMALL {
            return Ok(Self(Storage::Open(file, len)));
        }
        let mut bytes = vec![0; len as usize];
        file.read_exact_at(&mut bytes, 0)?;
        Ok(bytes.into())
    }

    /// Collects all that `fill` writes: in memory if it is small, and else in a temporary file.
    pub fn spool(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let mut sink = io::BufWriter::new(tempfile::spooled_tempfile(SMALL as usize));
        fill(&mut sink)?;
        match sink.into_inner()?.into_inner() {
            tempfile::SpooledData::InMemory(cursor) => Ok(cursor.into_inner().into()),
            tempfile::SpooledData::OnDisk(file) => Self::from_open(file),
        }
    }

    /// The text in normal form: UTF-8 without a BOM, LF line ends, and a last newline. Binary data
    /// stays as it is, since a CR may mean something there.
    pub fn mended(&self) -> io::Result<Self> {
        if text::is_clean(&mut *self.reader()?)? {
            return Ok(self.clone());
        }
        match Self::spool(|sink| text::copy_clean(&mut *self.reader()?, sink)) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => Ok(self.clone()),
            mended => mended,
        }
    }

    /// Fails if the bytes are a [`Pointer`]. Those are tiny, so only data in memory is checked.
    fn refuse_pointer(&self) -> Result<()> {
        let Storage::Memory(bytes) = &self.0 else {
            return Ok(());
        };
        for pointer in POINTERS {
            if bytes.starts_with(pointer.start) {
                let system = pointer.system;
                let message = format!("this is a {system} pointer, and not the file itself");
                return Err(Error::new(message).help(pointer.remedy));
            }
        }
        Ok(())
    }

    pub fn len(&self) -> u64 {
        match &self.0 {
            Storage::Memory(bytes) => bytes.len() as u64,
            Storage::Open(_, len) => *len,
            Storage::Disk(file) => file.len,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn reader(&self) -> io::Result<Box<dyn BufRead + '_>> {
        self.reader_from(0)
    }

    pub fn reader_from(&self, offset: u64) -> io::Result<Box<dyn BufRead + '_>> {
        let offset = offset.min(self.len());
        let file = match &self.0 {
            Storage::Memory(bytes) => return Ok(Box::new(&bytes[offset as usize..])),
            Storage::Open(file, _) => Arc::clone(file),
            Storage::Disk(file) => Arc::new(file.open()?),
        };
        let left = self.len() - offset;
        let capacity = left.min(2 * SMALL) as usize;
        let source = Positioned { file, offset }.take(left);
        Ok(Box::new(BufReader::with_capacity(capacity, source)))
    }

    /// Everything, in memory.
    pub fn to_vec(&self) -> io::Result<Vec<u8>> {
        self.head(usize::MAX)
    }

    /// At most the first `limit` bytes.
    pub fn head(&self, limit: usize) -> io::Result<Vec<u8>> {
        let len = self.len().min(limit as u64);
        let mut bytes = Vec::with_capacity(len as usize);
        self.reader()?.take(len).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether it starts as an executable does: with `#!`, or with the ELF magic number.
    pub fn is_script_or_binary(&self) -> bool {
        self.head(4)
            .is_ok_and(|start| start.starts_with(b"#!") || start == b"\x7fELF")
    }

    /// At most the last `limit` bytes.
    pub fn tail(&self, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader_from(self.len().saturating_sub(limit as u64))?
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The last `limit` bytes as text, or nothing if they cannot be read.
    pub fn tail_text(&self, limit: usize) -> String {
        String::from_utf8_lossy(&self.tail(limit).unwrap_or_default()).into_owned()
    }

    pub fn write_to(&self, sink: &mut dyn Write) -> io::Result<()> {
        for_each_chunk(&mut *self.reader()?, |chunk| sink.write_all(chunk))
    }

    pub fn digest(&self) -> io::Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        self.write_to(&mut hasher)?;
        Ok(hasher.finalize())
    }
}

impl Default for Data {
    fn default() -> Self {
        "".into()
    }
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Storage::Memory(bytes.into()))
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self(Storage::Memory(text.as_bytes().into()))
    }
}

/// The text of a settings file, a description or a roster, with LF line ends and a last newline.
pub fn read_document(path: &Path) -> Result<String> {
    let raw = Data::read_raw(path)?;
    if raw.len() > DOCUMENT_LIMIT {
        let message = format!("the file is larger than {} MiB", DOCUMENT_LIMIT >> 20);
        return Err(Error::new(message).in_file(path));
    }
    let bytes = raw.to_vec().on_path("read", path)?;
    let text = decode(&bytes).map_err(|error| error.in_file(path))?;
    String::from_utf8(with_clean_lines(text.as_bytes())).on_path("read", path)
}

fn for_each_chunk(
    source: &mut dyn BufRead,
    mut visit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    loop {
        let chunk = source.fill_buf()?;
        let len = chunk.len();
        if len == 0 {
            return Ok(());
        }
        visit(chunk)?;
        source.consume(len);
    }
}

/// Reads at its own offset, so that threads can share one open file.
struct Positioned {
    file: Arc<File>,
    offset: u64,
}

impl Read for Positioned {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}
