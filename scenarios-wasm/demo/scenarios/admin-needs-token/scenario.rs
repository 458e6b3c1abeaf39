use tapgate::{OrFail, Result, app, check, http, json};

tapgate::scenario!(run);

fn run() -> Result {
    let org = app::call("org", json!({ "name": "ann" }))?;
    let tenant = format!("/tenants/{}", org["name"].as_str().or_fail("the org has no name")?);
    let admin = http::surface("admin")?;

    check::equal(admin.get(&tenant).send()?.status(), 401, "a stranger is refused");
    check::equal(admin.get(&tenant).headers(&org["headers"]).send()?.status(), 401, "so is the tenant itself");
    Ok(())
}
