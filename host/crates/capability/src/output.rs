//! The result of an operation.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapgate_diagnostics::HostCallError;
use tapgate_redaction::Redactor;

use crate::memory::MemoryReservation;

/// Data from outside the sandbox, on its way to a scenario.
pub trait OperationOutput: Serialize + DeserializeOwned + Send {
    /// Replaces each secret in every field with its placeholder.
    fn replace_secrets(&mut self, redactor: &Redactor);

    /// For a value that stays in the host behind a handle, returns its size and the reservation that
    /// must cover it. A value that is copied to the guest counts against the guest's memory instead.
    fn get_retained_memory(&mut self) -> Option<(usize, &mut MemoryReservation)> {
        None
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum OperationError {
    /// The scenario receives the error, and can catch it.
    #[error(transparent)]
    Call(#[from] HostCallError),
    /// The machine lacks something, such as a browser. The case ends as skipped or unverified.
    #[error("{0}")]
    MissingPrerequisite(String),
}

impl OperationOutput for OperationError {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        let (Self::Call(HostCallError { message, .. }) | Self::MissingPrerequisite(message)) = self;
        message.replace_secrets(redactor);
    }
}

impl OperationOutput for String {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        if let Cow::Owned(replaced) = redactor.replace_secrets_in_text(self) {
            *self = replaced;
        }
    }
}

impl OperationOutput for Vec<u8> {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        if let Cow::Owned(replaced) = redactor.replace_secrets(self) {
            *self = replaced;
        }
    }
}

impl OperationOutput for Vec<String> {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|text| text.replace_secrets(redactor));
    }
}

impl OperationOutput for Value {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        match self {
            Self::String(text) => text.replace_secrets(redactor),
            Self::Array(items) => items.iter_mut().for_each(|item| item.replace_secrets(redactor)),
            Self::Object(members) => members.values_mut().for_each(|member| member.replace_secrets(redactor)),
            Self::Null | Self::Bool(_) | Self::Number(_) => {}
        }
    }
}

impl<T: OperationOutput> OperationOutput for Option<T> {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|value| value.replace_secrets(redactor));
    }

    fn get_retained_memory(&mut self) -> Option<(usize, &mut MemoryReservation)> {
        self.as_mut()?.get_retained_memory()
    }
}

macro_rules! impl_output_without_text {
    ($($type:ty),*) => {$(
        impl OperationOutput for $type {
            fn replace_secrets(&mut self, _: &Redactor) {}
        }
    )*};
}

impl_output_without_text!((), bool, u16, u32, u64, usize);

/// Serializes a byte buffer as base64, with `#[serde(with = "base64_bytes")]`.
pub mod base64_bytes {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &impl AsRef<[u8]>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: From<Vec<u8>>>(deserializer: D) -> Result<T, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(T::from).map_err(D::Error::custom)
    }
}
