//! Checks that would pass whatever the application does. `// fails: TEXT` marks each expected failure.

use std::time::Duration;

use tapgate::{Error, Result, Value, check, json, must, step};

pub fn run_vacuous_checks() -> Result {
    let body = json!({ "id": 1, "note": null, "lines": [] });
    let timeout = Duration::ZERO;
    check::equal(&body["note"], Value::Null, "a null in the document");
    check::equal(&body["typo"], &body["other_typo"], "two missing keys"); // fails: two missing keys
    check::equal(body.get("typo"), body.get("other_typo"), "two lookups"); // fails: two lookups
    check::equal(body.get("typo"), Value::Null, "one lookup");
    check::equal(body.get("id"), Some(1), "two present values");
    check::not_equal(&body["lines"][0], 1, "a missing index"); // fails: a missing index
    check::eventually(timeout, || Ok(body["lines"].clone())); // fails: returned []
    check::eventually(timeout, || Ok(body["typo"].clone())); // fails: returned null
    check::eventually(timeout, || must::ok(true, "").map(|()| 0)); // fails: returned 0
    check::eventually(timeout, || Ok(Vec::<Value>::new())); // fails: returned []
    check::eventually(timeout, || Ok(Vec::<char>::new())); // fails: an empty collection
    check::eventually(timeout, || Ok("x".parse::<u8>())); // fails: the inner result
    check::equal(must::eventually(timeout, || Ok((0,)))?.0, 0, "a zero in a tuple");
    check::equal(must::eventually(timeout, || Ok(vec![json!(1)]))?, [1], "a collection with an item");
    step("plain", || Ok(false))?; // fails: the step `plain` returned false
    step("checked", || Ok(check::ok(false, "only once")))?; // fails: only once
    step("error", || Ok(Error::new("returned")))?; // fails: returned
    Ok(())
}
