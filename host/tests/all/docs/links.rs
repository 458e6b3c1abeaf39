use std::path::Path;

use regex::Regex;

use super::{Page, TestResult, assert_all_ok, read_pages};
use crate::support::get_repository_root;

/// Follows GitHub's rules for heading anchors.
fn list_anchors(page: &Page) -> Vec<String> {
    let headings = page.prose.lines().filter(|line| line.starts_with('#'));
    let titles = headings.map(|line| line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-"));
    titles.map(|title| title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")).collect()
}

fn verify_link(page: &str, link: &str) -> TestResult {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.into() } else { Path::new(page).parent().unwrap().join(file) };
    if !get_repository_root().join(&target).exists() {
        return Err(format!("{page}: {link} leads to no file").into());
    }
    if !anchor.is_empty() && !list_anchors(&Page::from_file(target.to_str().unwrap())).contains(&anchor.into()) {
        return Err(format!("{page}: {link} leads to no heading").into());
    }
    Ok(())
}

#[test]
fn every_relative_link_resolves() {
    // Code spans come first, so that what looks like a link in one is skipped.
    let link = Regex::new(r"(?m)`[^`\n]*`|\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)").unwrap();
    assert_all_ok(read_pages().iter().flat_map(|page| {
        let links = link.captures_iter(&page.prose).filter_map(|captures| captures.get(1).or(captures.get(2)));
        links.filter(|link| !link.as_str().contains(':')).map(|link| verify_link(&page.name, link.as_str()))
    }));
}

#[test]
fn broken_link_is_detected() {
    verify_link("docs/http.md", "registry.md#http-rules").unwrap();
    for link in ["gone.md", "#gone", "registry.md#gone"] {
        assert!(verify_link("docs/http.md", link).is_err(), "{link}");
    }
}
