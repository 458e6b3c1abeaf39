import hashlib
import json
import shutil
from pathlib import Path

import pytest
from gitea_client import BASE_URL, generate_name

LABELS = json.loads((Path(__file__).parent / "data" / "labels.json").read_text(encoding="utf-8"))


def test_new_issue_is_open(owner, issue):
    details = owner.get(issue).json()
    assert (details["title"], details["state"]) == ("test_new_issue_is_open", "open")


def test_issue_is_closed(owner, issue):
    assert owner.patch(issue, json={"state": "closed"}).json()["closed_at"] is not None


def test_comments_keep_their_order(owner, issue):
    for body in ("first", "second"):
        owner.create_resource(f"{issue}/comments", body=body)
    assert [comment["body"] for comment in owner.get(f"{issue}/comments").json()] == ["first", "second"]


@pytest.mark.parametrize("label", LABELS, ids=lambda label: label["name"])
def test_label_is_assigned(owner, repository, issue, label):
    created = owner.create_resource(f"{repository}/labels", **label)
    assigned = owner.create_resource(f"{issue}/labels", labels=[created["id"]])
    assert [{key: item[key] for key in label} for item in assigned] == [label]


def test_pages_link_to_each_other(owner, repository):
    for index in range(3):
        owner.create_resource(f"{repository}/issues", title=f"page {index}")
    first_page = owner.get(f"{repository}/issues", params={"limit": 2})
    second_page = owner.get(first_page.links["next"]["url"])
    assert len(first_page.json()) == 2
    assert {issue["id"] for issue in first_page.json()}.isdisjoint(issue["id"] for issue in second_page.json())


def test_attachment_is_uploaded_from_a_file(owner, issue, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("line\n" * 100, encoding="utf-8")
    with path.open("rb") as file:
        attachment = owner.post(f"{issue}/assets", files={"attachment": file}).json()
    assert (attachment["name"], attachment["size"]) == ("notes.txt", path.stat().st_size)


def test_forbidden_attachment_type_is_rejected(owner, issue):
    assert owner.post(f"{issue}/assets", files={"attachment": ("program.exe", b"MZ")}).status_code == 422


def test_package_is_streamed_to_a_file(owner, tmp_path):
    contents = bytes(range(256)) * 1024
    url = f"{BASE_URL}/api/packages/{owner.username}/generic/{generate_name('package')}/1.0.0/data.bin"
    owner.put(url, data=contents).raise_for_status()
    with owner.get(url, stream=True) as response, (tmp_path / "data.bin").open("wb") as file:
        shutil.copyfileobj(response.raw, file)
    assert hashlib.sha256((tmp_path / "data.bin").read_bytes()).digest() == hashlib.sha256(contents).digest()
