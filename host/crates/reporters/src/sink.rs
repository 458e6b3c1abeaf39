//! Writing files and streams, with errors that name the destination and a remedy.

use std::fmt::Display;
use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::error_codes;

pub const BUFFER_BYTES: usize = 64 << 10;

pub type BoxWriter = Box<dyn Write + Send>;

/// A buffered stream that stores its first error and discards later writes, so that one failed
/// output does not stop the others.
pub struct Sink {
    name: String,
    /// `None` after an error.
    writer: Option<BufWriter<BoxWriter>>,
    error: Option<CommandError>,
    /// `None` for a stream that has no path.
    identity: Option<FileIdentity>,
}

/// Detects that an open file was deleted or replaced, which does not make writes to it fail.
pub struct FileIdentity {
    path: PathBuf,
    device: u64,
    inode: u64,
}

impl FileIdentity {
    pub fn from_path(path: &Path) -> io::Result<Self> {
        let metadata = path.symlink_metadata()?;
        Ok(Self { path: path.into(), device: metadata.dev(), inode: metadata.ino() })
    }

    pub fn is_current(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|metadata| metadata.dev() == self.device && metadata.ino() == self.inode)
    }
}

impl Sink {
    pub fn new(name: impl Display, writer: BoxWriter) -> Self {
        let writer = Some(BufWriter::with_capacity(BUFFER_BYTES, writer));
        Self { name: name.to_string(), writer, error: None, identity: None }
    }

    pub fn create_file(path: &Path) -> Result<Self, CommandError> {
        let to_write_error = |error| create_write_error(path.display(), &error);
        let file = create_file(path).map_err(to_write_error)?;
        let identity = FileIdentity::from_path(path).map_err(to_write_error)?;
        Ok(Self { identity: Some(identity), ..Self::new(path.display(), Box::new(file)) })
    }

    pub fn write_bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.try_write(|writer| writer.write_all(bytes.as_ref()));
    }

    pub fn flush_buffer(&mut self) {
        self.try_write(Write::flush);
        if self.identity.as_ref().is_some_and(|identity| !identity.is_current()) {
            self.try_write(|_| Err(io::Error::new(ErrorKind::NotFound, "it was deleted or replaced during the run")));
        }
    }

    /// Flushes the buffer and returns the stored error. The error is returned only once.
    pub fn flush_and_check(&mut self) -> Result<(), CommandError> {
        self.flush_buffer();
        self.error.take().map_or(Ok(()), Err)
    }

    pub fn has_failed(&self) -> bool {
        self.writer.is_none()
    }

    fn try_write(&mut self, operation: impl FnOnce(&mut BufWriter<BoxWriter>) -> io::Result<()>) {
        if let Some(Err(error)) = self.writer.as_mut().map(operation) {
            self.error = Some(create_write_error(&self.name, &error));
            // Dropping the `BufWriter` itself would try to write its buffer again.
            drop(self.writer.take().map(BufWriter::into_parts));
        }
    }
}

/// Returns options for writing that do not follow a symbolic link, since a checkout or a CI artifact may contain one.
pub fn create_write_options() -> OpenOptions {
    let mut options = File::options();
    options.write(true).custom_flags(OFlags::NOFOLLOW.bits() as i32);
    options
}

pub fn create_file(path: &Path) -> io::Result<File> {
    create_write_options().create(true).truncate(true).open(path)
}

/// Writes the file at `path`, and removes it on an error, because a truncated report could be read as green.
pub fn write_file(
    path: &Path,
    write_contents: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), CommandError> {
    let result = create_file(path).and_then(|file| {
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, file);
        write_contents(&mut writer).and_then(|()| writer.flush())
    });
    result.map_err(|error| {
        let _ = std::fs::remove_file(path);
        create_write_error(path.display(), &error)
    })
}

pub fn create_write_error(destination: impl Display, error: &io::Error) -> CommandError {
    let help = match error.kind() {
        ErrorKind::BrokenPipe => "the pipe was closed before the run finished; redirect it to a file, or read run.tap",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free disk space, or choose another --report-dir",
        ErrorKind::TimedOut => "its reader stopped reading; the full results are in run.tap",
        ErrorKind::NotFound => "keep the report directory in place until the run ends, or choose another --report-dir",
        _ => "choose a writable directory with --report-dir",
    };
    let message = format!("cannot write {destination}: {error}");
    CommandError::unverified(Diagnostic::new(error_codes::WRITE_FAILED, message).with_help(help))
}
