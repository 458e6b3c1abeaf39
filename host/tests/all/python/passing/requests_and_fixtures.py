from tapgate import Error, check, context, http, inbox


def run():
    api = http.surface("api", headers={"x-tenant": "ann"})

    response = api.get("/a", query={"q": "é b", "n": [1, True], "left-out": None}, auth=("ann", "pw"), timeout=30)
    check.status(response, 200)
    check.header(response, "X-Twice", "a, b")
    check.header(response, "x-absent", None)
    assert (response.headers["x-twice"], response.version) == ("a, b", "HTTP/1.1")
    assert response.headers["X-Twice"] == response.headers.get("X-Twice") == "a, b"
    assert "X-Twice" in response.headers
    assert "X-Twice" in response.headers.keys()
    assert "X-Twice" in list(response.headers)
    check.contains(list(response.headers.keys()), "X-Twice")
    check.subset(response.headers, {"x-twice": "a, b"})
    assert response.bytes().decode() == response.text()
    assert response.json()["target"] == "/a?q=%C3%A9+b&n=1&n=true"
    check.subset(response.json()["headers"], {"x-tenant": "ann", "authorization": "Basic YW5uOnB3"})

    assert api.post("/", json={"big": 2**70}).json()["body"] == '{"big":1180591620717411303424}'
    assert api.put("/", form=[("a", 1), ("a", "b c")]).json()["body"] == "a=1&a=b+c"
    assert api.patch("/", body="thé").json()["body"] == "thé"
    assert api.delete("/", headers={"x-tenant": "bob"}).json()["headers"]["x-tenant"] == "bob"
    assert api.head("/").text() == ""
    parts = {"a": "text", "b": ("b.bin", b"bytes"), "c": ("c.csv", "1,2", "text/csv")}
    check.matches(api.request("POST", "/", multipart=parts).json()["body"], '(?s)text.*"b.bin".*bytes.*text/csv.*1,2')

    assert api.get("/moved").url == f"{api.base_url}/here"
    assert api.get("/moved", redirect=False).status == 302
    assert http.client().get(f"{api.base_url}/full").json()["target"] == "/full"
    answers = http.all(api.prepare("GET", f"/{number}") for number in range(3))
    assert [answer.json()["target"] for answer in answers] == ["/0", "/1", "/2"]

    body, prepared = {}, []
    for body["n"] in range(2):
        prepared.append(api.prepare("POST", "/", json=body))
    body["n"] = 2
    assert [answer.json()["body"] for answer in http.all([*prepared, prepared[1]])] == ['{"n":0}', '{"n":1}', '{"n":1}']

    for mistake in (
        lambda: bool(response),
        lambda: response != 500,
    ):
        try:
            mistake()
        except TypeError:
            continue
        check.ok(False, "a mistaken call raises")

    assert inbox.url().startswith("http://")
    try:
        inbox.receive(timeout=0.01)
        check.ok(False, "an empty inbox raises")
    except Error as error:
        assert error.code == "timeout"

    assert (context.fixture("note.txt"), context.fixture_bytes("note.txt")) == ("thé", "thé".encode())
    assert context.param("sizes") == [1, 2]
