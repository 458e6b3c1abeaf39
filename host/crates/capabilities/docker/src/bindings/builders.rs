//! The `spec` and `invocation` resources.

use std::time::Duration;

use tapgate_sandbox::{GuestState, GuestTermination};
use wasmtime::component::Resource;

use super::generated::{Builder, InvocationBuilder, SpecBuilder, docker};
use crate::spec::{InputBytes, InputFile, MountSource, ReadinessCondition, VolumeIndex};

/// The memory that one setting or argument needs in addition to its text.
const ENTRY_OVERHEAD_BYTES: usize = 64;

/// Defines setters. Each has the number of bytes that it adds in brackets, and then its change to `$value`.
macro_rules! define_setters {
    ($resource:ty, $value:ident: $(fn $name:ident($($argument:ident: $type:ty),*) [$byte_count:expr] => $change:expr;)*) => {$(
        async fn $name(&mut self, builder: Resource<$resource>, $($argument: $type),*) -> wasmtime::Result<()> {
            update_builder(self, &builder, $byte_count, |$value| { $change; })
        }
    )*};
}

impl docker::HostSpec for GuestState {
    async fn new(&mut self) -> wasmtime::Result<Resource<SpecBuilder>> {
        Ok(self.table.push(SpecBuilder::default())?)
    }

    define_setters! { SpecBuilder, spec:
        fn image(reference: String) [reference.len()] => spec.image = Some(reference);
        fn of_variant(name: String) [name.len()] => spec.variant = Some(name);
        fn name(name: String) [name.len()] => spec.name = Some(name);
        fn command(argv: Vec<String>) [count_argv_bytes(&argv)] => spec.command = Some(argv);
        fn args(args: Vec<String>) [count_argv_bytes(&args)] => spec.process.argv = args;
        fn env(name: String, value: String) [name.len() + value.len()] => spec.process.env.insert(name, value);
        fn user(user: String) [user.len()] => spec.process.user = Some(user);
        fn workdir(path: String) [path.len()] => spec.process.workdir = Some(path);
        fn stdin(contents: Vec<u8>) [contents.len()] => spec.process.stdin = Some(InputBytes(contents));
        fn file(path: String, contents: Vec<u8>, mode: Option<u32>) [path.len() + contents.len()] =>
            spec.files.push(InputFile { path, contents: InputBytes(contents), mode });
        fn mount_fixtures(target: String, path: String) [target.len() + path.len()] =>
            spec.add_mount(target, MountSource::Fixtures(path));
        fn mount_out(target: String) [target.len()] => spec.add_mount(target, MountSource::OutputDirectory);
        fn mount_host(target: String, name: String) [target.len() + name.len()] =>
            spec.add_mount(target, MountSource::Host(name));
        fn port(port: u16) [0] => spec.ports.push(port);
        fn ready_log(pattern: String, times: u32) [pattern.len()] =>
            spec.readiness.push(ReadinessCondition::Log { pattern, times });
        fn ready_port(port: u16) [0] => spec.readiness.push(ReadinessCondition::Port(port));
        fn ready_http(port: u16, path: String) [path.len()] =>
            spec.readiness.push(ReadinessCondition::Http { port, path });
        fn ready_healthy() [0] => spec.readiness.push(ReadinessCondition::Healthy);
        fn ready_command(argv: Vec<String>) [count_argv_bytes(&argv)] =>
            spec.readiness.push(ReadinessCondition::Command(argv));
        fn timeout(milliseconds: u64) [0] => spec.process.timeout = Some(Duration::from_millis(milliseconds));
        fn gate() [0] => spec.is_gated = true;
    }

    async fn mount_volume(
        &mut self,
        builder: Resource<SpecBuilder>,
        target: String,
        volume: Resource<VolumeIndex>,
        is_read_only: bool,
    ) -> wasmtime::Result<()> {
        let source = MountSource::Volume { volume: *self.table.get(&volume)?, is_read_only };
        update_builder(self, &builder, target.len(), |spec| spec.add_mount(target, source))
    }

    async fn drop(&mut self, builder: Resource<SpecBuilder>) -> wasmtime::Result<()> {
        self.drop_resource(builder)
    }
}

impl docker::HostInvocation for GuestState {
    async fn new(&mut self, argv: Vec<String>) -> wasmtime::Result<Resource<InvocationBuilder>> {
        let builder = self.table.push(InvocationBuilder::default())?;
        update_builder(self, &builder, count_argv_bytes(&argv), |invocation| invocation.argv = argv)?;
        Ok(builder)
    }

    define_setters! { InvocationBuilder, invocation:
        fn env(name: String, value: String) [name.len() + value.len()] => invocation.env.insert(name, value);
        fn user(user: String) [user.len()] => invocation.user = Some(user);
        fn workdir(path: String) [path.len()] => invocation.workdir = Some(path);
        fn stdin(contents: Vec<u8>) [contents.len()] => invocation.stdin = Some(InputBytes(contents));
        fn timeout(milliseconds: u64) [0] => invocation.timeout = Some(Duration::from_millis(milliseconds));
    }

    async fn drop(&mut self, builder: Resource<InvocationBuilder>) -> wasmtime::Result<()> {
        self.drop_resource(builder)
    }
}

/// Reserves `byte_count` and applies `update`. Traps if the reservation exceeds the lane's `memory`.
fn update_builder<T: 'static>(
    state: &mut GuestState,
    builder: &Resource<Builder<T>>,
    byte_count: usize,
    update: impl FnOnce(&mut T),
) -> wasmtime::Result<()> {
    let Builder { value, reservation } = state.table.get_mut(builder)?;
    state
        .case
        .reserve_memory(reservation, byte_count + ENTRY_OVERHEAD_BYTES)
        .map_err(|_| GuestTermination::FailureRecorded)?;
    update(value);
    Ok(())
}

fn count_argv_bytes(argv: &[String]) -> usize {
    argv.iter().map(|argument| argument.len() + ENTRY_OVERHEAD_BYTES).sum()
}
