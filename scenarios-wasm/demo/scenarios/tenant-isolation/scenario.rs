use tapgate::{Result, app, check, http, json, must};

tapgate::scenario!(run);

fn run() -> Result {
    let ann = http::surface("api")?.headers(&app::call("org", json!({ "name": "ann" }))?["headers"])?;
    let bob = http::surface("api")?.headers(&app::call("org", json!({ "name": "bob" }))?["headers"])?;

    let made = ann.post("/orders").json(json!({ "title": "tea" })).send()?;
    must::status(&made, 201)?;
    let order = format!("/orders/{}", made.json()?["id"]);

    check::equal(ann.get(&order).send()?.status(), 200, "its owner sees it");
    check::equal(bob.get(&order).send()?.status(), 404, "another tenant cannot see it");
    check::equal(bob.get("/orders").send()?.json()?, json!([]), "nor find it in a list");
    Ok(())
}
