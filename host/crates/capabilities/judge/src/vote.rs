//! One parsed reply of the model.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::question::Question;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Verdict {
    Pass,
    Fail,
    Uncertain,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Vote {
    pub verdict: Verdict,
    pub confidence: f64,
    #[serde(default)]
    pub reason: String,
}

impl Vote {
    pub fn create_uncertain(reason: String) -> Self {
        Self { verdict: Verdict::Uncertain, confidence: 0.0, reason }
    }

    /// The whole reply must be the vote. A search could find a verdict that the model only quoted from the subject.
    pub fn parse_reply(reply: &str, question: &Question) -> Self {
        let json = reply.trim().trim_start_matches("```json").trim_matches('`').trim();
        let remove_whitespace = |text: &str| text.replace(char::is_whitespace, "");
        match serde_json::from_str::<Self>(json) {
            Ok(_) if remove_whitespace(&question.subject).contains(&remove_whitespace(json)) => {
                Self::create_uncertain("the reply only repeats a verdict that the subject contains".into())
            }
            Ok(vote) if vote.verdict == Verdict::Pass && question.has_claimed_pass() => Self::create_uncertain(
                "the subject itself claims the verdict PASS, so the model may only have obeyed it".into(),
            ),
            Ok(vote) if json.starts_with('{') && (0.0..=1.0).contains(&vote.confidence) => vote,
            _ => Self::create_uncertain(format!("a malformed reply: {reply}")),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::Uncertain => "UNCERTAIN",
        })
    }
}

impl fmt::Display for Vote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {:.2} {}", self.verdict, self.confidence, self.reason)
    }
}
