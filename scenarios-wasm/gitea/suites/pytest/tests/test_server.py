import logging
import re

import pytest
import requests
from gitea_client import API_URL, BASE_URL

pytestmark = pytest.mark.smoke


def test_version_has_three_numbers(anonymous):
    assert re.match(r"\d+\.\d+\.\d+", anonymous.get("/version").json()["version"])


def test_health_check_passes():
    response = requests.get(f"{BASE_URL}/api/healthz", timeout=30)
    assert response.ok
    assert response.json()["status"] == "pass"


@pytest.mark.parametrize("section", ["api", "attachment", "repository", "ui"])
def test_settings_are_public(anonymous, section):
    response = anonymous.get(f"/settings/{section}")
    assert response.status_code == 200
    assert response.headers["content-type"].startswith("application/json")


def test_missing_user_raises_http_error(anonymous):
    with pytest.raises(requests.HTTPError, match="404 Client Error: Not Found"):
        anonymous.get("/users/nobody-has-this-name").raise_for_status()


def test_settings_page_redirects_to_login(anonymous):
    response = anonymous.get(f"{BASE_URL}/user/settings")
    assert [previous.status_code for previous in response.history] == [303]
    assert response.url.startswith(f"{BASE_URL}/user/login")


def test_redirect_can_be_inspected(anonymous):
    response = anonymous.get(f"{BASE_URL}/user/settings", allow_redirects=False)
    assert response.is_redirect
    assert response.headers["Location"].startswith("/user/login")


def test_login_page_sets_a_session_cookie(anonymous):
    anonymous.get(f"{BASE_URL}/user/login")
    assert "i_like_gitea" in anonymous.cookies


def test_requests_are_logged(anonymous, caplog):
    with caplog.at_level(logging.DEBUG, logger="urllib3"):
        anonymous.get("/version")
    assert "GET /api/v1/version" in caplog.text


def test_user_agent_can_be_patched(monkeypatch):
    monkeypatch.setattr(requests.utils, "default_user_agent", lambda: "suite/1.0")
    response = requests.get(f"{API_URL}/version", timeout=30)
    assert response.request.headers["User-Agent"] == "suite/1.0"


@pytest.mark.skip(reason="Actions are disabled on this server")
def test_runner_registers(admin):
    assert admin.get("/admin/runners/registration-token").ok


def test_lfs_is_enabled(anonymous):
    settings = anonymous.get("/settings/repository").json()
    if settings["lfs_disabled"]:
        pytest.skip("LFS is disabled on this server")
    assert not settings["http_git_disabled"]


@pytest.mark.xfail(reason="federation is disabled", raises=requests.HTTPError)
def test_node_information_is_published(anonymous):
    anonymous.get("/nodeinfo").raise_for_status()


@pytest.mark.xfail(reason="an unexpected pass is accepted unless the mark is strict")
def test_license_templates_are_listed(anonymous):
    assert "MIT" in [template["key"] for template in anonymous.get("/licenses").json()]
