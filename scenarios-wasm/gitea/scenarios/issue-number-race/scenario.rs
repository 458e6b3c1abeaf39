use tapgate::{OrFail, Result, app, check, http, json, must, select};

tapgate::scenario!(run);

fn run() -> Result {
    let ann = app::call("org", json!({ "name": "ann" }))?;
    let org = ann["name"].as_str().or_fail("the organisation has no name")?;
    let api = http::surface("api")?.headers(&ann["headers"])?;
    must::status(&api.post(format!("/orgs/{org}/repos")).json(json!({ "name": "shop" })).send()?, 201)?;
    let issues = format!("/repos/{org}/shop/issues");

    let racers = (1..=12).map(|racer| api.post(&issues).json(json!({ "title": format!("Racer {racer}") })));
    for response in http::all(racers)? {
        check::status(&response, 201);
    }

    let numbers = select(api.get(&issues).send()?.json()?, "$[*].number")?;
    check::same_items(numbers, Vec::from_iter(1..=12), "each number is given once");
    Ok(())
}
