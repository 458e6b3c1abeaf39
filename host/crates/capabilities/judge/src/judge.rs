//! The quorum, the retries and the run's call budget.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use tapgate_http_client::Transport;

use crate::assessment::{Assessment, Votes, mark_unavailable};
use crate::model_client::ModelClient;
use crate::protocol::{RejectedParameters, Reply};
use crate::question::Question;
use crate::retry::{Backoff, Recovery};
use crate::vote::{Verdict, Vote};

const MAX_VOTE_COUNT: usize = 3;

/// The state that all assessments of a run share.
pub(crate) struct Judge {
    pub transport: Arc<Transport>,
    pub rejected_parameters: RejectedParameters,
    call_count: AtomicU32,
    /// Whether a part of the budget went to calls that failed.
    has_failed_calls: AtomicBool,
    /// The service's rejection of the key, after which no call is made.
    authentication_error: OnceLock<String>,
}

enum VoteError {
    BudgetSpent,
    Unavailable { cause: String },
}

impl Judge {
    pub fn new(transport: Arc<Transport>) -> Self {
        Self {
            transport,
            rejected_parameters: RejectedParameters::default(),
            call_count: AtomicU32::new(0),
            has_failed_calls: AtomicBool::new(false),
            authentication_error: OnceLock::new(),
        }
    }

    pub async fn assess_question(&self, client: &ModelClient<'_>, question: &Question) -> Assessment {
        if question.criterion.trim().is_empty() {
            return Assessment::EmptyCriterion;
        }
        let mut votes = Votes::default();
        match self.collect_votes(client, question, &mut votes).await {
            Ok(verdict) => Assessment::Decided { verdict, votes },
            Err(VoteError::BudgetSpent) => Assessment::BudgetSpent { max_calls: client.settings.max_calls, votes },
            Err(VoteError::Unavailable { cause }) => Assessment::Unavailable { cause },
        }
    }

    /// Two equal votes decide. If the question has a control, a PASS also requires the vote on that to be FAIL.
    async fn collect_votes(
        &self,
        client: &ModelClient<'_>,
        question: &Question,
        votes: &mut Votes,
    ) -> Result<Verdict, VoteError> {
        while votes.regular.len() < MAX_VOTE_COUNT {
            let vote = self.request_vote(client, question).await?;
            let verdict = vote.verdict;
            let has_quorum = votes.regular.iter().any(|earlier_vote| earlier_vote.verdict == verdict);
            votes.regular.push(vote);
            if !has_quorum {
                continue;
            }
            if verdict == Verdict::Pass
                && let Some(control) = question.create_control()
                && votes.control.insert(self.request_vote(client, &control).await?).verdict != Verdict::Fail
            {
                return Ok(Verdict::Uncertain);
            }
            return Ok(verdict);
        }
        Ok(Verdict::Uncertain)
    }

    /// Retries transient errors. Meanwhile the case's unverified reason describes the wait, in case its timeout expires.
    async fn request_vote(&self, client: &ModelClient<'_>, question: &Question) -> Result<Vote, VoteError> {
        let mut backoff = Backoff::default();
        let mut last_cause: Option<String> = None;
        mark_unavailable(client.case, "the case's `timeout` expired during a call");
        loop {
            self.reserve_call(client.settings.max_calls, last_cause.as_deref())?;
            let error = match client.request_reply(&question.format_message()).await {
                Ok(Reply::Complete(reply)) => return Ok(Vote::parse_reply(&reply, question)),
                Ok(Reply::Unusable { reason }) => return Ok(Vote::create_uncertain(reason)),
                Err(error) => error,
            };
            let cause = error.cause;
            if error.recovery != Recovery::RetryCorrected {
                self.has_failed_calls.store(true, Ordering::Relaxed);
            }
            match error.recovery {
                Recovery::RetryCorrected => {}
                Recovery::RetryLater { retry_after } => {
                    let delay = backoff.compute_next_delay(retry_after);
                    let delay = delay.map_err(|limit| VoteError::Unavailable { cause: format!("{limit}: {cause}") })?;
                    mark_unavailable(client.case, &format!("the case's `timeout` expired during the retries: {cause}"));
                    last_cause = Some(cause);
                    tokio::time::sleep(delay).await;
                }
                Recovery::AbortAssessment => return Err(VoteError::Unavailable { cause }),
                Recovery::AbortAllAssessments => {
                    return Err(VoteError::Unavailable {
                        cause: self.authentication_error.get_or_init(|| cause).clone(),
                    });
                }
            }
        }
    }

    /// Takes one call from the run's budget. If failed calls used a part of it, its exhaustion does not fail a check.
    fn reserve_call(&self, max_calls: u32, last_cause: Option<&str>) -> Result<(), VoteError> {
        if let Some(cause) = self.authentication_error.get() {
            return Err(VoteError::Unavailable { cause: cause.clone() });
        }
        let increment = |call_count: u32| (call_count < max_calls).then(|| call_count + 1);
        match self.call_count.try_update(Ordering::Relaxed, Ordering::Relaxed, increment) {
            Ok(_) => Ok(()),
            Err(_) if self.has_failed_calls.load(Ordering::Relaxed) => {
                let last_cause = last_cause.unwrap_or("earlier calls failed");
                let cause = format!("the run's budget of {max_calls} calls (`max_calls`) is spent: {last_cause}");
                Err(VoteError::Unavailable { cause })
            }
            Err(_) => Err(VoteError::BudgetSpent),
        }
    }
}
