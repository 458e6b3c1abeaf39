"""A `requests` session for Gitea's API."""

import os
import uuid

import requests

BASE_URL = os.environ["GITEA_URL"]
API_URL = f"{BASE_URL}/api/v1"


def generate_name(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:10]}"


class GiteaClient(requests.Session):
    def __init__(self, username=None, password=None):
        super().__init__()
        self.trust_env = False
        self.username = username
        self.auth = (username, password) if username else None

    def request(self, method, url, **options):
        options.setdefault("timeout", 30)
        return super().request(method, API_URL + url if url.startswith("/") else url, **options)

    def create_resource(self, path, **fields):
        response = self.post(path, json=fields)
        response.raise_for_status()
        return response.json()
