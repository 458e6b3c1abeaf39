//! The bindings of the `files` interface.

use tapgate_config::GUEST_PROJECT_DIRECTORY;
use tapgate_sandbox::GuestState;
use wasmtime::component::{HasSelf, Linker};
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorFlags, OpenFlags};

use self::generated::tapgate::scenario::files::{self as wit, FileError};
use crate::capability::get_filesystem;
use crate::environment::list_environment;
use crate::node::{ErrorCode, FileResult};
use crate::open_file::OpenFile;
use crate::resolution::FinalLink;

mod generated {
    wasmtime::component::bindgen!({
        path: "../../../../wit",
        interfaces: "import tapgate:scenario/files@0.1.1;",
        imports: { default: async | trappable },
    });
}

pub fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
    wit::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
}

impl wit::Host for GuestState {
    async fn read_file(&mut self, path: String) -> wasmtime::Result<Result<Vec<u8>, FileError>> {
        let result = read_file(open_root(self), &path).await;
        to_guest_result(self, result)
    }

    async fn list_directory(&mut self, path: String) -> wasmtime::Result<Result<Vec<String>, FileError>> {
        let result = list_directory(open_root(self), &path).await;
        to_guest_result(self, result)
    }

    async fn get_metadata(&mut self, path: String) -> wasmtime::Result<Result<wit::Metadata, FileError>> {
        let result = get_metadata(open_root(self), &path).await;
        to_guest_result(self, result)
    }

    async fn list_environment(&mut self) -> wasmtime::Result<Vec<(String, String)>> {
        Ok(list_environment(&self.case).await?)
    }
}

fn open_root(state: &GuestState) -> Option<OpenFile> {
    get_filesystem(state).map(OpenFile::open_root)
}

async fn read_file(root: Option<OpenFile>, path: &str) -> FileResult<Vec<u8>> {
    let root = root.ok_or(ErrorCode::NoEntry)?;
    let path = to_absolute_path(path);
    let file = root.open_path(&path, FinalLink::Follow, OpenFlags::empty(), DescriptorFlags::READ).await?;
    Ok(file.read_bytes(0, u64::MAX)?.into())
}

async fn list_directory(root: Option<OpenFile>, path: &str) -> FileResult<Vec<String>> {
    let root = root.ok_or(ErrorCode::NoEntry)?;
    let node = root.filesystem.resolve_node(&root.node, &to_absolute_path(path), FinalLink::Follow).await?;
    Ok(root.filesystem.list_directory(&node).await?.into_iter().map(|entry| entry.name).collect())
}

async fn get_metadata(root: Option<OpenFile>, path: &str) -> FileResult<wit::Metadata> {
    let root = root.ok_or(ErrorCode::NoEntry)?;
    let node = root.filesystem.resolve_node(&root.node, &to_absolute_path(path), FinalLink::Follow).await?;
    let size = root.filesystem.get_metadata(&node).await?.size;
    Ok(wit::Metadata { is_directory: root.filesystem.is_directory(&node), size })
}

/// An empty path stays empty, since it names no file.
fn to_absolute_path(path: &str) -> String {
    if path.is_empty() || path.starts_with('/') { path.into() } else { format!("{GUEST_PROJECT_DIRECTORY}/{path}") }
}

fn to_guest_result<T>(state: &GuestState, result: FileResult<T>) -> wasmtime::Result<Result<T, FileError>> {
    state.check_limits()?;
    Ok(result.map_err(|code| match code {
        ErrorCode::NoEntry => FileError::NotFound,
        ErrorCode::NotDirectory => FileError::NotDirectory,
        ErrorCode::IsDirectory => FileError::IsDirectory,
        ErrorCode::Access => FileError::Denied,
        ErrorCode::FileTooLarge => FileError::TooLarge,
        _ => FileError::Failed,
    }))
}
