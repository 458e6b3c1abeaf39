//! Pages in a test file, whose tests share one browser context.

use super::{create_html_response, create_project, find_chromium};
use crate::support::{MockResponse, Server};

fn start_site() -> Server {
    Server::start(|request| match request.target.as_str() {
        "/late" => {
            std::thread::sleep(std::time::Duration::from_secs(4));
            MockResponse::new(500, "")
        }
        _ => create_html_response("<title>Home</title>"),
    })
}

#[test]
fn a_shared_page_outlives_a_failed_test_which_gets_its_error_and_screenshot() {
    let Some(_) = find_chromium() else { return };
    let site = start_site();
    let project = create_project(&site);
    let body = "let page;
        beforeAll(() => { page = browser.open('app'); });
        test('throws', () => { page.evaluate('setTimeout(() => { throw new Error(`in the page`) }), 0'); });
        test('clean', () => expect(page.title).toBe('Home'));
        test('starts a request', () => { page.evaluate('fetch(`/late`), 0'); });
        test('receives its response', async () => {
          await new Promise((resolve) => setTimeout(resolve, 6000));
          expect(page.title).toBe('Home');
        });";
    let output = project
        .add_test_file("t", "web", body)
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("t > throws", "Error: in the page")
        .assert_case_passed("t > clean")
        .assert_output_contains("/late returned 500");
    let is_screenshot = |event: &serde_json::Value| event["path"].as_str().unwrap().ends_with("page-1.png");
    assert!(output.read_events("attachment").iter().any(|event| event["case"] == 0 && is_screenshot(event)));
}

#[test]
fn the_limit_on_pages_applies_to_each_test() {
    let Some(_) = find_chromium() else { return };
    let site = start_site();
    let project = create_project(&site);
    let body = "let shared;
        beforeAll(() => { shared = browser.open('app'); });
        for (let index = 0; index < 18; index++) test(`${index}`, () => expect(browser.open('app').title).toBe(shared.title));";
    project.add_test_file("t", "web", body).run_suite(&[]).assert_exit_code(0);
}
