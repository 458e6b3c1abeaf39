import pytest
from gitea_client import GiteaClient, generate_name


def test_user_reads_own_profile(owner):
    profile = owner.get("/user").json()
    assert (profile["login"], profile["is_admin"]) == (owner.username, False)


def test_wrong_password_is_rejected(owner):
    assert GiteaClient(owner.username, "incorrect-password").get("/user").status_code == 401


def test_follower_is_listed(owner, outsider):
    assert outsider.put(f"/user/following/{owner.username}").status_code == 204
    assert [user["login"] for user in owner.get("/user/followers").json()] == [outsider.username]


class TestToken:
    @pytest.fixture(scope="class")
    @classmethod
    def headers(cls, owner):
        path = f"/users/{owner.username}/tokens"
        token = owner.create_resource(path, name=generate_name("token"), scopes=["read:user"])
        yield {"Authorization": f"token {token['sha1']}"}
        owner.delete(f"{path}/{token['id']}").raise_for_status()

    def test_authenticates_its_owner(self, anonymous, owner, headers):
        assert anonymous.get("/user", headers=headers).json()["login"] == owner.username

    def test_is_limited_to_its_scope(self, anonymous, headers):
        assert anonymous.post("/orgs", json={"username": generate_name("org")}, headers=headers).status_code == 403


@pytest.mark.admin
class TestAdministration:
    def test_administrator_is_recognized(self, admin):
        assert admin.get("/user").json()["is_admin"] is True

    def test_user_cannot_list_accounts(self, owner):
        assert owner.get("/admin/users").status_code == 403

    def test_suspended_user_cannot_authenticate(self, admin, create_user):
        user = create_user()
        admin.patch(f"/admin/users/{user.username}", json={"login_name": user.username, "prohibit_login": True})
        assert user.get("/user").status_code in {401, 403}

    @pytest.mark.parametrize("username", ["", "two words", "api"], ids=["empty", "space", "reserved"])
    def test_invalid_username_is_rejected(self, admin, username):
        account = {"username": username, "email": "invalid@example.com", "password": generate_name("password")}
        assert admin.post("/admin/users", json=account).status_code == 422
