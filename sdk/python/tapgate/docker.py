"""Containers, under the lane's `docker` grant. They are removed when the case ends."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, Unpack, cast

from . import _host
from ._opaque import NonBooleanHandle, OpaqueHandle
from .http import Client

_docker = _host.import_interface("docker")


class MountSource:
    """What can be mounted: see `volume`, `fixtures`, `out` and `host_mount`."""

    def __init__(self, mount: Callable[[Any, str], None]) -> None:
        self._mount = mount


class Volume(MountSource):
    """Storage that the case's containers can share."""

    def __init__(self, handle: Any) -> None:
        super().__init__(lambda spec, target: spec.mount_volume(target, handle, False))
        self._handle = handle

    def read_only(self) -> MountSource:
        return MountSource(lambda spec, target: spec.mount_volume(target, self._handle, True))


class File(NamedTuple):
    """A file with a mode of its own. Others have 0o644, or 0o755 when they start with `#!`."""

    contents: str | bytes
    mode: int | None = None


class HttpProbe(TypedDict, total=False):
    port: int
    path: str


class Readiness(TypedDict, total=False):
    """Every condition that is given must hold."""

    log: str
    """A regular expression that a line of its output matches."""
    times: int
    """How many lines must match `log`; by default one."""
    port: int
    """A port that accepts a connection."""
    http: HttpProbe
    """A GET that answers with a 2xx. The path is `/` by default."""
    healthy: bool
    """Its image's health check passes."""
    command: Sequence[str]
    """A command that exits 0 inside it."""


class ProcessOptions(TypedDict, total=False):
    env: Mapping[str, str]
    """A secret's placeholder becomes its value where the secret's `reveal_to` names the image."""
    user: str
    """A name, `uid` or `uid:gid`."""
    workdir: str
    stdin: str | bytes
    timeout: float
    """In seconds: for the end of `run` and `exec`, or for `start` to be ready. The container is then killed."""


class Options(ProcessOptions, total=False):
    variant: str | None
    """Takes a variant's image, command, environment, secrets and mounts. By default the case's own."""
    command: Sequence[str]
    """Runs exactly this, in place of the variant's command or the image's entry point. No shell reads it."""
    args: Sequence[str]
    """What follows the command, or else the image's entry point."""
    mounts: Mapping[str, MountSource]
    """By their paths in the container."""
    files: Mapping[str, str | bytes | File]
    """By their paths in the container."""
    name: str
    """The host name at which the case's other containers reach it."""
    ports: Sequence[int]
    """Ports that it listens on. Two running containers of a pod cannot declare the same one."""
    gate: bool
    """Puts its output under the fatal gate."""


class _ContainerFiles:
    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def file(self, path: str) -> str:
        """A file of the container, at an absolute path, as text."""
        return cast(str, _host.call_host(self._handle.file_text, _host.require_text(path)))

    def file_bytes(self, path: str) -> bytes:
        return cast(bytes, _host.call_host(self._handle.file, _host.require_text(path)))


class Outcome(_ContainerFiles, NonBooleanHandle):
    """How a container or a command ended."""

    _misuse_message = "the outcome of a command is {}; check its `exit_code`"

    @property
    def exit_code(self) -> int:
        return cast(int, self._handle.exit_code())

    @property
    def stdout(self) -> str:
        return cast(str, self._handle.stdout())

    @property
    def stderr(self) -> str:
        return cast(str, self._handle.stderr())

    @property
    def stdout_bytes(self) -> bytes:
        return cast(bytes, self._handle.stdout_bytes())


class Container(_ContainerFiles, OpaqueHandle):
    """A container that was started."""

    _misuse_message = "a container is {}; compare its `name` or `logs()`"

    @property
    def name(self) -> str:
        """The host name at which the case's other containers reach it."""
        return cast(str, self._handle.name())

    def exec(self, argv: Sequence[str], **options: Unpack[ProcessOptions]) -> Outcome:
        """Runs a command inside it, and waits until the command exits."""
        _validate_options(options, ProcessOptions, "exec")
        command = _docker.Invocation(_host.require_texts(argv))
        _configure_process(command, options)
        return Outcome(_host.call_host(self._handle.exec, command))

    def http(self, port: int, *, headers: Mapping[str, str] | None = None) -> Client:
        """A client for one of its ports. It needs no `http` rule."""
        return Client(_host.call_host(self._handle.http, _require_port(port)), headers)

    def logs(self) -> str:
        """Its output so far, across restarts."""
        return cast(str, _host.call_host(self._handle.logs))

    def wait_for_log(self, pattern: str, *, times: int = 1, timeout: float | None = None) -> None:
        """Waits for lines that it has printed since it last started."""
        _host.call_host(
            self._handle.wait_for_log,
            _host.require_pattern(pattern),
            _require_line_count(times),
            _host.to_milliseconds(timeout),
        )

    def write_file(self, path: str, contents: str | bytes, *, mode: int | None = None) -> None:
        _host.call_host(
            self._handle.write_file, _host.require_text(path), _host.to_bytes(contents), _require_file_mode(mode)
        )

    def copy_out(self, path: str, to: str) -> None:
        """Copies a file or a directory to a path under the case's `out/`."""
        _host.call_host(self._handle.copy_out, _host.require_text(path), _host.require_text(to))

    def wait(self, *, timeout: float | None = None) -> Outcome:
        """Waits until it exits."""
        return Outcome(_host.call_host(self._handle.wait, _host.to_milliseconds(timeout)))

    def stop(self, *, grace: float | None = None) -> None:
        """Sends its stop signal, and kills it after `grace` seconds (10)."""
        _host.call_host(self._handle.stop, _host.to_milliseconds(grace))

    def kill(self, signal: str | None = None) -> None:
        """Kills it, or sends it a signal such as `"HUP"`."""
        _host.call_host(self._handle.kill, None if signal is None else _host.require_text(signal))

    def restart(self) -> None:
        """Starts it again with the same files, name and address, and returns once it is ready."""
        _host.call_host(self._handle.restart)

    def pause(self) -> None:
        _host.call_host(self._handle.pause)

    def unpause(self) -> None:
        _host.call_host(self._handle.unpause)

    def disconnect(self) -> None:
        """Disconnects it from the other containers; the scenario still reaches it. Not supported in a pod."""
        _host.call_host(self._handle.disconnect)

    def reconnect(self) -> None:
        """Restores its network connection, as `restart` also does."""
        _host.call_host(self._handle.reconnect)


