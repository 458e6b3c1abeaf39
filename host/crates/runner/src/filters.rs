//! The positional filters of a command. Each selects whole rows, or files and tests within rows.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher, GlobSetBuilder};
use tapgate_capability::Case;
use tapgate_config::{Registry, normalize_path};
use tapgate_diagnostics::{CommandError, Diagnostic, suggest_name};
use tapgate_events::NAME_SEPARATOR;

use crate::error_codes;
use crate::selection::Selection;
use crate::source_glob::{GLOB_CHARACTERS, SourceGlob};

/// The filters that may select only a part of a row, which is known once its files and tests are.
#[derive(Debug, Default)]
pub struct PartFilters {
    /// By the name of the row's case. A row without an entry is selected whole.
    by_row: HashMap<String, Vec<PartFilter>>,
    /// The filters that match no whole row, so that each must match a part of one.
    required_texts: Vec<String>,
    /// Canonical.
    suite_directory: PathBuf,
    /// The rows that another filter selects whole.
    whole_rows: HashSet<String>,
}

#[derive(Debug, Clone)]
struct PartFilter {
    text: String,
    kind: PartFilterKind,
}

#[derive(Debug, Clone)]
enum PartFilterKind {
    /// The absolute paths that a file or a directory may stand for.
    Paths(Vec<PathBuf>),
    /// What follows the row in a case's name. It is compared literally, and as a glob if it is a valid one.
    Name { suffix: String, glob: Option<GlobMatcher> },
}

impl PartFilters {
    /// Returns whether any case of the file of `file_case` can be selected.
    pub fn may_select_file(&self, file_case: &Case) -> bool {
        let may_select = |filter: &PartFilter| match &filter.kind {
            PartFilterKind::Paths(_) => self.matches_case(filter, file_case),
            PartFilterKind::Name { suffix, glob } => {
                let file = get_name_suffix(file_case);
                let first_segment = suffix.split(NAME_SEPARATOR).next().unwrap_or_default();
                suffix.starts_with(file) || (glob.is_some() && first_segment.contains(GLOB_CHARACTERS))
            }
        };
        let row_name = file_case.get_row_name();
        self.whole_rows.contains(row_name) || self.by_row.get(row_name).is_none_or(|list| list.iter().any(may_select))
    }

    /// Returns whether `case` is selected, and adds the filters that match it to `matched_texts`.
    /// `is_whole_row` is for an excluded row, whose files are not listed.
    pub fn select_case<'a>(&'a self, case: &Case, is_whole_row: bool, matched_texts: &mut HashSet<&'a str>) -> bool {
        let Some(filters) = self.by_row.get(case.get_row_name()) else { return true };
        let mut is_selected = self.whole_rows.contains(case.get_row_name());
        for filter in filters.iter().filter(|filter| is_whole_row || self.matches_case(filter, case)) {
            matched_texts.insert(&filter.text);
            is_selected = true;
        }
        is_selected
    }

    pub fn require_all_matched(&self, matched_texts: &HashSet<&str>) -> Result<(), CommandError> {
        let Some(text) = self.required_texts.iter().find(|text| !matched_texts.contains(text.as_str())) else {
            return Ok(());
        };
        let diagnostic = Diagnostic::new(error_codes::SELECTION_INVALID, format_args!("`{text}` matches no case"));
        Err(CommandError::usage(diagnostic.with_help("`tapgate list` shows the cases; `--grep` selects by title")))
    }

    pub fn required_texts(&self) -> &[String] {
        &self.required_texts
    }

    fn matches_case(&self, filter: &PartFilter, case: &Case) -> bool {
        match &filter.kind {
            PartFilterKind::Paths(paths) => case.matched_file.as_ref().is_some_and(|file| {
                let file = normalize_path(&self.suite_directory.join(file));
                paths.iter().any(|path| file.starts_with(path))
            }),
            PartFilterKind::Name { suffix, glob } => {
                let name = get_name_suffix(case);
                let is_prefix = |rest: &str| rest.is_empty() || rest.starts_with(NAME_SEPARATOR);
                // A title such as `test_add[1]` is also a glob, which would match `test_add1`.
                let is_glob = suffix.contains(['*', '?', '{']);
                name.strip_prefix(suffix.as_str()).is_some_and(is_prefix)
                    || (is_glob && glob.as_ref().is_some_and(|glob| glob.is_match(name)))
            }
        }
    }
}

fn get_name_suffix(case: &Case) -> &str {
    case.name.split_once(NAME_SEPARATOR).map_or("", |(_, suffix)| suffix)
}

