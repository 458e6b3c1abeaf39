#!/usr/bin/env python3
"""Runs an empty Gitea with one administrator, and removes its data afterwards.

Usage: serve.py [OVERRIDES.ini ...]
"""

import configparser
import fcntl
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

import site_settings as settings

LAST_SITE = settings.VAR / "site"


def find_gitea() -> Path:
    found = shutil.which(os.environ.get("GITEA") or settings.HERE / "../../.tools/gitea/bin/gitea")
    if not found:
        sys.exit("there is no Gitea; run `make gitea`, or set GITEA to its binary")
    return Path(found).resolve()


def new_site() -> Path:
    """A directory that Gitea's account can reach, wherever the checkout is."""
    if LAST_SITE.is_symlink():  # The last server was killed.
        shutil.rmtree(LAST_SITE.readlink(), ignore_errors=True)
        LAST_SITE.unlink()
    site = Path(tempfile.mkdtemp(prefix="tapgate-gitea-"))
    LAST_SITE.symlink_to(site)
    return site


def write_config(site: Path, user: str, overrides: list[str]) -> None:
    config = configparser.ConfigParser(interpolation=None)
    config.optionxform = str  # type: ignore[assignment, method-assign]
    for file in [settings.HERE / "app.ini", *map(Path, overrides)]:
        config.read_string("[DEFAULT]\n" + file.read_text(encoding="utf-8-sig"), source=str(file))
    config["DEFAULT"].update(RUN_USER=user, WORK_PATH=str(site))
    config["server"].update(HTTP_PORT=settings.PORT, ROOT_URL=f"http://127.0.0.1:{settings.PORT}/")
    with (site / "app.ini").open("w", encoding="utf-8") as written:
        config.write(written)


def serve(site: Path, log: IO[bytes]) -> int:
    gitea = find_gitea()
    # Gitea refuses to run as root.
    is_root = os.geteuid() == 0
    account = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.geteuid())
    write_config(site, account.pw_name, sys.argv[1:])
    if is_root:
        gitea = Path(shutil.copy(gitea, site))
        for path in (site, site / "app.ini"):
            os.chown(path, account.pw_uid, account.pw_gid)

    def start(*arguments: str) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [gitea, "--config", site / "app.ini", *arguments],
            cwd=site,
            env={"PATH": os.environ["PATH"], "HOME": str(site), "USER": account.pw_name},
            stdout=log,
            user=account.pw_uid if is_root else None,
            group=account.pw_gid if is_root else None,
            extra_groups=[] if is_root else None,
        )

    credentials = ["--username", settings.ADMIN, "--password", settings.admin_password(), "--email", "a@example.com"]
    for arguments in (["migrate"], ["admin", "user", "create", "--admin", *credentials]):
        if start(*arguments).wait() != 0:
            sys.exit(f"`gitea {arguments[0]}` failed; see {log.name}")
    server = start("web")
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: server.terminate())
    return server.wait()


def main() -> int:
    settings.VAR.mkdir(exist_ok=True)
    with (settings.VAR / "gitea.log").open("ab") as log:
        try:
            fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit("this suite's Gitea is running already")
        site = new_site()
        try:
            return serve(site, log)
        finally:
            shutil.rmtree(site, ignore_errors=True)
            LAST_SITE.unlink(missing_ok=True)


if __name__ == "__main__":
    sys.exit(main())
