from support import Tenant, created
from tapgate import check, must


def run() -> None:
    ann = Tenant("ann")
    template = ann.repository(template=True)
    created(ann.api.post(f"{template}/labels", json={"name": "triage", "color": "#00aa00"}))
    must.status(ann.api.put(f"{template}/topics", json={"topics": ["tea"]}), 204)

    wanted = {"owner": ann.name, "name": "branch", "private": True, "labels": True, "topics": True}
    copy = "/repos/" + created(ann.api.post(f"{template}/generate", json=wanted))["full_name"]

    check.json_path(ann.api.get(f"{copy}/labels").json(), "$[*].name", ["triage"], "the labels are copied")
    check.equal(ann.api.get(f"{copy}/topics").json(), {"topics": ["tea"]}, "the topics are copied")
