use tapgate::{OrFail, Result, app, check, http, json, must, sign};

tapgate::scenario!(run);

fn run() -> Result {
    let ann = app::call("org", json!({ "name": "ann" }))?;
    let org = ann["name"].as_str().or_fail("the organisation has no name")?;
    let web = http::surface("web")?.headers(&ann["headers"])?;
    let file = format!("/api/packages/{org}/generic/till/1.0.0/till.bin");
    let contents = Vec::from_iter(0..=u8::MAX);

    must::status(&web.put(&file).body(&contents).send()?, 201)?;
    check::status(&web.put(&file).body("something else").send()?, 409);

    let downloaded = web.get(&file).send()?.bytes();
    check::equal(sign::digest("sha256", downloaded)?, sign::digest("sha256", contents)?, "every byte is kept");
    check::status(&http::surface("web")?.get(&file).send()?, 401);
    Ok(())
}
