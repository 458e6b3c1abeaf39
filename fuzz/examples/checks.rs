//! Three lines: two JSON texts and a path. No check panics, and the checks agree with each other.
#![no_main]

use tapgate_assertions::{
    check_contains, check_equal, check_lacks, check_not_equal, check_same_items, check_sorted, check_subset,
    select_json_path,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [first, second, path] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { return };
    let is_equal = check_equal(first, second).is_ok();
    assert_eq!(is_equal, check_equal(second, first).is_ok());
    // `subset` rejects the empty object.
    assert_eq!(
        is_equal && check_equal(first, "{}").is_err(),
        check_subset(first, second).is_ok() && check_subset(second, first).is_ok()
    );
    assert!(!(is_equal && check_not_equal(first, second).is_ok()));
    assert!(!(check_contains(first, second).is_ok() && check_lacks(first, second).is_ok()));
    assert_eq!(check_same_items(first, second).is_ok(), check_same_items(second, first).is_ok());
    let _ = (check_sorted(first, false), select_json_path(first, path));
});
