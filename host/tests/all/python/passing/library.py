"""The standard library works, both what is in the engine's snapshot and what is imported late."""

import base64
import configparser
import dataclasses
import datetime
import decimal
import email.message
import gzip
import hashlib
import inspect
import io
import json
import os
import random
import re
import time
import uuid
import zipfile
from xml.etree import ElementTree

from tapgate import context


@dataclasses.dataclass
class Order:
    sku: str
    count: int = 1


def run():
    assert dataclasses.asdict(Order("tea")) == json.loads('{"sku": "tea", "count": 1}')
    assert re.sub(r"\d+", "n", "a12") == "an"
    assert base64.b64encode(hashlib.md5(b"").digest()) == b"1B2M2Y8AsgTpgAmY7PhCfg=="
    assert gzip.decompress(gzip.compress(b"tea")) == b"tea"
    assert decimal.Decimal("0.1") * 3 == decimal.Decimal("0.3")
    assert datetime.datetime.strptime("2024-02-29", "%Y-%m-%d").weekday() == 3
    assert ElementTree.fromstring("<a b='c'/>").get("b") == "c"
    assert "é".encode("cp1252") == b"\xe9"
    assert configparser.ConfigParser().sections() == []
    assert email.message.EmailMessage().get_content_type() == "text/plain"
    assert "class Order" in inspect.getsource(Order)
    assert dict(os.environ) == {}

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writing:
        writing.writestr("a.txt", "tea")
    assert zipfile.ZipFile(archive).read("a.txt") == b"tea"

    before = time.monotonic()
    time.sleep(0.01)
    assert time.monotonic() - before >= 0.01
    assert datetime.datetime.now(datetime.UTC).year >= 2025

    context.write_out("random.txt", f"{random.random()}\n{uuid.uuid4()}\n{os.urandom(8).hex()}")
    print("no final newline", end="")
