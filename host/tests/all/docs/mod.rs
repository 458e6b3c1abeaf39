//! The manual's examples load and run, and its links resolve.

mod error_codes;
mod examples;
mod links;
mod shop;

use std::fs;

use crate::support::get_repository_root;

type TestResult = Result<(), Box<dyn std::error::Error>>;

struct Page {
    /// Relative to the repository root.
    name: String,
    /// The text outside code blocks.
    prose: String,
    blocks: Vec<Block>,
}

struct Block {
    /// `page:line`
    location: String,
    language: String,
    text: String,
}

impl Page {
    fn from_file(name: &str) -> Self {
        let mut page = Self { name: name.into(), prose: String::new(), blocks: Vec::new() };
        let text = fs::read_to_string(get_repository_root().join(name)).expect(name);
        let mut lines = text.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let Some(language) = line.trim_start().strip_prefix("```") else {
                page.prose.extend([line, "\n"]);
                continue;
            };
            let block_lines = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```");
            let text = block_lines.flat_map(|line| [line, "\n"]).collect();
            page.blocks.push(Block { location: format!("{name}:{number}"), language: language.into(), text });
        }
        page
    }
}

/// Reads the pages in the repository root and in `docs/`.
fn read_pages() -> Vec<Page> {
    let files =
        ["", "docs"].into_iter().flat_map(|directory| fs::read_dir(get_repository_root().join(directory)).unwrap());
    let names =
        files.map(|file| file.unwrap().path().strip_prefix(get_repository_root()).unwrap().display().to_string());
    names.filter(|name| name.ends_with(".md")).map(|name| Page::from_file(&name)).collect()
}

/// Fails with all errors at once, or if there is no result.
#[track_caller]
fn assert_all_ok(results: impl Iterator<Item = TestResult>) {
    let results: Vec<_> = results.collect();
    assert!(!results.is_empty(), "found nothing to test");
    let errors: Vec<_> = results.into_iter().filter_map(|result| Some(result.err()?.to_string())).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}
