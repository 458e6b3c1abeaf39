use tapgate::{OrFail, Result, app, check, context, http, inbox, json, must, sign};

tapgate::scenario!(run);

fn run() -> Result {
    let ann = http::surface("api")?.headers(&app::call("org", json!({ "name": "ann" }))?["headers"])?;
    let key = context::unique("key");
    must::status(&ann.put("/webhook").json(json!({ "url": inbox::url()?, "secret": key })).send()?, 200)?;

    let id = ann.post("/orders").json(json!({ "title": "tea" })).send()?.json()?["id"].clone();
    must::status(&ann.post(format!("/orders/{id}/ship")).send()?, 202)?;

    let delivery = inbox::receive(None)?;
    let signature = delivery.header("x-signature").or_fail("the webhook has no signature")?;
    check::subset(delivery.json()?, json!({ "event": "shipped", "order": { "id": id } }), "it names the order");
    check::ok(sign::verify_hmac("sha256", &key, delivery.bytes(), &signature)?, "it is signed with the tenant's key");
    Ok(())
}
