use tapgate::{Result, app, check, http, json};

tapgate::scenario!(run);

fn run() -> Result {
    let ann = http::surface("api")?.headers(&app::call("org", json!({ "name": "ann" }))?["headers"])?;
    let quota = ann.get("/me").send()?.json()?["quota"].clone();

    let rush = http::all((0..20).map(|n| ann.post("/orders").json(json!({ "title": format!("crate {n}") }))))?;
    let answered = |status| rush.iter().filter(|response| response.status() == status).count();

    check::equal(answered(201), &quota, "exactly the quota is accepted");
    check::equal(answered(201) + answered(429), rush.len(), "the rest are turned away");
    check::equal(tapgate::select(ann.get("/orders").send()?.json()?, "$[*]")?.len(), &quota, "and were not kept");
    Ok(())
}
