use tapgate::{OrFail, Result, app, browser, check, json};

tapgate::scenario!(run);

fn run() -> Result {
    let ann = app::call("user", json!({ "name": "ann" }))?;
    let page = browser::open("web", "/user/login")?;
    page.by_label("Username or Email Address").fill(ann["user"].as_str().or_fail("the user has no name")?)?;
    page.by_label("Password").fill("not the password")?;
    page.by_role("button", "Sign In").click()?;

    check::equal(page.by_css(".flash-error").text()?, "Username or password is incorrect.", "the form says why");
    page.goto("/user/settings")?;
    check::contains(page.url()?, "/user/login", "the settings ask for a sign-in");
    Ok(())
}
