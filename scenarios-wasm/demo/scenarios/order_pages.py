from tapgate import app, check, http, must


def run() -> None:
    ann = http.surface("api", headers=app.call("org", {"name": "ann"})["headers"])
    titles = ["assam", "bancha", "ceylon"]
    for title in titles:
        must.status(ann.post("/orders", json={"title": title}), 201)

    first = ann.get("/orders", query={"limit": 2}).json()
    must.equal(len(first), 2, "a page holds what was asked for")
    second = ann.get("/orders", query={"limit": 2, "after": first[-1]["id"]}).json()
    check.equal([order["title"] for order in first + second], titles, "the pages hold each order once")
