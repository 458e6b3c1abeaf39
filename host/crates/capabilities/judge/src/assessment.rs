//! The result of one assessment, and how it is reported.

use serde::{Deserialize, Serialize};
use tapgate_capability::{CaseContext, OperationError, OperationOutput};
use tapgate_events::Failure;
use tapgate_redaction::{Redactor, truncate_with_byte_count};

use crate::question::Question;
use crate::vote::{Verdict, Vote};

const MAX_REPORTED_LINE_BYTES: usize = 2000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Assessment {
    Decided {
        verdict: Verdict,
        votes: Votes,
    },
    BudgetSpent {
        max_calls: u32,
        votes: Votes,
    },
    EmptyCriterion,
    /// The model did not reply, or its settings are unusable.
    Unavailable {
        cause: String,
    },
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Votes {
    pub regular: Vec<Vote>,
    pub control: Option<Vote>,
}

impl OperationOutput for Assessment {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        match self {
            Self::Decided { votes, .. } | Self::BudgetSpent { votes, .. } => {
                for vote in votes.regular.iter_mut().chain(&mut votes.control) {
                    vote.reason.replace_secrets(redactor);
                }
            }
            Self::EmptyCriterion => {}
            Self::Unavailable { cause } => cause.replace_secrets(redactor),
        }
    }
}

impl Assessment {
    /// Records the evidence and a check named `check_name`, and returns whether it passed. An
    /// unavailable judge ends the case as unverified instead.
    pub fn record_check(
        self,
        case: &CaseContext,
        question: &Question,
        check_name: String,
    ) -> Result<bool, OperationError> {
        let is_pass = matches!(self, Self::Decided { verdict: Verdict::Pass, .. });
        let (actual, votes) = match self {
            Self::Decided { verdict, votes } => {
                (format!("{verdict}, with confidence {:.2}", votes.compute_mean_confidence()), votes)
            }
            Self::BudgetSpent { max_calls, votes } => {
                (format!("no verdict: the run's budget of {max_calls} calls (`max_calls`) is spent"), votes)
            }
            Self::EmptyCriterion => {
                let failure = Failure::default().with_message("the criterion is empty, so any subject would meet it");
                return Ok(case.recorder.record_check(check_name, Err(failure.into())));
            }
            Self::Unavailable { cause } => {
                return Err(OperationError::MissingPrerequisite(mark_unavailable(case, &cause)));
            }
        };
        case.set_unverified_reason(None);
        let Question { criterion, subject, .. } = question;
        let vote_lines = votes.format_lines(&case.run.redactor);
        let evidence = format!("{vote_lines}\ncriterion: {criterion}\nsubject: {subject}");
        case.recorder.record_evidence(format!("judge: {actual}"), evidence);
        if is_pass {
            return Ok(case.recorder.record_check(check_name, Ok(())));
        }
        let failure = Failure { expected: Some(Verdict::Pass.to_string()), actual: Some(actual), ..Failure::default() };
        let failure = failure.with_message(format!("criterion: {criterion}\n{vote_lines}").trim_end());
        Ok(case.recorder.record_check(check_name, Err(failure.into())))
    }
}

impl Votes {
    fn compute_mean_confidence(&self) -> f64 {
        self.regular.iter().map(|vote| vote.confidence).sum::<f64>() / self.regular.len().max(1) as f64
    }

    fn format_lines(&self, redactor: &Redactor) -> String {
        let regular = self.regular.iter().zip(1..).map(|(vote, number)| format!("vote {number}: {vote}"));
        let control = self.control.iter().map(|vote| format!("control, which must be FAIL: {vote}"));
        regular.chain(control).map(|line| format_report_line(redactor, &line)).collect::<Vec<_>>().join("\n")
    }
}

/// Sets the case's unverified reason from `cause`, and returns that reason.
pub(crate) fn mark_unavailable(case: &CaseContext, cause: &str) -> String {
    let reason = format_report_line(&case.run.redactor, &format!("the judge is unavailable: {cause}"));
    case.set_unverified_reason(Some(reason.clone()));
    reason
}

/// Returns `text` as one bounded line. A reply can be a megabyte of HTML, or contain lines that look like further votes.
fn format_report_line(redactor: &Redactor, text: &str) -> String {
    let mut line = redactor.redact_text(text).replace(['\n', '\r'], " ");
    truncate_with_byte_count(&mut line, MAX_REPORTED_LINE_BYTES);
    line
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn assessment_survives_a_serialization_round_trip() {
        let vote = json!({ "verdict": "PASS", "confidence": 0.5, "reason": "a city" });
        let recorded = json!({ "decided": { "verdict": "PASS", "votes": { "regular": [vote], "control": null } } });
        let assessment: Assessment = serde_json::from_value(recorded.clone()).unwrap();
        assert_eq!(serde_json::to_value(&assessment).unwrap(), recorded);
    }
}
