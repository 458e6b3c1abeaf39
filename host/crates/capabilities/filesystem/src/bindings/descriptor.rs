//! The `descriptor` resource of `wasi:filesystem`.

use std::collections::BTreeMap;

use tapgate_sandbox::GuestState;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::p2::bindings::filesystem::preopens;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    self, Advice, Descriptor, DescriptorFlags, DescriptorStat, DirectoryEntryStream, HostDescriptor, MetadataHashValue,
    NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsError, FsResult};

use super::streams::{FileReader, FileWriter};
use super::wasi::{HasWasiFilesystem, WasiFilesystem, set_node_times, to_descriptor_stat};
use crate::filesystem::compute_identity;
use crate::node::{DescriptorType, ErrorCode, Node};
use crate::resolution::{FinalLink, validate_path};
use crate::temporary::Content;

type Handle = Resource<Descriptor>;

pub fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
    types::add_to_linker::<_, HasWasiFilesystem>(linker, |state| WasiFilesystem(state))?;
    preopens::add_to_linker::<_, HasWasiFilesystem>(linker, |state| WasiFilesystem(state))
}

impl types::Host for WasiFilesystem<'_> {
    fn convert_error_code(&mut self, error: FsError) -> wasmtime::Result<ErrorCode> {
        self.0.check_limits()?;
        error.downcast()
    }

    fn filesystem_error_code(&mut self, error: Resource<wasmtime::Error>) -> wasmtime::Result<Option<ErrorCode>> {
        Ok(self.0.table.get(&error)?.downcast_ref::<ErrorCode>().copied())
    }
}

