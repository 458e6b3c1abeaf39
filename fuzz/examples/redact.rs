//! A masked value survives neither redaction nor a cut, whatever stands around it.
#![no_main]

use tapgate_redaction::Redactor;

libfuzzer_sys::fuzz_target!(|input: (String, String, String, u8)| {
    let (before, tail, after, cut) = input;
    let value = format!("§§{}§", tail.replace(char::is_control, ""));
    let redactor = Redactor::default();
    redactor.add_mask(&value);
    let mut text = [before, after].map(|text| text.replace('§', "")).join(&value);
    redactor.truncate_text(&mut text, cut.into());
    assert!(!redactor.redact_text(&text).contains('§'), "{text}");
});
