//! The serializable results of container operations.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tapgate_capability::{MemoryReservation, OperationOutput, base64_bytes};
use tapgate_config::ImageRef;
use tapgate_events::{Failure, FailureCause};
use tapgate_redaction::Redactor;
use url::Url;

/// Refers to one of the case's containers. It has what authorization needs, since a replay has no live container.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ContainerHandle {
    /// Unique within an attempt.
    pub number: usize,
    /// Its host name in the case's network.
    pub name: String,
    #[serde(with = "image_as_string")]
    pub image: ImageRef,
}

/// The exit code and the output of a container or of a command in one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub container: ContainerHandle,
    pub exit_code: i32,
    #[serde(with = "base64_bytes")]
    pub stdout: Vec<u8>,
    #[serde(with = "base64_bytes")]
    pub stderr: Vec<u8>,
    /// The end of the merged output, if the exit code is not 0 and no signal from the scenario explains it.
    pub failure_output: Option<String>,
    #[serde(skip)]
    pub reservation: MemoryReservation,
}

/// The Unix socket that forwards to a container's port.
#[derive(Debug, Serialize, Deserialize)]
pub struct ForwardedPort {
    pub base_url: Url,
    pub socket_path: PathBuf,
}

impl Outcome {
    /// Returns the failure to record if the scenario never inspects this outcome.
    pub fn describe_failure(&self) -> Option<Failure> {
        let failure_output = self.failure_output.as_ref()?;
        let exit_code = self.exit_code;
        let name = format!(
            "a command in `{}` exited with {exit_code}, and the scenario did not check it",
            self.container.name
        );
        let remedy = format!("if that is expected, check it: check.equal(outcome.exitCode, {exit_code})");
        let message = format!("{remedy}\n{}", format_last_lines(failure_output.trim_end()));
        Some(Failure::new(FailureCause::Error, name).with_message(message))
    }
}

/// Formats the end of a process's output for an error message.
pub fn format_last_lines(last_lines: &str) -> String {
    if last_lines.is_empty() { "it printed nothing".into() } else { format!("its last lines:\n{last_lines}") }
}

/// Its fields come from the scenario and the registry, and never from a container.
impl OperationOutput for ContainerHandle {
    fn replace_secrets(&mut self, _: &Redactor) {}
}

/// Its fields come from the scenario and the host, and never from a container.
impl OperationOutput for ForwardedPort {
    fn replace_secrets(&mut self, _: &Redactor) {}
}

impl OperationOutput for Outcome {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        self.stdout.replace_secrets(redactor);
        self.stderr.replace_secrets(redactor);
        self.failure_output.replace_secrets(redactor);
    }

    fn get_retained_memory(&mut self) -> Option<(usize, &mut MemoryReservation)> {
        Some((self.stdout.len() + self.stderr.len(), &mut self.reservation))
    }
}

/// Serializes an `ImageRef` as its text, with `#[serde(with = "image_as_string")]`.
pub mod image_as_string {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use tapgate_config::ImageRef;

    pub fn serialize<S: Serializer>(image: &ImageRef, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(image)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ImageRef, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outcome_is_redacted_and_survives_serialization() {
        let mut redactor = Redactor::default();
        redactor.add_secret("key", "correct-horse-battery", "placeholder".into()).unwrap();
        let container = ContainerHandle { number: 1, name: "db".into(), image: "ghcr.io/org/db:16".parse().unwrap() };
        let mut outcome = Outcome {
            container: container.clone(),
            exit_code: 3,
            stdout: b"\xff correct-horse-battery".to_vec(),
            stderr: b"correct-horse-battery".to_vec(),
            failure_output: Some("correct-horse-battery\n".into()),
            reservation: MemoryReservation::default(),
        };
        outcome.replace_secrets(&redactor);

        let restored: Outcome = serde_json::from_value(serde_json::to_value(&outcome).unwrap()).unwrap();
        assert_eq!(restored.container, container);
        assert_eq!(restored.stdout, b"\xff placeholder");
        assert_eq!(restored.stderr, b"placeholder");
        assert!(restored.describe_failure().unwrap().message.unwrap().ends_with("its last lines:\nplaceholder"));
    }
}
