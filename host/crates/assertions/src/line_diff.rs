//! Line-based diffs of texts.

use std::fmt::Write;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

const CONTEXT_LINE_COUNT: usize = 3;
/// The number of lines that are compared, starting at the first difference. Later ones would not be printed.
const MAX_COMPARED_LINES: usize = 2_000;
const MAX_PRINTED_LINES: usize = 200;
/// A longer line is replaced with its length.
const MAX_LINE_BYTES: usize = 1_000;
/// After this time the algorithm settles for a diff that is not minimal.
const DIFF_TIMEOUT: Duration = Duration::from_millis(100);

pub fn has_multiple_lines(actual: &str, expected: &str) -> bool {
    actual.contains('\n') || expected.contains('\n')
}

/// Returns a unified diff from `expected` to `actual`.
pub fn format_unified_diff(actual: &str, expected: &str) -> String {
    let line_pairs = expected.split_inclusive('\n').zip(actual.split_inclusive('\n'));
    let common_prefix_count = line_pairs.take_while(|(expected, actual)| expected == actual).count();
    let skipped_count = common_prefix_count.saturating_sub(CONTEXT_LINE_COUNT);
    let old_lines = collect_compared_lines(expected, skipped_count);
    let new_lines = collect_compared_lines(actual, skipped_count);
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(&old_lines, &new_lines);
    let mut hunks = diff.grouped_ops(CONTEXT_LINE_COUNT);
    let is_partial = old_lines.len().max(new_lines.len()) == MAX_COMPARED_LINES;
    if is_partial && hunks.len() > 1 {
        // Truncating the texts can create a false difference at their end.
        hunks.pop();
    }

    let mut output = String::from("--- expected\n+++ actual");
    let mut printed_count = 0;
    for hunk in &hunks {
        let old_start = skipped_count + hunk[0].old_range().start + 1;
        let new_start = skipped_count + hunk[0].new_range().start + 1;
        let _ = write!(output, "\n@@ -{old_start} +{new_start} @@");
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            if printed_count == MAX_PRINTED_LINES {
                return output + "\n… and more";
            }
            printed_count += 1;
            write_line(&mut output, change.tag(), change.value());
        }
    }
    if is_partial {
        let _ = write!(output, "\n… lines after {} are not shown", skipped_count + MAX_COMPARED_LINES);
    }
    output
}

fn collect_compared_lines(text: &str, skipped_count: usize) -> Vec<&str> {
    text.split_inclusive('\n').skip(skipped_count).take(MAX_COMPARED_LINES).collect()
}

fn write_line(output: &mut String, tag: ChangeTag, line: &str) {
    let content = line.lines().next().unwrap_or_default();
    let _ = match content.len() {
        ..=MAX_LINE_BYTES => write!(output, "\n{tag}{content}"),
        length => write!(output, "\n{tag}(a line of {length} bytes)"),
    };
    match &line[content.len()..] {
        _ if tag == ChangeTag::Equal => {}
        "\r\n" => output.push('␍'),
        "" => output.push_str("\n\\ no newline at the end"),
        _ => {}
    }
}
