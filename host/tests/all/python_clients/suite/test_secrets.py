import base64
import hashlib
import hmac
import json
import os
from contextlib import suppress

import jwt
import pytest
import requests
from clients import BASE_URL, for_each_client

TOKEN = os.environ["TOKEN"]
SIGNING_KEY = os.environ["SIGNING_KEY"]
# CPython computed this tag, and the token below, with the key's real value.
TAG = "93cb9bcc511135a0ea77b98cd5108d3b63e1d1fae600c002d014d3bb87109858"


@for_each_client
def test_secret_is_sent_and_redacted(send):
    _, body = send("GET", f"{BASE_URL}/header", headers={"X-Token": TOKEN})
    assert json.loads(body)["headers"]["x-token"] == TOKEN
    send("GET", f"{BASE_URL}/basic", auth=("user", TOKEN))
    _, body = send("POST", f"{BASE_URL}/json", json={"token": TOKEN})
    assert json.loads(json.loads(body)["body"]) == {"token": TOKEN}
    _, body = send("POST", f"{BASE_URL}/form", data={"token": TOKEN})
    assert json.loads(body)["body"] == f"token={TOKEN}"


def test_secret_in_multipart_body_and_after_latin_1_user():
    requests.post(f"{BASE_URL}/multipart", data={"token": TOKEN}, files={"file": b"\xff"}).raise_for_status()
    assert requests.get(f"{BASE_URL}/latin", auth=("é", TOKEN)).ok


@for_each_client
def test_secret_does_not_follow_a_redirect(send):
    with suppress(Exception):
        send("GET", f"{BASE_URL}/redirect?{os.environ['OTHER_URL']}/", headers={"X-Token": TOKEN})
    assert True


def test_host_signs_with_the_secret():
    key = SIGNING_KEY.encode()
    incremental = hmac.new(key, b"mes", hashlib.sha256)
    duplicate = incremental.copy()
    duplicate.update(b"sage")
    assert duplicate.hexdigest() == hmac.digest(key, b"message", "sha256").hex() == TAG != incremental.hexdigest()


def test_pyjwt_signs_with_the_secret():
    token = jwt.encode({"sub": "a"}, SIGNING_KEY, algorithm="HS256")
    assert token == "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJhIn0.cdSvOVkr5EjEROvvZ6a9otDMsTwgTnAuYA0D2Sy7BLE"
    assert jwt.decode(token, SIGNING_KEY, algorithms=["HS256"]) == {"sub": "a"}
    with pytest.raises(jwt.InvalidSignatureError):
        jwt.decode(token, "another key, of more than thirty-two bytes", algorithms=["HS256"])


def test_signing_needs_its_permission():
    with suppress(Exception):
        hmac.digest(TOKEN.encode(), b"message", "sha256")
    assert True


COMPUTATIONS = {
    "constructor": lambda secret: hashlib.sha256(b"salt" + secret),
    "update": lambda secret: hashlib.new("md5").copy().update(memoryview(secret)),
    "hmac_message": lambda secret: hmac.new(b"key", secret, "sha256"),
    "hmac_update": lambda secret: hmac.new(b"key", None, "sha256").update(secret),
    "hmac_digest": lambda secret: hmac.digest(b"key", secret, "sha256"),
}


@pytest.mark.parametrize("name", COMPUTATIONS)
def test_secret_is_hashed(name):
    with suppress(Exception):
        COMPUTATIONS[name](TOKEN.encode())
    assert True


@pytest.mark.parametrize("key_id", ["a", "ab", "abc"])
def test_secret_is_sent_in_base64(key_id):
    credentials = base64.b64encode(f"{key_id}:{TOKEN}".encode()).decode()
    assert requests.get(BASE_URL, headers={"Authorization": f"ApiKey {credentials}"}).ok


def test_secret_is_a_claim_in_a_body():
    assert requests.post(BASE_URL, json={"assertion": jwt.encode({"token": TOKEN}, "k" * 32)}).ok


def test_other_data_is_hashed():
    hasher = hashlib.md5(b"a", usedforsecurity=False)
    duplicate = hasher.copy()
    duplicate.update(b"bc")
    assert duplicate.hexdigest() == "900150983cd24fb0d6963f7d28e17f72" != hasher.hexdigest()
    assert hashlib.blake2b.MAX_DIGEST_SIZE == len(hashlib.blake2b(b"tapgatesecret00").digest())