impl HostDescriptor for WasiFilesystem<'_> {
    async fn open_at(
        &mut self,
        handle: Handle,
        path_flags: PathFlags,
        path: String,
        open_flags: OpenFlags,
        flags: DescriptorFlags,
    ) -> FsResult<Handle> {
        let base = self.get_file(&handle)?;
        let file = base.open_path(&path, to_final_link(path_flags), open_flags, flags).await?;
        Ok(self.push_file(file)?)
    }

    fn drop(&mut self, handle: Handle) -> wasmtime::Result<()> {
        self.drop_file(&handle)
    }

    fn read_via_stream(&mut self, handle: Handle, offset: u64) -> FsResult<Resource<DynInputStream>> {
        let file = self.get_file(&handle)?;
        file.check_access(DescriptorFlags::READ)?;
        let stream: DynInputStream = Box::new(FileReader { file, offset });
        Ok(self.0.table.push(stream)?)
    }

    fn write_via_stream(&mut self, handle: Handle, offset: u64) -> FsResult<Resource<DynOutputStream>> {
        push_writer(self, &handle, Some(offset))
    }

    fn append_via_stream(&mut self, handle: Handle) -> FsResult<Resource<DynOutputStream>> {
        push_writer(self, &handle, None)
    }

    async fn read(&mut self, handle: Handle, length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)> {
        let bytes = self.get_file(&handle)?.read_bytes(offset, length)?;
        let is_at_end = (bytes.len() as u64) < length;
        Ok((bytes.into(), is_at_end))
    }

    async fn write(&mut self, handle: Handle, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        self.get_file(&handle)?.write_bytes(Some(offset), &bytes)?;
        Ok(bytes.len() as u64)
    }

    async fn set_size(&mut self, handle: Handle, size: u64) -> FsResult<()> {
        Ok(self.get_file(&handle)?.set_size(size)?)
    }

    async fn advise(&mut self, _: Handle, _: u64, _: u64, _: Advice) -> FsResult<()> {
        Ok(())
    }

    async fn sync(&mut self, _: Handle) -> FsResult<()> {
        Ok(())
    }

    async fn sync_data(&mut self, _: Handle) -> FsResult<()> {
        Ok(())
    }

    async fn get_flags(&mut self, handle: Handle) -> FsResult<DescriptorFlags> {
        Ok(self.get_file(&handle)?.flags)
    }

    async fn get_type(&mut self, handle: Handle) -> FsResult<DescriptorType> {
        let file = self.get_file(&handle)?;
        Ok(file.filesystem.get_type(&file.node))
    }

    async fn stat(&mut self, handle: Handle) -> FsResult<DescriptorStat> {
        let file = self.get_file(&handle)?;
        let metadata = file.get_metadata().await?;
        Ok(to_descriptor_stat(file.filesystem.get_type(&file.node), metadata))
    }

    async fn stat_at(&mut self, handle: Handle, path_flags: PathFlags, path: String) -> FsResult<DescriptorStat> {
        let base = self.get_file(&handle)?;
        let node = base.filesystem.resolve_node(&base.node, &path, to_final_link(path_flags)).await?;
        let metadata = base.filesystem.get_metadata(&node).await?;
        Ok(to_descriptor_stat(base.filesystem.get_type(&node), metadata))
    }

    async fn set_times(
        &mut self,
        handle: Handle,
        access_time: NewTimestamp,
        modification_time: NewTimestamp,
    ) -> FsResult<()> {
        let file = self.get_file(&handle)?;
        Ok(set_node_times(&file.filesystem, &file.node, access_time, modification_time)?)
    }

    async fn set_times_at(
        &mut self,
        handle: Handle,
        path_flags: PathFlags,
        path: String,
        access_time: NewTimestamp,
        modification_time: NewTimestamp,
    ) -> FsResult<()> {
        let base = self.get_file(&handle)?;
        let node = base.filesystem.resolve_node(&base.node, &path, to_final_link(path_flags)).await?;
        Ok(set_node_times(&base.filesystem, &node, access_time, modification_time)?)
    }

    async fn read_directory(&mut self, handle: Handle) -> FsResult<Resource<DirectoryEntryStream>> {
        let directory = self.get_file(&handle)?;
        let entries = directory.filesystem.list_directory(&directory.node).await?;
        self.push_entries(entries)
    }

    async fn readlink_at(&mut self, handle: Handle, path: String) -> FsResult<String> {
        let base = self.get_file(&handle)?;
        let node = base.filesystem.resolve_node(&base.node, &path, FinalLink::Keep).await?;
        Ok(base.filesystem.get_link_target(&node).ok_or(ErrorCode::Invalid)?)
    }

    async fn create_directory_at(&mut self, handle: Handle, path: String) -> FsResult<()> {
        let base = self.get_file(&handle)?;
        let path = base.filesystem.resolve_path(&base.node, &path, FinalLink::Keep).await?;
        base.filesystem.create_entry(&path, Content::Directory(BTreeMap::new()))?;
        Ok(())
    }

    async fn symlink_at(&mut self, handle: Handle, target: String, path: String) -> FsResult<()> {
        validate_path(&target)?;
        let base = self.get_file(&handle)?;
        let path = base.filesystem.resolve_path(&base.node, &path, FinalLink::Keep).await?;
        base.filesystem.create_entry(&path, Content::Link(target))?;
        Ok(())
    }

    async fn link_at(
        &mut self,
        handle: Handle,
        path_flags: PathFlags,
        path: String,
        target_handle: Handle,
        target_path: String,
    ) -> FsResult<()> {
        let base = self.get_file(&handle)?;
        let target_base = self.get_file(&target_handle)?;
        let source = base.filesystem.resolve_node(&base.node, &path, to_final_link(path_flags)).await?;
        let target = base.filesystem.resolve_path(&target_base.node, &target_path, FinalLink::Keep).await?;
        Ok(base.filesystem.create_hard_link(&source, &target)?)
    }

    async fn rename_at(
        &mut self,
        handle: Handle,
        path: String,
        target_handle: Handle,
        target_path: String,
    ) -> FsResult<()> {
        let base = self.get_file(&handle)?;
        let target_base = self.get_file(&target_handle)?;
        let source = base.filesystem.resolve_path(&base.node, &path, FinalLink::Keep).await?;
        let target = base.filesystem.resolve_path(&target_base.node, &target_path, FinalLink::Keep).await?;
        Ok(base.filesystem.rename_entry(&source, &target)?)
    }

    async fn remove_directory_at(&mut self, handle: Handle, path: String) -> FsResult<()> {
        let base = self.get_file(&handle)?;
        Ok(base.filesystem.remove_entry(&base.node, &path, true).await?)
    }

    async fn unlink_file_at(&mut self, handle: Handle, path: String) -> FsResult<()> {
        let base = self.get_file(&handle)?;
        Ok(base.filesystem.remove_entry(&base.node, &path, false).await?)
    }

    async fn is_same_object(&mut self, handle: Handle, other_handle: Handle) -> wasmtime::Result<bool> {
        Ok(compute_identity(&self.get_file(&handle)?.node) == compute_identity(&self.get_file(&other_handle)?.node))
    }

    async fn metadata_hash(&mut self, handle: Handle) -> FsResult<MetadataHashValue> {
        Ok(compute_metadata_hash(&self.get_file(&handle)?.node))
    }

    /// wasi-libc derives inode numbers from this call. Its `stat` never passes `symlink-follow`, and its `readdir`
    /// fails if the call fails for one entry. So a link that resolves is followed, and an absent entry has a hash.
    async fn metadata_hash_at(&mut self, handle: Handle, _: PathFlags, path: String) -> FsResult<MetadataHashValue> {
        let base = self.get_file(&handle)?;
        let Some(mut node) = base.filesystem.resolve_path(&base.node, &path, FinalLink::Keep).await?.node else {
            return Ok(MetadataHashValue { lower: u64::MAX, upper: 0 });
        };
        if base.filesystem.get_type(&node) == DescriptorType::SymbolicLink {
            node = base.filesystem.resolve_node(&base.node, &path, FinalLink::Follow).await.unwrap_or(node);
        }
        Ok(compute_metadata_hash(&node))
    }
}

fn push_writer(
    view: &mut WasiFilesystem<'_>,
    handle: &Handle,
    offset: Option<u64>,
) -> FsResult<Resource<DynOutputStream>> {
    let file = view.get_file(handle)?;
    file.check_access(DescriptorFlags::WRITE)?;
    let stream: DynOutputStream = Box::new(FileWriter { file, offset });
    Ok(view.0.table.push(stream)?)
}

fn to_final_link(flags: PathFlags) -> FinalLink {
    if flags.contains(PathFlags::SYMLINK_FOLLOW) { FinalLink::Follow } else { FinalLink::Keep }
}

fn compute_metadata_hash(node: &Node) -> MetadataHashValue {
    MetadataHashValue { lower: compute_identity(node), upper: 0 }
}
