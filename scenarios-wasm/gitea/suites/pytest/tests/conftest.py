import os

import pytest
from gitea_client import GiteaClient, generate_name


@pytest.fixture(scope="session")
def admin():
    with GiteaClient(os.environ["GITEA_ADMIN_USER"], os.environ["GITEA_ADMIN_PASSWORD"]) as client:
        yield client


@pytest.fixture(scope="session")
def create_user(admin):
    clients = []

    def create_client():
        username = generate_name("user")
        password = generate_name("password")
        email = f"{username}@example.com"
        admin.create_resource(
            "/admin/users", username=username, email=email, password=password, must_change_password=False
        )
        clients.append(GiteaClient(username, password))
        return clients[-1]

    yield create_client
    for client in clients:
        client.close()
        admin.delete(f"/admin/users/{client.username}", params={"purge": "true"}).raise_for_status()


@pytest.fixture(scope="session")
def owner(create_user):
    return create_user()


@pytest.fixture(scope="session")
def outsider(create_user):
    return create_user()


@pytest.fixture
def anonymous():
    with GiteaClient() as client:
        yield client


@pytest.fixture(scope="module")
def repository(owner):
    """The API path of a private repository."""
    created = owner.create_resource("/user/repos", name=generate_name("repository"), private=True)
    path = f"/repos/{created['full_name']}"
    yield path
    owner.delete(path).raise_for_status()


@pytest.fixture
def issue(owner, repository, request):
    """The API path of an open issue whose title is the test's name."""
    created = owner.create_resource(f"{repository}/issues", title=request.node.name)
    return f"{repository}/issues/{created['number']}"
