//! Locators: finding elements, waiting for them, acting on them and reading them.

use super::{create_project, find_chromium, serve_site};
use crate::support::{Server, find_free_port};

#[test]
fn a_form_is_filled_submitted_and_read() {
    let Some(_) = find_chromium() else { return };
    let project = create_project(&Server::start(serve_site));
    project.add_scenario(
        "form",
        "web",
        r#"const page = browser.open("app", "/form");
        check.equal([page.title, page.status], ["Order", 200]);
        page.byLabel("name").fill("Zoë");
        page.byRole("textbox", "of the shop").fill("a\nb");
        page.byLabel("Voucher").fill("");
        page.byLabel("Voucher").press("x");
        page.byLabel("Day").fill("2030-01-02");
        page.byLabel("Tea").select("Oolong");
        page.byLabel("Milk").check();
        page.byText("Sugar").uncheck();
        check.equal([page.byLabel("Tea").value(), page.byLabel("Milk").isChecked()], ["o", true]);
        page.byRole("button", "Send").click();
        check.equal(page.title, "Posted");
        check.equal(page.byCss("pre").text(), "name=Zo%C3%AB shop=a%0D%0Ab code=x day=2030-01-02 tea=o milk=on");
        page.goto("/form");
        page.byLabel("Name").press("Enter");
        check.matches(page.url, "/posted$");"#,
    );
    project.add_scenario(
        "locators",
        "web",
        r#"const page = browser.open("app", "/form");
        check.equal(page.byRole("button", "Remove").count(), 2);
        page.byRole("row", "Cups").byRole("button").click();
        check.equal(page.byRole("cell").texts(), ["Pots", "Remove"]);
        check.equal(page.byRole("cell").nth(-2).text(), "Pots");
        const home = page.byRole("link", "Go home");
        check.equal(home.attribute("title"), null);
        home.hover();
        check.equal(home.attribute("title"), "hovered");
        page.byLabel("Notes").fill("new");
        check.equal(page.byCss("p").text(), "new");
        page.byText("in the  SHADOW").click();
        check.equal([page.byText("Found").isVisible(), page.byCss("[hidden]").isVisible()], [true, false]);
        check.equal(page.evaluate("Promise.resolve({ sum: 1 + 1 })"), { sum: 2 });
        check.equal(page.evaluate((a: number, b: string) => [a, b, document.title], 1, "'"), [1, "'", "Order"]);
        check.equal(page.evaluate("undefined"), null);
        page.evaluate("history.pushState(null, '', '/pushed#end')");
        check.matches(page.url, "/pushed#end$");
        page.screenshot("order.png");
        page.goto("/missing");
        check.equal(page.status, 404);"#,
    );
    project.add_scenario(
        "waiting",
        "web",
        r#"const page = browser.open("app", "/delayed");
        page.byText("Go").click();
        page.byRole("heading", "Home").wait();
        page.byText("Go").waitHidden();
        check.equal(page.title, "Home");"#,
    );
    let output = project.run_suite(&[]).assert_exit_code(0);
    assert!(
        std::fs::read(output.report_directory.join("cases/locators/out/order.png")).unwrap().starts_with(b"\x89PNG")
    );
    assert!(output.read_events("attachment").iter().all(|event| !event["path"].as_str().unwrap().contains("page-")));
}

#[test]
fn python_has_the_same_calls() {
    let Some(_) = find_chromium() else { return };
    let project = create_project(&Server::start(serve_site));
    project.append_to_registry("[scenarios.form]\nsource = \"scenarios/form.py\"\nlane = \"web\"").write_file(
        "scenarios/form.py",
        r#"from tapgate import browser, check

def run():
    page = browser.open("app", "/form")
    page.set_timeout(30)
    page.by_label("Name").fill("Zoë")
    page.by_label("Tea").select("o")
    page.by_label("Milk").check()
    page.by_label("Sugar").uncheck()
    page.by_role("link").hover()
    check.equal([page.by_label("Name").value(), page.by_label("Milk").is_checked()], ["Zoë", True])
    check.equal([page.by_role("link").attribute("title"), page.by_role("link").attribute("id")], ["hovered", None])
    check.equal([page.by_role("row").count(), page.by_role("cell").nth(-2).texts()], [2, ["Pots"]])
    page.by_role("button", "Send").click()
    page.by_role("button").wait_hidden()
    check.contains(page.by_css("pre").text(), "tea=o milk=on")
    home = browser.open_url(page.url.removesuffix("posted"))
    home.by_text("Home").wait()
    check.equal([home.title, home.status, home.evaluate("[1 + 1]")], ["Home", 200, [2]])
"#,
    );
    project.run_suite(&[]).assert_exit_code(0).assert_case_passed("form");
}

