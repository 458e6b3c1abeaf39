//! Containers, under the lane's `docker` grant. They are removed when the case ends.
//!
//! ```ignore
//! let cache = docker::image("redis:7").name("cache").ready_log("Ready to accept").start()?;
//! let ping = docker::image("redis:7").command(["redis-cli", "-h", "cache", "ping"]).run()?;
//! check::equal(ping.stdout(), "PONG\n", "another container reaches it");
//! cache.restart()?;
//! ```

use std::time::Duration;

use crate::bindings::docker as wit;
use crate::http::Client;
use crate::{Result, to_milliseconds};

/// A container of this image.
pub fn image(reference: &str) -> Spec {
    own_variant().apply_setter(|spec| spec.image(reference))
}

/// A container with a variant's image, command, environment, secrets and mounts.
pub fn variant(name: &str) -> Spec {
    own_variant().apply_setter(|spec| spec.of_variant(name))
}

/// A container of the case's own variant.
pub fn own_variant() -> Spec {
    Spec(wit::Spec::new())
}

/// A command with settings, for [`Container::exec`]. No shell reads it.
pub fn command(argv: impl IntoIterator<Item: AsRef<str>>) -> Command {
    Command(wit::Invocation::new(&to_argument_list(argv)))
}

/// New, empty storage that the case's containers can share.
#[track_caller]
pub fn volume() -> Result<Volume> {
    Ok(Volume(wit::Volume::create()?))
}

/// See [`volume`].
#[derive(Debug)]
pub struct Volume(wit::Volume);

/// A builder for a container.
#[derive(Debug)]
#[must_use = "nothing happens until `run` or `start`"]
pub struct Spec(wit::Spec);

/// See [`command`].
#[derive(Debug)]
#[must_use = "nothing happens until it is given to `exec`"]
pub struct Command(wit::Invocation);

/// A container that was started. Dropping it leaves it running.
#[derive(Debug)]
pub struct Container(wit::Container);

/// How a container or a command ended.
#[derive(Debug)]
pub struct Outcome(wit::Outcome);

macro_rules! define_process_setters {
    ($handle:ty) => {
        /// Sets a variable. A secret's placeholder becomes its value where `reveal_to` names the image.
        pub fn env(self, name: &str, value: &str) -> Self {
            self.apply_setter(|builder| builder.env(name, value))
        }

        /// Sets the user, as a name, `uid` or `uid:gid`.
        pub fn user(self, user: &str) -> Self {
            self.apply_setter(|builder| builder.user(user))
        }

        /// Sets the working directory.
        pub fn workdir(self, path: &str) -> Self {
            self.apply_setter(|builder| builder.workdir(path))
        }

        /// Sets what it reads on standard input.
        pub fn stdin(self, contents: impl AsRef<[u8]>) -> Self {
            self.apply_setter(|builder| builder.stdin(contents.as_ref()))
        }

        /// Limits the wait for its end, or for its readiness. The container is then killed.
        pub fn timeout(self, limit: Duration) -> Self {
            self.apply_setter(|builder| builder.timeout(to_milliseconds(limit)))
        }

        fn apply_setter(self, setter: impl FnOnce(&$handle)) -> Self {
            setter(&self.0);
            self
        }
    };
}

macro_rules! define_file_readers {
    () => {
        /// A file of the container, at an absolute path, as text.
        #[track_caller]
        pub fn file(&self, path: &str) -> Result<String> {
            Ok(self.0.file_text(path)?)
        }

        /// A file of the container.
        #[track_caller]
        pub fn file_bytes(&self, path: &str) -> Result<Vec<u8>> {
            Ok(self.0.file(path)?)
        }
    };
}

impl Command {
    define_process_setters!(wit::Invocation);
}

impl<Argv: IntoIterator<Item: AsRef<str>>> From<Argv> for Command {
    fn from(argv: Argv) -> Self {
        command(argv)
    }
}

impl Spec {
    define_process_setters!(wit::Spec);

