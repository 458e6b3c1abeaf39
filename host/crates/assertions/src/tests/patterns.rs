//! Regular expression checks.

use super::support::get_message;
use crate::pattern::{check_matches, check_matches_line};

#[test]
fn patterns_match_text_and_lines() {
    assert_eq!(check_matches("order 42", r"\d+$"), Ok(()));
    assert!(check_matches("order", r"\d").is_err());
    assert_eq!(check_matches_line(b"\xef\xbb\xbfone\r\n\xff\n", "^one$"), Ok(()));
    assert!(check_matches_line(b"one\ntwo\n", r"one\stwo").is_err() && check_matches_line(b"one\n", "^$").is_err());
    assert_eq!(get_message(check_matches("", "a(")), "/a(/ is not a valid pattern: unclosed group, at byte 1");
}

#[test]
fn costly_patterns_are_rejected_and_long_texts_are_searched() {
    assert!(get_message(check_matches("a", r"((\w{100}){100}){100}")).contains("too large"));
    assert!(get_message(check_matches("a", &"a".repeat(20_000))).contains("over the limit"));
    let binary_digits: String = (0u32..20_000).map(|n| format!("{:b}", n.wrapping_mul(2_654_435_761))).collect();
    assert!(get_message(check_matches(&binary_digits, "1[01]{500}2")).contains("too costly"));
    assert_eq!(check_matches(&(binary_digits.clone() + "the end"), r"the \w+$"), Ok(()));
    assert_eq!(get_message(check_matches(&binary_digits, r"the \w+$")), "the pattern does not match");
}
