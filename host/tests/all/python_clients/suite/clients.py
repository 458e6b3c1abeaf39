"""One function for each client. It sends a request, follows redirects, and returns the status and the body."""

import asyncio
import base64
import http.client
import json as json_module
import os
import urllib.parse
import urllib.request

import aiohttp
import httpx
import pytest
import requests
import urllib3

BASE_URL = os.environ["BASE_URL"]


def encode_request(headers=None, auth=None, json=None, data=None):
    headers = dict(headers or {})
    body = None
    if auth:
        headers["Authorization"] = "Basic " + base64.b64encode(":".join(auth).encode()).decode()
    if json:
        headers["Content-Type"] = "application/json"
        body = json_module.dumps(json).encode()
    if data:
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        body = urllib.parse.urlencode(data).encode()
    return headers, body


def send_with_http_client(method, url, **options):
    headers, body = encode_request(**options)
    parts = urllib.parse.urlsplit(url)
    connection_class = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    connection = connection_class(parts.netloc)
    connection.request(method, f"{parts.path}?{parts.query}".rstrip("?"), body, headers)
    response = connection.getresponse()
    if location := response.getheader("Location"):
        return send_with_http_client(method, urllib.parse.urljoin(url, location), **options)
    return response.status, response.read().decode()


def send_with_urllib(method, url, **options):
    headers, body = encode_request(**options)
    with urllib.request.urlopen(urllib.request.Request(url, body, headers, method=method)) as response:
        return response.status, response.read().decode()


def send_with_urllib3(method, url, **options):
    headers, body = encode_request(**options)
    response = urllib3.request(method, url, body=body, headers=headers)
    return response.status, response.data.decode()


def send_with_requests(method, url, **options):
    response = requests.request(method, url, **options)
    return response.status_code, response.text


def send_with_httpx(method, url, **options):
    response = httpx.request(method, url, follow_redirects=True, **options)
    return response.status_code, response.text


async def send_with_async_httpx(method, url, **options):
    async with httpx.AsyncClient(follow_redirects=True) as client:
        response = await client.request(method, url, **options)
    return response.status_code, response.text


async def send_with_aiohttp(method, url, **options):
    headers, body = encode_request(**options)
    async with aiohttp.request(method, url, headers=headers, data=body) as response:
        return response.status, await response.text()


def create_blocking_wrapper(function):
    return lambda *arguments, **options: asyncio.run(function(*arguments, **options))


CLIENTS = {
    "http_client": send_with_http_client,
    "urllib": send_with_urllib,
    "urllib3": send_with_urllib3,
    "requests": send_with_requests,
    "httpx": send_with_httpx,
    "async_httpx": create_blocking_wrapper(send_with_async_httpx),
    "aiohttp": create_blocking_wrapper(send_with_aiohttp),
}

for_each_client = pytest.mark.parametrize("send", CLIENTS.values(), ids=CLIENTS)
