import base64
import hashlib
import os

from support import Tenant, created
from tapgate import check


def run() -> None:
    ann = Tenant("ann")
    keys = f"{ann.repository()}/keys"
    blob = b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + os.urandom(32)
    key = f"ssh-ed25519 {base64.b64encode(blob).decode()}"

    created(ann.api.post(keys, json={"title": "ci", "key": key, "read_only": True}))
    check.status(ann.api.post(keys, json={"title": "typo", "key": key[:-8]}), 422, "a cut-off key is refused")

    fingerprint = "SHA256:" + base64.b64encode(hashlib.sha256(blob).digest()).decode().rstrip("=")
    check.subset(ann.api.get(keys).json(), [{"fingerprint": fingerprint, "read_only": True}], "the whole one is listed")