#[test]
fn each_error_fails_its_own_case_with_the_cause() {
    let Some(_) = find_chromium() else { return };
    let project = create_project(&Server::start(serve_site));
    project.append_to_registry("max_body = \"1MiB\"");
    let failing_scenarios = [
        ("absent", r#"page.setTimeout(1000); page.byText("Coffee").click()"#, "nothing matches"),
        ("ambiguous", r#"page.setTimeout(1000); page.byText("Remove").click()"#, "2 elements match"),
        (
            "covered",
            r#"page.goto("/delayed?stay"); page.byCss("button:enabled").wait(); page.setTimeout(1000); page.byText("Go").click()"#,
            "covers it",
        ),
        ("selector", r#"page.byCss("a[").count()"#, "not a valid selector"),
        ("kind", r#"page.byRole("link").fill("x")"#, "is not a text field"),
        ("stuck", r#"page.byLabel("Stuck").check()"#, "did not change"),
        ("thrown", r#"page.evaluate("missingFunction()")"#, "missingFunction is not defined"),
        ("endless", r#"page.setTimeout(1000); page.evaluate("for (;;);")"#, "did not finish the script"),
        ("detached", r#"page.evaluate(async () => await 1)"#, "cannot be async"),
        ("pages", r#"for (let tab = 0; tab < 16; tab++) browser.open("app")"#, "at most 16 pages"),
        ("huge", r#"page.evaluate("'x'.repeat(2 << 20)")"#, "`max_body`"),
        ("loop", r#"page.goto("/loop")"#, "TOO_MANY_REDIRECTS"),
        ("options", r#"page.byRole("link").wait({ state: "hidden" })"#, "takes no options"),
        ("field", r#"page.byLabel("Name").text()"#, "has a value and no text"),
        ("hidden", r#"page.setTimeout(1000); page.byCss("[hidden]").text()"#, "it is not visible"),
        ("uncalled", r#"page.evaluate("() => true")"#, "cannot represent this Function"),
        ("element", r#"page.evaluate("[document.body]")"#, "cannot represent this HTMLBodyElement"),
        ("truthy", r#"check.ok(page.byText("Coffee"))"#, "neither true nor false"),
    ];
    for (id, statement, _) in failing_scenarios {
        let body = format!(
            "const page = browser.open('app', '/form'); page.evaluate('console.warn(\"look\", 1)');\n{statement};"
        );
        project.add_scenario(id, "web", &format!("{body} check.ok(true);"));
    }
    project.add_scenario("surface", "web", "browser.open('apq');");
    project.add_scenario("passing", "web", "check.equal(browser.open('app').title, 'Home');");
    project.append_to_registry(&format!("[surfaces.down]\nurl = \"http://127.0.0.1:{}\"", find_free_port()));
    project.append_to_registry("[lanes.down]\nbrowser = [\"down\"]").add_scenario(
        "refused",
        "down",
        "browser.open('down');",
    );
    project.append_to_registry("surfaces = []");

    let mut output = project
        .run_suite(&["--jobs", "3"])
        .assert_exit_code(1)
        .assert_case_passed("passing")
        .assert_case_failed("absent", "absent.ts:4");
    for (id, _, cause) in failing_scenarios {
        output = output.assert_case_failed(id, cause);
    }
    let output =
        output.assert_case_failed("surface", "did you mean `app`").assert_case_failed("refused", "Connection refused");
    for case in ["absent", "endless"] {
        assert!(
            std::fs::read(output.report_directory.join(format!("cases/{case}/page-1.png")))
                .unwrap()
                .starts_with(b"\x89PNG")
        );
        assert!(output.read_report_file(format!("cases/{case}/console.txt")).contains("warning: look 1"));
    }
}

#[test]
fn locators_match_visible_content_only() {
    let Some(_) = find_chromium() else { return };
    let project = create_project(&Server::start(serve_site));
    project.add_scenario(
        "plain",
        "web",
        r#"const page = browser.open("app", "/plain");
        check.equal(["search", "image", "img", "option"].map((role) => page.byRole(role).count()), [1, 1, 1, 1]);
        check.ok(page.byText("Oops").isVisible(), "text whose element has no box");
        check.equal(page.byRole("alert").text(), "Toast", "a container with no size");
        check.contains(page.byCss("body").text(), "Shaded");
        check.lacks(page.byCss("body").text(), "color");
        check.equal([page.byText("Saved").count(), page.byRole("status").count()], [0, 0]);
        check.equal(page.byCss("li").texts(), ["Shown", ""]);
        check.equal(page.byCss("option").texts(), ["Tea"]);"#,
    );
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn no_page_of_a_case_is_throttled_as_a_background_tab() {
    let Some(_) = find_chromium() else { return };
    let project = create_project(&Server::start(serve_site));
    // Chromium throttles a background tab after a few frames, so 40 more would exceed the page's timeout.
    project.add_scenario(
        "both",
        "web",
        r#"const first = browser.open("app");
        const renderFrames = (frames) => first.evaluate(`(async () => {
          for (let frame = 0; frame < ${frames}; frame++) {
            document.querySelector("h1").textContent = frame;
            await new Promise(requestAnimationFrame);
          }
          return 1;
        })()`);
        const renderAfterNavigation = () => {
          first.goto("/");
          renderFrames(8);
          first.byRole("heading").hover();
          return renderFrames(40);
        };
        browser.open("app");
        check.equal(renderAfterNavigation(), 1, "beside another page");
        first.evaluate("document.body.innerHTML = '<a href=/ target=_blank>Popup</a>'");
        first.byRole("link").click();
        check.equal(renderAfterNavigation(), 1, "beside its popup");"#,
    );
    project.run_suite(&[]).assert_exit_code(0);
}
