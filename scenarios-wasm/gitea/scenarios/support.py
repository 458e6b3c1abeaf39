"""Gitea's nouns, for the scenarios in Python."""

from typing import Any

from tapgate import app, http, must


def created(response: http.Response) -> Any:
    """The body of a 201."""
    must.status(response, 201)
    return response.json()


class Tenant:
    """The owner of a private organisation, which `name` names."""

    def __init__(self, name: str) -> None:
        made = app.call("org", {"name": name})
        self.name: str = made["name"]
        self.user: str = made["user"]
        self.password: str = made["password"]
        self.api = http.surface("api", headers=made["headers"])

    def repository(self, **options: object) -> str:
        """Makes the private repository `shop`, and gives its path in the API."""
        made = created(self.api.post(f"/orgs/{self.name}/repos", json={"name": "shop", "private": True, **options}))
        return f"/repos/{made['full_name']}"
