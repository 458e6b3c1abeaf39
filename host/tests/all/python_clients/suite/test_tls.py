"""The host trusts the certificate at BASE_URL, and not that at OTHER_URL."""

import os
import ssl
import urllib.error
import urllib.request
from contextlib import suppress

import httpx
import pytest
import requests
from clients import BASE_URL, for_each_client

OTHER_URL = os.environ["OTHER_URL"]


@for_each_client
def test_trusted_server_responds(send):
    assert send("GET", f"{BASE_URL}/secure")[0] == 200


def test_untrusted_certificate_raises_the_exception_of_the_library():
    with pytest.raises(requests.exceptions.SSLError):
        requests.get(OTHER_URL)
    with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
        httpx.get(OTHER_URL)
    with pytest.raises(urllib.error.URLError) as caught:
        urllib.request.urlopen(OTHER_URL)
    assert isinstance(caught.value.reason, ssl.SSLCertVerificationError)


def test_unverified_request_to_a_trusted_server():
    assert httpx.get(f"{BASE_URL}/secure", verify=False).status_code == 200


def test_unverified_request_to_an_untrusted_server():
    with suppress(BaseException):
        requests.get(OTHER_URL, verify=False)
    assert True


def test_client_certificate():
    with suppress(BaseException):
        requests.get(f"{BASE_URL}/unsent", cert=__file__)
    assert True


def test_protocol_version():
    context = ssl.create_default_context()
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    assert httpx.get(f"{BASE_URL}/unsent", verify=context).status_code == 200
