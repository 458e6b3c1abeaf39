from tapgate import app, check, http

TITLE = 'Thé <vert> & "抹茶" 🍵'


def run() -> None:
    org = app.call("org", {"name": "ann"})
    ann = http.surface("api", headers=org["headers"])
    path = app.call("record", {"org": org["name"], "title": "draft"})["path"]

    check.less(ann.patch(path, json={"title": TITLE}).status, 300, "its owner can change it")
    check.equal(ann.get(path).json()["title"], TITLE, "the text comes back as it was sent")
    check.subset(app.call("read-record", {"path": path}), {"title": TITLE}, "and is stored so")

    check.less(ann.delete(path).status, 300, "its owner can delete it")
    check.equal(app.call("read-record", {"path": path}), None, "it is gone")
