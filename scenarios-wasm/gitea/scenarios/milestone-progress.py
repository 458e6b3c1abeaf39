from support import Tenant, created
from tapgate import check


def run() -> None:
    ann = Tenant("ann")
    repo = ann.repository()
    milestone = created(ann.api.post(f"{repo}/milestones", json={"title": "Opening day"}))["id"]
    for title in ("Buy cups", "Paint the door", "Print the menu"):
        created(ann.api.post(f"{repo}/issues", json={"title": title, "milestone": milestone}))

    created(ann.api.patch(f"{repo}/issues/2", json={"state": "closed"}))

    progress = ann.api.get(f"{repo}/milestones/{milestone}").json()
    check.subset(progress, {"open_issues": 2, "closed_issues": 1}, "one of three is done")
