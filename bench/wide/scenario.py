"""The workloads of wide.py. The row's `work` says which one runs."""

from tapgate import app, browser, check, context, docker, http, inbox, log, sign

BODY_BYTES = 50_000_000


def run() -> None:
    files = http.surface("files")
    match context.param("work"):
        case "nothing":
            check.ok(True)
        case "bytes":
            check.equal(len(files.get("/text").bytes()), BODY_BYTES)
        case "text":
            check.ok(files.get("/text").text().endswith("the end"))
        case "upload":
            check.equal(files.post("/count", body=bytes(BODY_BYTES)).json(), BODY_BYTES)
        case "parse":
            check.equal(files.get("/orders").json()[-1]["note"], "the end")
        case "equal":
            check.json_equal(files.get("/orders").text(), files.get("/reordered").text())
        case "diff":
            check.json_equal(files.get("/orders").text(), files.get("/changed").text())
        case "checks":
            for number in range(10_000):
                check.subset({"id": number, "sku": "tea"}, {"id": number})
        case "logs":
            for number in range(10_000):
                log.info(f"order {number} is paid")
            check.ok(True)
        case "adapter":
            for number in range(1000):
                check.equal(app.call("echo", number), number)
        case "rules":
            api = http.surface("api")
            for number in range(1000):
                check.status(api.get(f"/item/{number}/price"), 200)
        case "tokens":
            for number in range(1000):
                check.equal(sign.verify_jwt("HS256", "key", sign.jwt("HS256", "key", {"id": number})), {"id": number})
        case "webhooks":
            files.post("/notify", body=inbox.url())
            for _ in range(1000):
                delivery = inbox.receive()
                check.ok(sign.verify_hmac("sha256", "key", delivery.bytes(), delivery.header("x-signature") or ""))
        case "container":
            outcome = docker.run(image="tapgate-test/busybox", command=["seq", "500000"])
            check.ok(outcome.stdout.endswith("\n500000\n"))
        case "browser":
            page = browser.open("files", "/form")
            page.by_label("Name").fill("ann")
            page.by_role("button", "Greet").click()
            check.equal(page.by_role("heading").text(), "ann")