def run(image: str | None = None, **options: Unpack[Options]) -> Outcome:
    """Runs a container until it exits. Any exit code is an outcome."""
    return Outcome(_host.call_host(_docker.run, _build_spec(image, options)))


def start(image: str | None = None, *, ready: Readiness | None = None, **options: Unpack[Options]) -> Container:
    """Starts a container, and returns once it is ready."""
    spec = _build_spec(image, options)
    _configure_readiness(spec, ready or {})
    return Container(_host.call_host(_docker.start, spec))


def volume() -> Volume:
    """New, empty storage that the case's containers can share."""
    return Volume(_host.call_host(_docker.Volume.create))


def fixtures(path: str = ".") -> MountSource:
    """For `mounts`: a disposable copy of a directory under the row's `fixtures`."""
    return MountSource(lambda spec, target: spec.mount_fixtures(target, _host.require_text(path)))


def out() -> MountSource:
    """For `mounts`: the case's `out/`. The regular files written there are kept with the reports."""
    return MountSource(lambda spec, target: spec.mount_out(target))


def host_mount(name: str) -> MountSource:
    """For `mounts`: one of the registry's `[mounts]`."""
    return MountSource(lambda spec, target: spec.mount_host(target, _host.require_text(name)))


def _build_spec(image: str | None, options: Options) -> Any:
    _validate_options(options, Options, "a container")
    spec = _docker.Spec()
    _configure_process(spec, options)
    for setter, text in (
        (spec.image, image),
        (spec.of_variant, options.get("variant")),
        (spec.name, options.get("name")),
    ):
        if text is not None:
            setter(_host.require_text(text))
    if "command" in options:
        spec.command(_host.require_texts(options["command"]))
    spec.args(_host.require_texts(options.get("args", ())))
    if options.get("gate"):
        spec.gate()
    for port in options.get("ports", ()):
        spec.port(_require_port(port))
    for target, source in options.get("mounts", {}).items():
        if not isinstance(source, MountSource):
            raise TypeError(f"mount docker.volume(), .fixtures(), .out() or .host_mount() at {target}")
        source._mount(spec, _host.require_text(target))
    for path, entry in options.get("files", {}).items():
        file = entry if isinstance(entry, File) else File(entry)
        spec.file(_host.require_text(path), _host.to_bytes(file.contents), _require_file_mode(file.mode))
    return spec


def _configure_process(builder: Any, options: ProcessOptions) -> None:
    for name, value in options.get("env", {}).items():
        builder.env(_host.require_text(name), _host.require_text(value))
    if "user" in options:
        builder.user(_host.require_text(options["user"]))
    if "workdir" in options:
        builder.workdir(_host.require_text(options["workdir"]))
    if "stdin" in options:
        builder.stdin(_host.to_bytes(options["stdin"]))
    if (timeout := _host.to_milliseconds(options.get("timeout"))) is not None:
        builder.timeout(timeout)


def _configure_readiness(spec: Any, ready: Readiness) -> None:
    _validate_options(ready, Readiness, "ready")
    if "log" in ready:
        spec.ready_log(_host.require_pattern(ready["log"]), _require_line_count(ready.get("times", 1)))
    elif "times" in ready:
        raise TypeError("`times` counts the lines of `log`, which is missing")
    if "port" in ready:
        spec.ready_port(_require_port(ready["port"]))
    if "http" in ready:
        _validate_options(ready["http"], HttpProbe, "ready's http")
        spec.ready_http(_require_port(ready["http"].get("port")), _host.require_text(ready["http"].get("path", "/")))
    if ready.get("healthy"):
        spec.ready_healthy()
    if "command" in ready:
        spec.ready_command(_host.require_texts(ready["command"]))


def _validate_options(options: Mapping[str, object], options_type: type, function_name: str) -> None:
    """Ignoring a misspelt option would make the scenario test something other than what its source states."""
    for key in options.keys() - options_type.__annotations__.keys():
        raise TypeError(f"{function_name} has no option `{key}`; use one of: {', '.join(options_type.__annotations__)}")


def _require_integer(value: object, description: str, maximum: int) -> int:
    if not isinstance(value, int) or not 0 <= value <= maximum:
        raise ValueError(f"{value!r} is not {description}")
    return value


def _require_port(value: object) -> int:
    return _require_integer(value, "a port", 0xFFFF)


def _require_line_count(value: object) -> int:
    return _require_integer(value, "a number of lines", 0xFFFF_FFFF)


def _require_file_mode(value: object) -> int | None:
    return None if value is None else _require_integer(value, "a file's mode", 0o777)
