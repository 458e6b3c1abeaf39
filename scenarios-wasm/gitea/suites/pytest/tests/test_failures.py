"""Each test with `fails` in its name must fail, under pytest and under tapgate."""

import pytest
import requests


@pytest.fixture
def missing_organization(owner):
    response = owner.get("/orgs/no-such-organization")
    response.raise_for_status()
    return response.json()


@pytest.fixture
def undeletable_label(owner, repository):
    yield owner.create_resource(f"{repository}/labels", name="temporary", color="ffffff")
    owner.delete("/repos/nobody/nothing/labels/1").raise_for_status()


def test_fails_on_an_assertion(owner):
    assert owner.get("/user").json()["login"] == "someone-else"


def test_fails_on_an_exception(anonymous):
    assert anonymous.get("/version").json()["release"]


def test_fails_in_fixture_setup(missing_organization):
    assert missing_organization["visibility"] == "public"


def test_fails_in_fixture_teardown(undeletable_label):
    assert undeletable_label["name"] == "temporary"


def test_fails_when_nothing_is_raised(anonymous):
    with pytest.raises(requests.HTTPError):
        anonymous.get("/version").raise_for_status()


@pytest.mark.xfail(strict=True, reason="the endpoint exists, so the strict mark is wrong")
def test_fails_on_an_unexpected_pass(anonymous):
    assert anonymous.get("/version").ok


@pytest.mark.parametrize("path", ["/version", pytest.param("/user", id="fails-without-credentials")])
def test_path_is_public(anonymous, path):
    assert anonymous.get(path).status_code == 200


def test_runs_after_the_failures(owner, repository):
    assert owner.get(repository).ok