/// Returns the rows among `cases` that a filter can select. Fails if a filter can select none.
pub fn apply_filters(
    cases: Vec<Case>,
    registry: &Registry,
    selection: &Selection,
) -> Result<(Vec<Case>, PartFilters), CommandError> {
    let filters = &selection.filters;
    if filters.is_empty() || cases.is_empty() {
        return Ok((cases, PartFilters::default()));
    }
    let row_patterns: Vec<&str> = filters.iter().filter_map(|filter| filter.split(NAME_SEPARATOR).next()).collect();
    let rows_by_filter = match_row_names(&cases, &row_patterns)?;
    let suite_directory = selection.suite_directory.join(".").canonicalize().unwrap_or_default();
    let source_index = LazyCell::new(|| SourceIndex::new(&cases, registry, &suite_directory));

    let mut part_filters = PartFilters { suite_directory: suite_directory.clone(), ..PartFilters::default() };
    for (filter, named_rows) in filters.iter().zip(rows_by_filter) {
        let (whole_rows, partial_rows, kind) = if let Some((_, suffix)) = filter.split_once(NAME_SEPARATOR) {
            let glob = Glob::new(suffix).ok().map(|glob| glob.compile_matcher());
            (Vec::new(), named_rows, PartFilterKind::Name { suffix: suffix.into(), glob })
        } else if named_rows.is_empty() {
            let paths = list_path_candidates(Path::new(filter), &suite_directory);
            let whole_rows = source_index.find_literal_rows(Path::new(filter));
            (whole_rows, source_index.find_glob_rows(&paths), PartFilterKind::Paths(paths))
        } else {
            (named_rows, Vec::new(), PartFilterKind::Paths(Vec::new()))
        };
        if whole_rows.is_empty() {
            if partial_rows.is_empty() {
                return Err(create_unmatched_error(filter, &cases, selection));
            }
            part_filters.required_texts.push(filter.clone());
        }
        part_filters.whole_rows.extend(whole_rows.into_iter().map(|index| cases[index].name.clone()));
        let part_filter = PartFilter { text: filter.clone(), kind };
        for index in partial_rows {
            part_filters.by_row.entry(cases[index].name.clone()).or_default().push(part_filter.clone());
        }
    }
    drop(source_index);

    let complete_names: HashSet<&str> = row_patterns.into_iter().collect();
    let is_selected =
        |case: &Case| part_filters.whole_rows.contains(&case.name) || part_filters.by_row.contains_key(&case.name);
    let mark_case = |case: Case| Case {
        is_selected_by_name: [&case.scenario, &case.name].iter().any(|name| complete_names.contains(name.as_str())),
        ..case
    };
    let selected_cases = cases.into_iter().filter(is_selected).map(mark_case).collect();
    Ok((selected_cases, part_filters))
}

/// Returns, for each pattern, the indices of the cases whose row id or name it matches.
fn match_row_names(cases: &[Case], patterns: &[&str]) -> Result<Vec<Vec<usize>>, CommandError> {
    let convert_error = |error| CommandError::usage(Diagnostic::new(error_codes::SELECTION_INVALID, error));
    let mut builder = GlobSetBuilder::new();
    for pattern in patterns {
        builder.add(Glob::new(pattern).map_err(convert_error)?);
    }
    let globs = builder.build().map_err(convert_error)?;
    let mut rows_by_pattern = vec![Vec::new(); patterns.len()];
    for (case_index, case) in cases.iter().enumerate() {
        for pattern_index in [globs.matches(&case.scenario), globs.matches(&case.name)].concat() {
            rows_by_pattern[pattern_index].push(case_index);
        }
    }
    Ok(rows_by_pattern)
}

fn create_unmatched_error(filter: &str, cases: &[Case], selection: &Selection) -> CommandError {
    let scope = if selection.has_attribute_filter() { " of those that --lane, --variant and --tag leave" } else { "" };
    let message = format!("`{filter}` matches no scenario{scope}");
    let help = suggest_name(filter, cases.iter().map(|case| &case.name));
    CommandError::usage(Diagnostic::new(error_codes::SELECTION_INVALID, message).with_help(help))
}

/// `path` is relative to the working directory if it exists there, and else to the registry's directory.
fn list_path_candidates(path: &Path, suite_directory: &Path) -> Vec<PathBuf> {
    let paths = std::path::absolute(path).into_iter().chain([suite_directory.join(path)]);
    let Some(existing_path) = paths.into_iter().find(|path| path.exists()) else { return Vec::new() };
    existing_path.canonicalize().into_iter().chain([normalize_path(&existing_path)]).collect()
}

/// The indices of cases, by their row's `source`.
#[derive(Default)]
struct SourceIndex {
    by_written_path: HashMap<PathBuf, Vec<usize>>,
    by_canonical_path: HashMap<PathBuf, Vec<usize>>,
    /// The absolute base directory of each glob.
    glob_bases: Vec<(PathBuf, usize)>,
}

impl SourceIndex {
    fn new(cases: &[Case], registry: &Registry, suite_directory: &Path) -> Self {
        let mut index = Self::default();
        for (case_index, case) in cases.iter().enumerate() {
            let row = case.scenario_config(registry);
            if let Some(source) = &row.source {
                index.by_written_path.entry(source.clone()).or_default().push(case_index);
            }
            if let Some(glob) = SourceGlob::from_row(row, suite_directory) {
                index.glob_bases.push((normalize_path(&suite_directory.join(glob.base)), case_index));
            }
        }
        for (source, case_indices) in &index.by_written_path {
            if let Ok(canonical_path) = suite_directory.join(source).canonicalize() {
                index.by_canonical_path.entry(canonical_path).or_default().extend(case_indices);
            }
        }
        index
    }

    /// The cases whose source is `path`, as the row writes it or relative to the working directory. If there
    /// are none, those whose source is under `path`.
    fn find_literal_rows(&self, path: &Path) -> Vec<usize> {
        let canonical_path = path.canonicalize().ok();
        let canonical_matches = canonical_path.as_ref().and_then(|path| self.by_canonical_path.get(path));
        let mut indices: Vec<usize> =
            self.by_written_path.get(path).into_iter().chain(canonical_matches).flatten().copied().collect();
        if let Some(directory) = canonical_path.filter(|path| indices.is_empty() && path.is_dir()) {
            let entries = self.by_canonical_path.iter().filter(|(source, _)| source.starts_with(&directory));
            indices.extend(entries.flat_map(|(_, case_indices)| case_indices));
        }
        indices
    }

    /// The cases whose glob can match a file at or under one of `paths`.
    fn find_glob_rows(&self, paths: &[PathBuf]) -> Vec<usize> {
        let is_related = |base: &Path| paths.iter().any(|path| path.starts_with(base) || base.starts_with(path));
        self.glob_bases.iter().filter(|(base, _)| is_related(base)).map(|(_, case_index)| *case_index).collect()
    }
}