    /// Sets the host name at which the case's other containers reach it.
    pub fn name(self, name: &str) -> Self {
        self.apply_setter(|spec| spec.name(name))
    }

    /// Runs exactly this, in place of the variant's command or the image's entry point.
    pub fn command(self, argv: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.apply_setter(|spec| spec.command(&to_argument_list(argv)))
    }

    /// Sets what follows the command, or else the image's entry point.
    pub fn args(self, args: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.apply_setter(|spec| spec.args(&to_argument_list(args)))
    }

    /// Puts a file there before it starts: 0o644, or 0o755 when it starts with `#!`.
    pub fn file(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.apply_setter(|spec| spec.file(path, contents.as_ref(), None))
    }

    /// Puts a file with this mode there before it starts.
    pub fn file_with_mode(self, path: &str, contents: impl AsRef<[u8]>, mode: u32) -> Self {
        self.apply_setter(|spec| spec.file(path, contents.as_ref(), Some(mode)))
    }

    /// Mounts a volume.
    pub fn mount(self, target: &str, volume: &Volume) -> Self {
        self.apply_setter(|spec| spec.mount_volume(target, &volume.0, false))
    }

    /// Mounts a volume read-only.
    pub fn mount_read_only(self, target: &str, volume: &Volume) -> Self {
        self.apply_setter(|spec| spec.mount_volume(target, &volume.0, true))
    }

    /// Mounts a disposable copy of a directory under the row's `fixtures`; `.` is all of them.
    pub fn mount_fixtures(self, target: &str, path: &str) -> Self {
        self.apply_setter(|spec| spec.mount_fixtures(target, path))
    }

    /// Mounts the case's `out/`. The regular files written there are kept with the reports.
    pub fn mount_out(self, target: &str) -> Self {
        self.apply_setter(|spec| spec.mount_out(target))
    }

    /// Mounts one of the registry's `[mounts]`.
    pub fn mount_host(self, target: &str, name: &str) -> Self {
        self.apply_setter(|spec| spec.mount_host(target, name))
    }

    /// Declares a port. Two running containers of a pod cannot declare the same one.
    pub fn port(self, port: u16) -> Self {
        self.apply_setter(|spec| spec.port(port))
    }

    /// It is ready once a line of its output matches. Every condition that is given must hold.
    pub fn ready_log(self, pattern: &str) -> Self {
        self.ready_log_times(pattern, 1)
    }

    /// It is ready once this many lines of its output have matched.
    pub fn ready_log_times(self, pattern: &str, times: u32) -> Self {
        self.apply_setter(|spec| spec.ready_log(pattern, times))
    }

    /// It is ready once this port accepts a connection.
    pub fn ready_port(self, port: u16) -> Self {
        self.apply_setter(|spec| spec.ready_port(port))
    }

    /// It is ready once a GET of this path answers with a 2xx.
    pub fn ready_http(self, port: u16, path: &str) -> Self {
        self.apply_setter(|spec| spec.ready_http(port, path))
    }

    /// It is ready once its image's health check passes.
    pub fn ready_healthy(self) -> Self {
        self.apply_setter(wit::Spec::ready_healthy)
    }

    /// It is ready once this command exits 0 inside it.
    pub fn ready_command(self, argv: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.apply_setter(|spec| spec.ready_command(&to_argument_list(argv)))
    }

    /// Puts its output under the fatal gate.
    pub fn gate(self) -> Self {
        self.apply_setter(wit::Spec::gate)
    }

    /// Runs it until it exits. Any exit code is an outcome.
    #[track_caller]
    pub fn run(self) -> Result<Outcome> {
        Ok(Outcome(wit::run(self.0)?))
    }

    /// Starts it, and returns once it is ready.
    #[track_caller]
    pub fn start(self) -> Result<Container> {
        Ok(Container(wit::start(self.0)?))
    }
}

impl Outcome {
    define_file_readers!();

    /// The exit code; 128 and the signal's number after a signal.
    pub fn exit_code(&self) -> i32 {
        self.0.exit_code()
    }

