//! The gate attributes a record to the test that caused it.

use crate::report::support::ShopFixture;

use super::*;

#[test]
fn a_fatal_record_names_its_test_and_last_failed_selects_it() {
    let shop = ShopFixture::with_scenarios(&[]);
    let body = format!(
        "{DEFINE_GET} for (const name of ['before', 'fatal', 'after']) test(name, () => {{ get(`/${{name}}`); }});"
    );
    shop.project.add_test_file("t", "runtime", &body);
    let output = shop.run_suite(&[]).assert_exit_code(1);
    assert_eq!(output.read_events("gate-line")[0]["cases"], serde_json::json!([1]));
    assert_results(&shop.run_suite(&["--last-failed"]).assert_exit_code(1), &["ok t > fatal"]);
}

#[test]
fn an_allowance_during_a_row_covers_each_of_its_tests_and_no_later_row() {
    let shop = ShopFixture::with_scenarios(&[]);
    let body = format!("{DEFINE_GET} for (const title of 'abc') test(title, () => {{ get('/fatal'); }});");
    shop.project.add_test_file("allowed", "runtime", &body).append_to_registry("exclusive = true");
    shop.project.add_test_file("other", "runtime", &body);
    shop.project.append_to_registry("[[gate.allow]]\npattern = 'outbox'\nduring = ['allowed']\nreason = 'provoked'");
    shop.run_suite(&["allowed"]).assert_exit_code(0);
    shop.run_suite(&[]).assert_exit_code(1).assert_output_contains("the application logged 3 fatal lines");
}
