#!/usr/bin/env python3
"""tapgate's adapter for Gitea: JSON-RPC on stdin and stdout.

Every account of a case is named after its reference, and purging an account takes its organisations and
repositories with it. So the adapter keeps no state, and cleans up after a run that was killed.
"""

import base64
import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import urllib.error
import urllib.request
from collections.abc import Callable
from typing import Any

import site_settings as settings

Json = Any

output = threading.Lock()
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
surfaces: dict[str, str] = {}


class Missing(Exception):
    """Gitea answered 404."""


def send(message: Json) -> None:
    with output:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def api(method: str, path: str, body: Json = None, *, sudo: str | None = None) -> Json:
    """Calls Gitea as the administrator, or on behalf of `sudo`."""
    headers = {"Authorization": basic(settings.ADMIN, settings.admin_password()), "Content-Type": "application/json"}
    request = urllib.request.Request(
        surfaces["api"].rstrip("/") + path,
        data=None if body is None else json.dumps(body).encode(),
        headers=headers | ({"Sudo": sudo} if sudo else {}),
        method=method,
    )
    try:
        with opener.open(request) as response:
            return json.loads(response.read() or "null")
    except urllib.error.HTTPError as error:
        kind = Missing if error.code == 404 else RuntimeError
        raise kind(f"{method} {path} gave {error.code}: {error.read().decode(errors='replace')}") from error


def own(reference: str, name: str) -> str:
    """A case may have the administrator act only on what that case made."""
    if not name.startswith(f"{reference}-") or any(syntax in name for syntax in ("..", "%", "?", "#")):
        raise ValueError(f"`{name}` does not belong to this case")
    return name


def owner(reference: str, org: str) -> str:
    return own(reference, org).removesuffix("-org")


def make_user(reference: str, name: str) -> Json:
    user, password = own(reference, f"{reference}-{name}"), secrets.token_hex(12)
    account = {"username": user, "email": f"{user}@example.com", "password": password, "must_change_password": False}
    api("POST", "/admin/users", account)
    token = api("POST", f"/users/{user}/tokens", {"name": "tapgate", "scopes": ["all"]})["sha1"]
    send({"method": "mask", "params": {"values": [password, token]}})
    return {"user": user, "password": password, "headers": {"Authorization": f"token {token}"}}


def make_org(reference: str, name: str) -> Json:
    """A private organisation and its owner."""
    made = make_user(reference, name)
    org = f"{made['user']}-org"
    api("POST", "/orgs", {"username": org, "visibility": "private"}, sudo=made["user"])
    return {"name": org, **made}


def make_record(reference: str, org: str, title: str) -> Json:
    """An issue in a private repository."""
    user, name = owner(reference, org), f"records-{secrets.token_hex(4)}"
    api("POST", f"/orgs/{org}/repos", {"name": name, "private": True}, sudo=user)
    issue = api("POST", f"/repos/{org}/{name}/issues", {"title": title}, sudo=user)
    return {"path": f"/repos/{org}/{name}/issues/{issue['number']}"}


def read_record(reference: str, path: str) -> Json:
    try:
        return {"title": api("GET", "/repos/" + own(reference, path.removeprefix("/repos/")))["title"]}
    except Missing:
        return None


def revoke(reference: str, org: str) -> None:
    api("DELETE", f"/users/{owner(reference, org)}/tokens/tapgate")


def push(reference: str, repo: str, user: str, password: str, branch: str, files: dict[str, str], message: str) -> Json:
    """Commits files on top of `main`, if there is one, and pushes them with a real git over HTTP."""
    with tempfile.TemporaryDirectory() as clone:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": clone,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
        }
        identity = ["-c", f"user.name={own(reference, user)}", "-c", f"user.email={user}@example.com"]
        options = [*identity, "-c", f"http.extraHeader=Authorization: {basic(user, password)}"]

        def git(*arguments: str, text: str = "", check: bool = True) -> "subprocess.CompletedProcess[str]":
            command = ["git", *options, *arguments]
            ran = subprocess.run(
                command, cwd=clone, env=environment, input=text, capture_output=True, encoding="utf-8", check=False
            )
            if check and ran.returncode != 0:
                raise RuntimeError(f"git {arguments[0]} failed: {ran.stderr}")
            return ran

        # No work tree: a name that a scenario chose never becomes a path on this machine.
        git("clone", "--bare", "--quiet", f"{surfaces['web'].rstrip('/')}/{own(reference, repo)}.git", ".")
        parents = ["-p", "main"] if git("read-tree", "main", check=False).returncode == 0 else []
        for name, contents in files.items():
            blob = git("hash-object", "-w", "--stdin", text=contents).stdout.strip()
            git("update-index", "--add", "--cacheinfo", f"100644,{blob},{name}")
        commit = git("commit-tree", *parents, git("write-tree").stdout.strip(), text=message).stdout.strip()
        pushed = git("push", "origin", f"{commit}:refs/heads/{branch}", check=False)
        return {"sha": commit, "accepted": pushed.returncode == 0, "output": pushed.stderr}


CAPABILITIES: dict[str, Callable[..., Json]] = {
    "user": make_user,
    "org": make_org,
    "record": make_record,
    "read-record": read_record,
    "revoke": revoke,
    "push": push,
}


def describe(params: Json) -> Json:
    surfaces.update(params["surfaces"])
    has_lfs = not api("GET", "/settings/repository")["lfs_disabled"]
    excluded = {} if has_lfs else {"lfs-lock": "this Gitea runs without its LFS server"}
    return {"capabilities": list(CAPABILITIES), "excluded": excluded}


def purge(params: Json) -> None:
    reference = params["reference"]
    for account in api("GET", f"/users/search?q={reference}&limit=50")["data"]:
        user = own(reference, account["login"])
        # A purge fails on an organisation that has packages.
        for org in api("GET", f"/users/{user}/orgs"):
            for package in api("GET", f"/packages/{org['name']}"):
                api("DELETE", "/packages/{owner[login]}/{type}/{name}/{version}".format(**package))
        api("DELETE", f"/admin/users/{user}?purge=true")


def call(params: Json) -> Json:
    return CAPABILITIES[params["capability"]](params["reference"], **params["input"])


METHODS: dict[str, Callable[[Json], Json]] = {"describe": describe, "preclean": purge, "teardown": purge, "call": call}


def answer(request: Json) -> None:
    try:
        send({"id": request["id"], "result": METHODS[request["method"]](request["params"])})
    except Exception as error:  # Whatever went wrong is the answer to this one call.
        send({"id": request["id"], "error": {"code": -32000, "message": f"{type(error).__name__}: {error}"}})


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        threading.Thread(target=answer, args=(json.loads(line),)).start()
