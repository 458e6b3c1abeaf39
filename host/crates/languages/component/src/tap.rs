//! Parses the TAP that a command printed. It accepts versions 12 to 14.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

static POINT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(not\s+)?ok(?:\s+([0-9]+))?(?:\s+(?:-\s*)?(.*))?$").expect("the pattern is valid"));
static PLAN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^1\.\.([0-9]+)\s*(?:#\s*(?i:skip\S*)?\s*(.*))?$").expect("the pattern is valid"));
static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)(?:^|\s)#\s*(skip\S*|todo\b:?)\s*(.*)$").expect("the pattern is valid"));

#[derive(Debug, Default, PartialEq)]
pub struct TapDocument {
    pub points: Vec<TestPoint>,
    /// The reason of a plan of `1..0`.
    pub skip_reason: Option<String>,
    /// Each of these fails the command, whatever its points say.
    pub errors: Vec<TapError>,
}

#[derive(Debug, PartialEq)]
pub struct TestPoint {
    pub title: String,
    pub status: PointStatus,
    /// The subtests before the point, and the YAML block and the comments after it.
    pub details: String,
}

#[derive(Debug, PartialEq)]
pub enum PointStatus {
    Passed,
    Failed,
    Skipped(String),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TapError {
    #[error("the command printed no TAP plan, such as `1..3`")]
    MissingPlan,
    #[error("the command printed more than one TAP plan")]
    RepeatedPlan,
    #[error("the TAP plan has {planned_count} tests, and the command printed {actual_count}")]
    CountMismatch { planned_count: usize, actual_count: usize },
    #[error("the TAP test number {0} is repeated or outside the plan")]
    InvalidNumber(usize),
    #[error("a failed TAP subtest has no parent test")]
    OrphanedFailure,
    #[error("the command printed `{0}`")]
    BailOut(String),
}

#[derive(Default)]
struct TapParser {
    document: TapDocument,
    planned_count: Option<usize>,
    numbers: Vec<usize>,
    subtest_lines: String,
    has_failed_subtest: bool,
    /// The indentation of the open YAML block.
    yaml_indent: Option<usize>,
    follows_point: bool,
}

pub fn parse_tap(text: &str) -> TapDocument {
    let mut parser = TapParser::default();
    text.lines().for_each(|line| parser.parse_line(line.trim_end()));
    parser.finish_document()
}

impl TapParser {
    fn parse_line(&mut self, line: &str) {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        let follows_point = std::mem::take(&mut self.follows_point);
        // A line with less indentation ends the block, so that an unterminated one hides no point.
        self.yaml_indent.take_if(|yaml_indent| indent < *yaml_indent && !content.is_empty());
        if let Some(yaml_indent) = self.yaml_indent {
            self.yaml_indent.take_if(|_| content == "..." && indent == yaml_indent);
        } else if content == "---" && indent > 0 && follows_point {
            self.yaml_indent = Some(indent);
        } else if content.get(..9).is_some_and(|prefix| prefix.eq_ignore_ascii_case("bail out!")) {
            return self.document.errors.push(TapError::BailOut(content.into()));
        } else if let Some((number, point)) = parse_point(content) {
            self.follows_point = true;
            if indent == 0 {
                return self.add_point(number, point);
            }
            self.has_failed_subtest |= point.status == PointStatus::Failed;
            return append_line(&mut self.subtest_lines, line);
        } else if let Some(plan) = PLAN.captures(line) {
            let planned_count = plan[1].parse().unwrap_or(usize::MAX);
            self.document.errors.extend(self.planned_count.replace(planned_count).map(|_| TapError::RepeatedPlan));
            let reason = plan.get(2).map_or("", |reason| reason.as_str());
            self.document.skip_reason = (planned_count == 0 && !reason.is_empty()).then(|| reason.into());
            return;
        }
        match self.document.points.last_mut() {
            Some(point) if self.subtest_lines.is_empty() => append_line(&mut point.details, line),
            _ if !self.subtest_lines.is_empty() => append_line(&mut self.subtest_lines, line),
            _ => {}
        }
    }

    fn add_point(&mut self, number: Option<usize>, mut point: TestPoint) {
        let number = number.unwrap_or(self.numbers.len() + 1);
        self.numbers.push(number);
        if point.title.is_empty() {
            point.title = format!("test {number}");
        }
        if std::mem::take(&mut self.has_failed_subtest) && point.status == PointStatus::Passed {
            point.status = PointStatus::Failed;
        }
        point.details = std::mem::take(&mut self.subtest_lines);
        self.document.points.push(point);
    }

    fn finish_document(mut self) -> TapDocument {
        let actual_count = self.numbers.len();
        let mut seen_numbers = HashSet::new();
        let is_invalid = |number: &usize| !(1..=actual_count).contains(number) || !seen_numbers.insert(*number);
        self.document.errors.extend(match self.planned_count {
            None => Some(TapError::MissingPlan),
            Some(planned_count) if planned_count != actual_count => {
                Some(TapError::CountMismatch { planned_count, actual_count })
            }
            Some(_) => self.numbers.into_iter().find(is_invalid).map(TapError::InvalidNumber),
        });
        self.document.errors.extend(self.has_failed_subtest.then_some(TapError::OrphanedFailure));
        self.document
    }
}

/// Returns the point with its number, if it has one.
fn parse_point(line: &str) -> Option<(Option<usize>, TestPoint)> {
    let captures = POINT.captures(line)?;
    let is_ok = captures.get(1).is_none();
    let number = captures.get(2).map(|number| number.as_str().parse().unwrap_or(usize::MAX));
    let description = captures.get(3).map_or("", |description| description.as_str());
    let directive = DIRECTIVE.captures(description);
    let title = &description[..directive.as_ref().map_or(description.len(), |directive| directive.get_match().start())];
    let status = match directive {
        Some(directive) if directive[1][..4].eq_ignore_ascii_case("todo") => {
            PointStatus::Skipped(format!("to do: {}", &directive[2]).trim_end_matches([':', ' ']).into())
        }
        Some(directive) if is_ok => PointStatus::Skipped(directive[2].into()),
        None if is_ok => PointStatus::Passed,
        _ => PointStatus::Failed,
    };
    let title = title.trim().replace(r"\#", "#").replace(r"\\", r"\");
    Some((number, TestPoint { title, status, details: String::new() }))
}

fn append_line(text: &mut String, line: &str) {
    text.extend([line, "\n"]);
}
