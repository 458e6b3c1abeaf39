//! What the command line selects.

use std::collections::BTreeSet;
use std::path::PathBuf;

use regex::Regex;
use tapgate_capability::Case;
use tapgate_events::NAME_SEPARATOR;

/// A case must match every field that is set, and any one value of each.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Scenario ids, case names, globs over either, or the paths of sources and of their directories.
    pub filters: Vec<String>,
    /// The directory that the scenarios' paths are relative to.
    pub suite_directory: PathBuf,
    pub lanes: Vec<String>,
    pub variants: Vec<String>,
    pub tags: Vec<String>,
    pub title_pattern: Option<Regex>,
    /// The complete names of rows, files or tests.
    pub case_names: Option<BTreeSet<String>>,
    /// How many times each case runs. 0 is treated as 1.
    pub repeat_count: usize,
    pub namespace: String,
}

impl Selection {
    /// Returns whether it selects by lane, variant or tag.
    pub fn has_attribute_filter(&self) -> bool {
        [&self.lanes, &self.variants, &self.tags].iter().any(|names| !names.is_empty())
    }

    pub fn has_name_filter(&self) -> bool {
        !self.filters.is_empty() || self.case_names.is_some() || self.title_pattern.is_some()
    }

    /// A scenario's title is its name. A test's is its own title, alone or after those of its groups.
    pub(crate) fn matches_title(&self, case: &Case) -> bool {
        self.title_pattern.as_ref().is_none_or(|pattern| match case.titles.last() {
            None => pattern.is_match(&case.name),
            Some(title) => {
                pattern.is_match(title)
                    || [" ", NAME_SEPARATOR].iter().any(|separator| pattern.is_match(&case.titles.join(separator)))
            }
        })
    }

    /// Returns whether `case_names` selects the row or file of `case`, or a part of it.
    pub(crate) fn has_name_within(&self, case: &Case) -> bool {
        self.has_whole_name(case) || self.iterate_names_below(case).next().is_some()
    }

    /// Returns whether `case_names` selects all of the row or file of `case`.
    pub(crate) fn has_whole_name(&self, case: &Case) -> bool {
        self.case_names.as_ref().is_none_or(|names| names.contains(&case.name) || names.contains(case.get_row_name()))
    }

    /// Yields the `case_names` of the files and tests within `case`.
    pub(crate) fn iterate_names_below(&self, case: &Case) -> impl Iterator<Item = &String> {
        let prefix = format!("{}{NAME_SEPARATOR}", case.name);
        let following_names = self.case_names.as_ref().map(|names| names.range(prefix.clone()..));
        following_names.into_iter().flatten().take_while(move |name| name.starts_with(&prefix))
    }
}
