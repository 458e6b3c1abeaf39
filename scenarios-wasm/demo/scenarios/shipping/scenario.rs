use std::time::Duration;

use tapgate::{Result, app, check, http, json, must};

tapgate::scenario!(run);

fn run() -> Result {
    let ann = http::surface("api")?.headers(&app::call("org", json!({ "name": "ann" }))?["headers"])?;
    let made = ann.post("/orders").json(json!({ "title": "tea" })).send()?;
    must::status(&made, 201)?;
    let order = format!("/orders/{}", made.json()?["id"]);

    must::status(&ann.post(format!("{order}/ship")).send()?, 202)?;
    must::eventually(Duration::from_secs(10), || {
        must::equal(&ann.get(&order).send()?.json()?["status"], "shipped", "it ships in the background")
    })?;
    check::equal(ann.post(format!("{order}/ship")).send()?.status(), 409, "it cannot ship twice");
    Ok(())
}
