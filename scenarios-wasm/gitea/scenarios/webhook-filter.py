from support import Tenant, created
from tapgate import check, inbox


def run() -> None:
    ann = Tenant("ann")
    issues = f"{ann.repository()}/issues"
    config = {"url": inbox.url(), "content_type": "json"}
    hook = {"type": "gitea", "config": config, "events": ["issue_comment"], "active": True}
    created(ann.api.post(f"/orgs/{ann.name}/hooks", json=hook))

    created(ann.api.post(issues, json={"title": "Not announced"}))
    created(ann.api.post(f"{issues}/1/comments", json={"body": "Announced"}))

    first = inbox.receive(timeout=90)
    check.equal(first.header("x-gitea-event"), "issue_comment", "the earlier event was not sent")
    check.subset(first.json(), {"comment": {"body": "Announced"}}, "the comment was")
