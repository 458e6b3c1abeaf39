#!/usr/bin/env python3
"""Builds the images tapgate-pillars/*, leaving alone those that are up to date.

The base is made of this machine's Python, git and busybox, so no container registry is needed. On a machine
without them, or with PILLARS_BASE set, it is an image that has python3, git and sh.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
LABEL = "tapgate.pillars-sources"
PYTHON, BUSYBOX, GIT = "/usr/bin/python3", "/bin/busybox", "/usr/bin/git"
USUAL_BASE = "python:3.11"
# Wheels expect these of any Linux, though Python itself may not load them.
WHEEL_LIBRARIES = ["libstdc++.so.6", "libgcc_s.so.1", "libpthread.so.0", "libdl.so.2", "librt.so.1", "libutil.so.1"]


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def gather_programs(context: Path) -> None:
    """Copies Python, git and busybox under root/, with their shared libraries."""
    root = context / "root"
    stdlib = Path(output(PYTHON, "-I", "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"))
    unused = shutil.ignore_patterns("test", "site-packages", "config-*", "idlelib", "tkinter", "sitecustomize.*")
    shutil.copytree(stdlib, root / stdlib.relative_to("/"), ignore=unused)

    programs = [PYTHON, GIT, BUSYBOX]
    linked = subprocess.run(["ldd", *programs, *stdlib.glob("lib-dynload/*.so")], capture_output=True, text=True)
    libraries = {Path(path) for path in re.findall(r"(/\S+) \(0x", linked.stdout)}
    libc = next(path for path in libraries if path.name.startswith("libc."))
    for path in {*map(Path, programs), *libraries, *map(libc.with_name, WHEEL_LIBRARIES)}:
        target = root / path.relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    for name in ["git-upload-pack", "git-receive-pack"]:
        (root / "usr/bin" / name).symlink_to("git")
    for directory in ["etc", "usr/share/git-core/templates"]:
        (root / directory).mkdir(parents=True, exist_ok=True)


def fetch_mempalace(context: Path) -> None:
    """Puts the packages and the model under root/. The wheels suit the base's Python, whatever this machine is."""
    home = context / "root/opt/mempalace"
    describe = "import platform, sys; print('%d.%d' % sys.version_info[:2], platform.machine())"
    version, machine = output(
        "docker", "run", "--rm", "--network=none", "tapgate-pillars/base", "python3", "-c", describe
    ).split()
    # MemPalace drops what PYTHONPATH adds.
    packages = home / f".local/lib/python{version}/site-packages"
    output(
        *(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"),
        *(f"--platform=manylinux{glibc}_{machine}" for glibc in ["_2_28", "_2_27", "_2_17", "2014"]),
        *("--python-version", version, "--target", packages, "-r", context / "requirements.txt"),
    )

    model = tomllib.loads((context / "model.toml").read_text())
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    directory = home / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    directory.mkdir(parents=True)
    for name, file in model["files"].items():
        url = f"{hub}/{model['repository']}/resolve/{model['revision']}/{file['path']}"
        with urllib.request.urlopen(url, timeout=300) as response:
            contents = response.read()
        if hashlib.sha256(contents).hexdigest() != file["sha256"]:
            raise SystemExit(f"{url} does not have the checksum in {HERE}/mempalace/model.toml")
        (directory / name).write_bytes(contents)


def build(name: str, parent: str, prepare: Callable[[Path], object] | None = None) -> str:
    """Returns a digest of all that the image was made from, `parent` included."""
    sources = [Path(__file__), *sorted(path for path in (HERE / name).iterdir() if path.is_file())]
    digest = hashlib.sha256(b"".join([parent.encode(), *map(Path.read_bytes, sources)])).hexdigest()[:16]
    image = f"tapgate-pillars/{name}"
    if output("docker", "images", "--quiet", f"--filter=label={LABEL}={digest}", image):
        return digest
    print(f"building {image}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        context = Path(shutil.copytree(HERE / name, Path(scratch, name)))
        if prepare:
            prepare(context)
        command = ["docker", "build", "--force-rm", "--network=none", f"--label={LABEL}={digest}", "-t", image]
        built = subprocess.run([*command, context], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if built.returncode:
        raise SystemExit(f"{built.stdout}\ncannot build {image}")
    return digest


def main() -> None:
    os.umask(0o022)
    has_programs = sys.platform == "linux" and all(map(os.path.exists, [PYTHON, BUSYBOX, GIT]))
    if given := os.environ.get("PILLARS_BASE") or (None if has_programs else USUAL_BASE):
        base = build("base", given, lambda context: (context / "Dockerfile").write_text(f"FROM {given}\n"))
    else:
        base = build("base", output(PYTHON, "-VV"), gather_programs)
    build("stand-in-agent", base)
    build("mempalace", base, fetch_mempalace)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot build the pillars' images: {error}")
