use tapgate::{OrFail, Result, app, check, http, json, must};

tapgate::scenario!(run);

fn run() -> Result {
    let ann = app::call("org", json!({ "name": "ann" }))?;
    let org = ann["name"].as_str().or_fail("the organisation has no name")?;
    let api = http::surface("api")?.headers(&ann["headers"])?;
    must::status(
        &api.post(format!("/orgs/{org}/repos")).json(json!({ "name": "shop", "auto_init": true })).send()?,
        201,
    )?;
    let repo = format!("/repos/{org}/shop");

    for (job, state, combined) in
        [("lint", "success", "success"), ("test", "failure", "failure"), ("test", "success", "success")]
    {
        let report = json!({ "context": job, "state": state });
        must::status(&api.post(format!("{repo}/statuses/main")).json(report).send()?, 201)?;
        let status = api.get(format!("{repo}/commits/main/status")).send()?.json()?;
        check::equal(&status["state"], combined, &format!("after {job} reports {state}"));
    }
    Ok(())
}
