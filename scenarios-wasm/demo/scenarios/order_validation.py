from tapgate import app, check, http


def run() -> None:
    ann = http.surface("api", headers=app.call("org", {"name": "ann"})["headers"])

    for draft in [{}, {"title": " "}, {"title": 7}]:
        refused = ann.post("/orders", json=draft)
        check.status(refused, 422)
        check.schema(refused.json(), {"required": ["error"]}, f"{draft} is refused with a reason")
    check.status(ann.post("/orders", body="{"), 400)
    check.equal(ann.get("/orders").json(), [], "none was kept")
