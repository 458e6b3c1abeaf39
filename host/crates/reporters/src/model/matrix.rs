//! The scenario × variant matrix.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use tapgate_events::{CaseId, MatrixGap, Status};

use crate::model::run::RunModel;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Matrix<'a> {
    pub variants: IndexSet<&'a str>,
    /// The name of each scenario, and its cell for each variant.
    pub rows: Vec<(&'a str, Vec<MatrixCell<'a>>)>,
    /// The number of rows beyond the limit. The rows with the least severe results are omitted first.
    pub omitted_row_count: usize,
    pub gaps: &'a [MatrixGap],
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MatrixCell<'a> {
    Empty,
    /// Contains the gap's reason.
    Gap(&'a str),
    /// For a repeated case, this is the repetition with the most severe status.
    Case(CaseId, Status),
}

impl MatrixCell<'_> {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Empty => "-",
            Self::Gap(_) => "gap",
            Self::Case(_, status) => status.as_str(),
        }
    }

    fn get_severity(self) -> u8 {
        match self {
            Self::Empty | Self::Gap(_) => 0,
            Self::Case(_, Status::Passed) => 1,
            Self::Case(_, Status::Skipped | Status::Excluded) => 2,
            Self::Case(_, Status::Flaky) => 3,
            Self::Case(_, Status::Cancelled) => 4,
            Self::Case(_, Status::Unverified) => 5,
            Self::Case(_, Status::Failed) => 6,
        }
    }
}

impl<'a> Matrix<'a> {
    /// Returns `None` if no case has a variant and the plan has no gap.
    pub fn from_run(run: &'a RunModel, max_rows: usize) -> Option<Self> {
        let gaps = &run.plan.as_ref()?.gaps;
        let case_cells = run.iter_cases().filter_map(|case| {
            Some((&case.planned.scenario, case.planned.variant.as_ref()?, MatrixCell::Case(case.id, case.status())))
        });
        let gap_cells = gaps.iter().map(|gap| (&gap.scenario, &gap.variant, MatrixCell::Gap(&gap.reason)));
        let mut variants = IndexSet::new();
        let mut rows = IndexMap::<&str, Vec<MatrixCell<'_>>>::new();
        for (scenario, variant, cell) in case_cells.chain(gap_cells) {
            let (column, _) = variants.insert_full(variant.as_str());
            let row = rows.entry(scenario).or_default();
            row.resize(row.len().max(column + 1), MatrixCell::Empty);
            if cell.get_severity() >= row[column].get_severity() {
                row[column] = cell;
            }
        }
        let mut rows: Vec<_> = rows.into_iter().collect();
        let omitted_row_count = rows.len().saturating_sub(max_rows);
        if omitted_row_count > 0 {
            rows.sort_by_key(|(_, cells)| std::cmp::Reverse(cells.iter().map(|cell| cell.get_severity()).max()));
            rows.truncate(max_rows);
        }
        rows.iter_mut().for_each(|(_, cells)| cells.resize(variants.len(), MatrixCell::Empty));
        (!rows.is_empty()).then_some(Self { variants, rows, omitted_row_count, gaps })
    }
}