    /// Standard output, as text.
    pub fn stdout(&self) -> String {
        self.0.stdout()
    }

    /// Standard error, as text.
    pub fn stderr(&self) -> String {
        self.0.stderr()
    }

    /// Standard output.
    pub fn stdout_bytes(&self) -> Vec<u8> {
        self.0.stdout_bytes()
    }
}

impl Container {
    define_file_readers!();

    /// The host name at which the case's other containers reach it.
    pub fn name(&self) -> String {
        self.0.name()
    }

    /// Runs an argument list, or a [`command`], inside it and waits until the command exits.
    #[track_caller]
    pub fn exec(&self, command: impl Into<Command>) -> Result<Outcome> {
        Ok(Outcome(self.0.exec(command.into().0)?))
    }

    /// A client for one of its ports. It needs no `http` rule.
    #[track_caller]
    pub fn http(&self, port: u16) -> Result<Client> {
        Ok(Client(self.0.http(port)?))
    }

    /// Its output so far, across restarts.
    #[track_caller]
    pub fn logs(&self) -> Result<String> {
        Ok(self.0.logs()?)
    }

    /// Waits until this many lines, printed since it last started, have matched.
    #[track_caller]
    pub fn wait_for_log(&self, pattern: &str, times: u32, timeout: impl Into<Option<Duration>>) -> Result<()> {
        Ok(self.0.wait_for_log(pattern, times, timeout.into().map(to_milliseconds))?)
    }

    /// Writes a file, with the mode that [`Spec::file`] gives unless there is one.
    #[track_caller]
    pub fn write_file(&self, path: &str, contents: impl AsRef<[u8]>, mode: impl Into<Option<u32>>) -> Result<()> {
        Ok(self.0.write_file(path, contents.as_ref(), mode.into())?)
    }

    /// Copies a file or a directory to a path under the case's `out/`.
    #[track_caller]
    pub fn copy_out(&self, path: &str, to: &str) -> Result<()> {
        Ok(self.0.copy_out(path, to)?)
    }

    /// Waits until it exits.
    #[track_caller]
    pub fn wait(&self, timeout: impl Into<Option<Duration>>) -> Result<Outcome> {
        Ok(Outcome(self.0.wait(timeout.into().map(to_milliseconds))?))
    }

    /// Sends its stop signal, and kills it after the grace period, which is 10 s when given `None`.
    #[track_caller]
    pub fn stop(&self, grace: impl Into<Option<Duration>>) -> Result<()> {
        Ok(self.0.stop(grace.into().map(to_milliseconds))?)
    }

    /// Kills it, and waits until it exits.
    #[track_caller]
    pub fn kill(&self) -> Result<()> {
        Ok(self.0.kill(None)?)
    }

    /// Sends it a signal such as `HUP`.
    #[track_caller]
    pub fn signal(&self, name: &str) -> Result<()> {
        Ok(self.0.kill(Some(name))?)
    }

    /// Starts it again with the same files, name and address, and returns once it is ready.
    #[track_caller]
    pub fn restart(&self) -> Result<()> {
        Ok(self.0.restart()?)
    }

    /// Freezes its processes.
    #[track_caller]
    pub fn pause(&self) -> Result<()> {
        Ok(self.0.pause()?)
    }

    /// Resumes its processes.
    #[track_caller]
    pub fn unpause(&self) -> Result<()> {
        Ok(self.0.unpause()?)
    }

    /// Disconnects it from the other containers; the scenario still reaches it. Not supported in a pod.
    #[track_caller]
    pub fn disconnect(&self) -> Result<()> {
        Ok(self.0.disconnect()?)
    }

    /// Restores its network connection, as [`restart`](Self::restart) also does.
    #[track_caller]
    pub fn reconnect(&self) -> Result<()> {
        Ok(self.0.reconnect()?)
    }
}

fn to_argument_list(argv: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    argv.into_iter().map(|argument| argument.as_ref().into()).collect()
}
