use tapgate::{OrFail, Result, app, check, context, http, json, must, step};

tapgate::scenario!(run);

fn run() -> Result {
    // This is a placeholder. The host puts the token in, and only toward the admin surface.
    let token = context::secret("admin-token")?;
    let admin = http::surface("admin")?.header("Authorization", format!("Bearer {token}"));
    let org = app::call("org", json!({ "name": "ann" }))?;
    let ann = http::surface("api")?.headers(&org["headers"])?;
    let tenant = format!("/tenants/{}", org["name"].as_str().or_fail("the org has no name")?);

    step("suspend", || {
        must::status(&admin.post(format!("{tenant}/suspend")).send()?, 200)?;
        check::subset(admin.get(&tenant).send()?.json()?, json!({ "suspended": true }), "the operator sees it");
        must::equal(ann.get("/orders").send()?.status(), 403, "the tenant is shut out")
    })?;
    step("resume", || {
        must::status(&admin.post(format!("{tenant}/resume")).send()?, 200)?;
        must::equal(ann.get("/orders").send()?.status(), 200, "the tenant is back")
    })
}
