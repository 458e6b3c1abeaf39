//! Opens host paths without following a symbolic link in any component.
//!
//! Visibility is decided from a path's text. cap-std follows a link that stays inside its directory, so a
//! directory that is replaced by a link after that decision could lead to a hidden file such as `.git/config`.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use cap_std::fs::Dir;
use rustix::fs::{Mode, OFlags};

/// Opens a directory with search permission alone, where the system supports that.
#[cfg(target_os = "linux")]
const SEARCH_ACCESS: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const SEARCH_ACCESS: OFlags = OFlags::RDONLY;

/// `path` is absolute and normalized. Only the prefix that it shares with `trusted_directory` is opened by name.
pub fn open_directory(trusted_directory: &Path, path: &Path) -> io::Result<Dir> {
    let (prefix, remainder) = trusted_directory
        .ancestors()
        .find_map(|ancestor| Some((ancestor, path.strip_prefix(ancestor).ok()?)))
        .ok_or(ErrorKind::NotFound)?;
    let flags = SEARCH_ACCESS | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut directory = rustix::fs::open(prefix, flags, Mode::empty())?;
    for name in remainder {
        directory = rustix::fs::openat(&directory, name, flags, Mode::empty())?;
    }
    Ok(Dir::from_std_file(directory.into()))
}

/// It opens with `O_NONBLOCK`, because opening a FIFO would otherwise block the host.
pub fn open_regular_file(trusted_directory: &Path, path: &Path) -> io::Result<File> {
    let (parent, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::openat(open_directory(trusted_directory, parent)?, name, flags, Mode::empty())?);
    if file.metadata()?.is_file() { Ok(file) } else { Err(ErrorKind::PermissionDenied.into()) }
}
