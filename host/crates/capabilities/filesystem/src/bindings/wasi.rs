//! The preopens, the directory streams and the value conversions of `wasi:filesystem`.
//!
//! The traits are those that wasmtime-wasi generated, so their handles name its types. The resource table holds
//! this crate's types under the same indices.

use std::sync::Arc;
use std::time::Duration;
use std::vec;

use tapgate_capability::MemoryReservation;
use tapgate_sandbox::GuestState;
use wasmtime::component::{HasData, Resource, ResourceTableError};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::clocks::wall_clock::Datetime;
use wasmtime_wasi::p2::bindings::filesystem::preopens;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Descriptor, DescriptorStat, DirectoryEntryStream, HostDirectoryEntryStream, NewTimestamp,
};

use crate::capability::get_filesystem;
use crate::filesystem::Filesystem;
use crate::node::{DescriptorType, DirectoryEntry, ErrorCode, FileResult, Metadata, Node};
use crate::open_file::OpenFile;

const NANOSECONDS_PER_SECOND: u32 = 1_000_000_000;

pub struct WasiFilesystem<'a>(pub &'a mut GuestState);

pub struct HasWasiFilesystem;

impl HasData for HasWasiFilesystem {
    type Data<'a> = WasiFilesystem<'a>;
}

struct DirectoryStream {
    entries: vec::IntoIter<DirectoryEntry>,
    _reservation: MemoryReservation,
}

impl WasiFilesystem<'_> {
    pub fn get_file(&self, handle: &Resource<Descriptor>) -> Result<Arc<OpenFile>, ResourceTableError> {
        self.0.table.get(&Resource::<Arc<OpenFile>>::new_borrow(handle.rep())).cloned()
    }

    pub fn push_file(&mut self, file: OpenFile) -> Result<Resource<Descriptor>, ResourceTableError> {
        Ok(Resource::new_own(self.0.table.push(Arc::new(file))?.rep()))
    }

    pub fn drop_file(&mut self, handle: &Resource<Descriptor>) -> wasmtime::Result<()> {
        self.0.drop_resource(Resource::<Arc<OpenFile>>::new_own(handle.rep()))
    }

    pub fn push_entries(&mut self, entries: Vec<DirectoryEntry>) -> FsResult<Resource<DirectoryEntryStream>> {
        let byte_count = entries.iter().map(|entry| size_of::<DirectoryEntry>() + entry.name.len()).sum();
        let mut reservation = MemoryReservation::default();
        self.0.case.reserve_memory(&mut reservation, byte_count).map_err(|_| ErrorCode::InsufficientMemory)?;
        let stream = DirectoryStream { entries: entries.into_iter(), _reservation: reservation };
        Ok(Resource::new_own(self.0.table.push(stream)?.rep()))
    }
}

impl preopens::Host for WasiFilesystem<'_> {
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Resource<Descriptor>, String)>> {
        let Some(filesystem) = get_filesystem(self.0) else { return Ok(Vec::new()) };
        Ok(vec![(self.push_file(OpenFile::open_root(filesystem))?, "/".into())])
    }
}

impl HostDirectoryEntryStream for WasiFilesystem<'_> {
    async fn read_directory_entry(
        &mut self,
        handle: Resource<DirectoryEntryStream>,
    ) -> FsResult<Option<DirectoryEntry>> {
        Ok(self.0.table.get_mut(&Resource::<DirectoryStream>::new_borrow(handle.rep()))?.entries.next())
    }

    fn drop(&mut self, handle: Resource<DirectoryEntryStream>) -> wasmtime::Result<()> {
        self.0.drop_resource(Resource::<DirectoryStream>::new_own(handle.rep()))
    }
}

pub fn to_descriptor_stat(type_: DescriptorType, metadata: Metadata) -> DescriptorStat {
    let to_datetime = |time: Duration| Some(Datetime { seconds: time.as_secs(), nanoseconds: time.subsec_nanos() });
    DescriptorStat {
        type_,
        link_count: metadata.link_count,
        size: metadata.size,
        data_access_timestamp: to_datetime(metadata.access_time),
        data_modification_timestamp: to_datetime(metadata.modification_time),
        status_change_timestamp: to_datetime(metadata.change_time),
    }
}

pub fn set_node_times(
    filesystem: &Filesystem,
    node: &Node,
    access_time: NewTimestamp,
    modification_time: NewTimestamp,
) -> FileResult<()> {
    let id = node.get_writable_inode()?;
    let mut temporary = filesystem.temporary.lock();
    let current_time = temporary.get_current_time();
    let convert_timestamp = |timestamp| match timestamp {
        NewTimestamp::NoChange => Ok(None),
        NewTimestamp::Now => Ok(Some(current_time)),
        NewTimestamp::Timestamp(time) if time.nanoseconds >= NANOSECONDS_PER_SECOND => Err(ErrorCode::Invalid),
        NewTimestamp::Timestamp(time) => Ok(Some(Duration::new(time.seconds, time.nanoseconds))),
    };
    temporary.set_times(id, convert_timestamp(access_time)?, convert_timestamp(modification_time)?);
    Ok(())
}
