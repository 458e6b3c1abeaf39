use tapgate::{OrFail, Result, app, check, http, json, must};

tapgate::scenario!(run);

fn run() -> Result {
    let org = app::call("org", json!({ "name": "ann" }))?;
    let ann = http::surface("api")?.headers(&org["headers"])?;
    let record = app::call("record", json!({ "org": org["name"], "title": "ann's own" }))?;
    let path = record["path"].as_str().or_fail("the record has no path")?;
    must::status(&ann.get(path).send()?, 200)?;

    app::call("revoke", json!({ "org": org["name"] }))?;
    check::equal(ann.get(path).send()?.status(), 401, "revoked credentials stop working at once");
    Ok(())
}
