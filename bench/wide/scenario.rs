//! The workloads of wide.py. The row's `work` says which one runs.

use tapgate::{OrFail, Result, app, browser, check, context, docker, http, inbox, json, log, must, sign};

const BODY_BYTES: usize = 50_000_000;

tapgate::scenario!(run);

fn run() -> Result {
    let files = http::surface("files")?;
    let get = |path| files.get(path).send();
    match context::param("work").or_fail("no work")?.as_str().or_fail("no name")? {
        "bytes" => must::equal(get("/text")?.bytes().len(), BODY_BYTES, ""),
        "text" => must::ok(get("/text")?.text().ends_with("the end"), ""),
        "upload" => must::equal(files.post("/count").body(vec![0; BODY_BYTES]).send()?.json()?, BODY_BYTES, ""),
        "parse" => {
            let orders = get("/orders")?.json()?;
            must::equal(&orders.as_array().and_then(|all| all.last()).or_fail("no order")?["note"], "the end", "")
        }
        "equal" => must::json_equal(&get("/orders")?.text(), &get("/reordered")?.text(), ""),
        "diff" => must::json_equal(&get("/orders")?.text(), &get("/changed")?.text(), ""),
        "checks" => {
            (0..10_000).try_for_each(|id| must::subset(json!({ "id": id, "sku": "tea" }), json!({ "id": id }), ""))
        }
        "logs" => {
            (0..10_000).for_each(|id| log::info(format_args!("order {id} is paid")));
            must::ok(true, "")
        }
        "adapter" => (0..1000).try_for_each(|id| must::equal(app::call("echo", id)?, id, "")),
        "rules" => {
            let api = http::surface("api")?;
            (0..1000).try_for_each(|id| must::status(&api.get(format!("/item/{id}/price")).send()?, 200))
        }
        "tokens" => (0..1000).try_for_each(|id| {
            let claims = json!({ "id": id });
            must::equal(sign::verify_jwt("HS256", "key", &sign::jwt("HS256", "key", &claims)?)?, claims, "")
        }),
        "webhooks" => {
            files.post("/notify").body(inbox::url()?).send()?;
            for _ in 0..1000 {
                let delivery = inbox::receive(None)?;
                let signature = delivery.header("x-signature").or_fail("no signature")?;
                check::ok(sign::verify_hmac("sha256", "key", delivery.bytes(), &signature)?, "");
            }
            Ok(())
        }
        "container" => {
            let outcome = docker::image("tapgate-test/busybox").command(["seq", "500000"]).run()?;
            must::ok(outcome.stdout().ends_with("\n500000\n"), "")
        }
        "browser" => {
            let page = browser::open("files", "/form")?;
            page.by_label("Name").fill("ann")?;
            page.by_role("button", "Greet").click()?;
            must::equal(page.by_role("heading", None).text()?, "ann", "")
        }
        work => must::equal(work, "nothing", ""),
    }
}
