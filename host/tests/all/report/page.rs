//! `report.html` in a real browser.

use serde_json::json;

use super::browser_tab::BrowserTab;
use super::support::*;
use crate::support::{Project, wait_until};

#[test]
fn the_page_shows_failure_causes_and_supports_keyboard_navigation() {
    let shop = ShopFixture::with_scenarios(&["passes", "fails", "hostile", "fatal", "denied"]);
    shop.project.append_to_registry("gaps = { slim = \"it has no network\" }\n[variants.full]\n[variants.slim]");
    let output = shop.run_suite(&[]).assert_exit_code(1);
    // The page must work without the other files of the run.
    shop.project.write_file("../alone/report.html", output.read_report_file("report.html"));
    let Some(mut tab) = BrowserTab::open_page(&shop.project.resolve_path("../alone/report.html")) else { return };

    assert_eq!(tab.wait_for_text("h1"), "RED 3 of 5 cases failed; the application logged 1 fatal line");
    let causes = tab.wait_for_text("section");
    for fragment in [
        "FATAL outbox stalled",
        "GET http://127.0.0.1",
        "sums add up",
        "check.equal(1 + 1",
        "<script>window.forged",
        "\\u{1b}[m",
    ] {
        assert!(causes.contains(fragment), "no {fragment} in\n{causes}");
    }
    assert_eq!(
        tab.wait_for_text("table").split_whitespace().collect::<Vec<_>>(),
        ["full", "slim", "denied", "failed", "gap"]
    );
    assert_eq!((tab.count_elements(".plot path"), tab.count_elements(".plot .marker")), (2, 1));

    tab.press_keys("/");
    tab.press_keys("denied");
    assert_eq!(tab.wait_for_text("[role=status]"), "1 of 1 case");
    while tab.evaluate_script("document.activeElement.tagName") != "SUMMARY" {
        tab.press_keys("Tab");
    }
    tab.press_keys("Enter");
    assert!(tab.wait_for_text(".case[open] table").contains("denied\thttp\tGET http://127.0.0.1:1/"));

    tab.evaluate_script("document.querySelector('a[href=\"#case=hostile\"]').focus()");
    tab.press_keys("Enter");
    assert!(tab.wait_for_text("#case-2[open] .trace").contains("</script><script>"));
    assert_eq!((tab.evaluate_script("typeof forged"), tab.count_elements("script")), (json!("undefined"), 3));

    let backgrounds = ["light", "dark"].map(|scheme| {
        tab.send_command(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
        );
        tab.evaluate_script("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(backgrounds[0], backgrounds[1]);
    assert_eq!(tab.unexpected_events, [json!(null); 0]);
}

#[test]
fn ten_thousand_cases_produce_a_small_dom() {
    const CASE_COUNT: usize = 10_000;
    const PNG_BASE64: &str =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    let create_planned_case = |index| json!({ "name": format!("row-{index}"), "scenario": format!("row-{index}"), "lane": "l", "place": index });
    let cases: Vec<_> = (0..CASE_COUNT).map(create_planned_case).collect();
    let mut events = format!(
        "{}\n{}\n",
        r#"{"type":"run-started","format":1,"run_id":"r","started_at":"2026-01-01T00:00:00Z","tapgate":"","no_skips":false,"no_flaky":false,"us":0}"#,
        json!({ "type": "planned", "root": "", "cases": cases, "gaps": [], "rules": [], "jobs": 16, "total": CASE_COUNT, "plan_hash": "", "us": 0 })
    );
    for case in 0..CASE_COUNT {
        let result_events = match case {
            7777 => &[
                r#""failure","name":"the needle""#,
                r#""attachment","title":"screenshot","path":"cases/row-7777/last.png""#,
            ][..],
            _ => &[r#""check","name":"fine""#],
        };
        let kinds =
            [&[r#""case-started","attempt":1"#], result_events, &[r#""case-finished","outcome":"passed""#]].concat();
        for (step, kind) in kinds.iter().enumerate() {
            events += &format!("{{\"type\":{kind},\"us\":{},\"case\":{case}}}\n", (case + step * 8) * 100);
        }
    }
    let project = Project::empty();
    let image = base64::Engine::decode(&base64::engine::general_purpose::STANDARD, PNG_BASE64).unwrap();
    // On a disk, removing ten thousand directories can take a minute.
    let run_directory = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    let directory = run_directory.path().to_str().unwrap();
    project
        .write_file(&format!("{directory}/events.jsonl"), events)
        .write_file(&format!("{directory}/cases/row-7777/last.png"), image);
    project.run_tapgate(&["report", directory]).assert_exit_code(1);
    let Some(mut tab) = BrowserTab::open_page(&run_directory.path().join("report.html")) else { return };

    assert!(tab.wait_for_text("section").contains("the needle"));
    assert_eq!(tab.wait_for_text("[role=status]"), "100 of 10,000 cases");
    assert!(tab.count_elements("*") < 1_000);
    tab.evaluate_script("document.querySelector('a[href=\"#case=row-7777\"]').click()");
    wait_until("the screenshot has loaded", || {
        tab.evaluate_script("document.querySelector('.case img')?.naturalWidth") == 1
    });
    tab.press_keys("/");
    tab.press_keys("row-9999");
    assert!(tab.wait_for_text(".list").contains("row-9999") && tab.count_elements(".case") == 1);
    assert_eq!(tab.unexpected_events, [json!(null); 0]);
}
