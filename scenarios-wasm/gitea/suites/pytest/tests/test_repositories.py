from datetime import UTC, datetime, timedelta

import pytest


@pytest.fixture(params=["anonymous", "outsider"])
def unauthorized_client(request):
    return request.getfixturevalue(request.param)


def test_new_repository_is_empty(owner, repository):
    details = owner.get(repository).json()
    assert details["empty"]
    assert datetime.now(UTC) - datetime.fromisoformat(details["created_at"]) < timedelta(minutes=10)


def test_private_repository_is_hidden(unauthorized_client, repository):
    assert unauthorized_client.get(repository).status_code == 404


def test_duplicate_name_conflicts(owner, repository):
    assert owner.post("/user/repos", json={"name": repository.rpartition("/")[2]}).status_code == 409


@pytest.mark.parametrize(("field", "value"), [("description", "Größe 😀"), ("website", "https://example.com")])
def test_field_is_updated(owner, repository, field, value):
    assert owner.patch(repository, json={field: value}).json()[field] == value


def test_topics_are_lowercased(owner, repository):
    owner.put(f"{repository}/topics", json={"topics": ["Testing", "wasm"]}).raise_for_status()
    assert sorted(owner.get(f"{repository}/topics").json()["topics"]) == ["testing", "wasm"]


@pytest.mark.parametrize(("permission", "can_push"), [("read", False), ("write", True)])
def test_collaborator_has_the_given_permission(owner, create_user, repository, permission, can_push):
    user = create_user()
    owner.put(f"{repository}/collaborators/{user.username}", json={"permission": permission}).raise_for_status()
    assert user.get(repository).json()["permissions"]["push"] is can_push
