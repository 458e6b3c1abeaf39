//! Redacts whole buffers.

use std::borrow::Cow;

use parking_lot::RwLock;

use crate::fields::{find_fields, may_contain_fields};
use crate::limits::{MAX_ENCODED_SECRET_BYTES, MIN_SECRET_BYTES};
use crate::markers::{MASKED, MASKED_JSON_STRING};
use crate::masks::MaskSet;
use crate::replacement::{LineBreaks, Replacement, find_boundary, write_replaced_range};
use crate::secrets::SecretSet;
use crate::truncation::truncate_with_byte_count;

/// Selects which values are replaced, and by what.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedactionMode {
    /// For a scenario: each secret becomes its placeholder. A check that a response lacks the
    /// placeholder therefore fails when the application has echoed the value.
    Placeholders,
    /// For a report: secrets, placeholders, masked values and undeclared credentials become labels.
    /// The line count stays the same, because a value that spans lines leaves a label on each.
    Labels,
    /// For a binary file in a report: like `Labels`, but without undeclared credentials, because a
    /// chance match of a field name would corrupt the file.
    BinaryLabels,
}

impl RedactionMode {
    pub(crate) fn get_line_breaks(self) -> LineBreaks {
        if self == Self::Labels { LineBreaks::Keep } else { LineBreaks::Remove }
    }
}

/// A secret as short as a word would be replaced in responses too. A check that a role is not `admin`
/// would then pass on a role that is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "it has under {MIN_SECRET_BYTES} bytes, so it cannot be distinguished from ordinary text\n\
     use a longer value, or put one that is not confidential in a row's `params`"
)]
pub struct SecretTooShortError;

/// Replaces secrets, masked values, and credentials that their context identifies. A run has one redactor.
#[derive(Debug, Default)]
pub struct Redactor {
    secrets: SecretSet,
    masks: RwLock<MaskSet>,
}

impl Redactor {
    pub fn add_secret(&mut self, name: &str, value: &str, placeholder: String) -> Result<(), SecretTooShortError> {
        if value.len() < MIN_SECRET_BYTES {
            return Err(SecretTooShortError);
        }
        self.secrets.insert_secret(name, value, placeholder);
        Ok(())
    }

    pub fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    /// Hides `value` in reports, but not from scenarios. Returns whether `value` is new.
    pub fn add_mask(&self, value: &str) -> bool {
        let value = value.trim();
        if value.is_empty() || self.masks.read().contains_value(value) {
            return false;
        }
        self.masks.write().insert_value(value)
    }

    /// Returns a borrowed result if nothing was replaced.
    pub fn redact_bytes<'a>(&self, bytes: &'a [u8], mode: RedactionMode) -> Cow<'a, [u8]> {
        apply_replacements(bytes, self.find_replacements(bytes, mode), mode.get_line_breaks())
    }

    /// Redacts with [`RedactionMode::Placeholders`].
    pub fn replace_secrets<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        self.redact_bytes(bytes, RedactionMode::Placeholders)
    }

    pub fn replace_secrets_in_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        convert_to_text(text, self.replace_secrets(text.as_bytes()))
    }

    /// Redacts a log or a source file with [`RedactionMode::Labels`].
    pub fn redact<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        self.redact_bytes(bytes, RedactionMode::Labels)
    }

    /// Replaces all credentials in a message, each with one label.
    pub fn redact_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let bytes = text.as_bytes();
        convert_to_text(text, apply_replacements(bytes, self.find_credentials(bytes), LineBreaks::Remove))
    }

    /// Redacts a file for a report. A file with a NUL byte is treated as binary.
    pub fn redact_file<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let is_binary = memchr::memchr(0, bytes).is_some();
        self.redact_bytes(bytes, if is_binary { RedactionMode::BinaryLabels } else { RedactionMode::Labels })
    }

    /// Replaces secrets and masked values only, for text whose meaning must change as little as possible.
    pub fn redact_known_values<'a>(&self, text: &'a str) -> Cow<'a, str> {
        convert_to_text(text, self.redact_bytes(text.as_bytes(), RedactionMode::BinaryLabels))
    }

    /// Truncates `text` to at most `max_bytes`, but not inside a credential, whose first part would match nothing.
    pub fn truncate_text(&self, text: &mut String, max_bytes: usize) {
        if text.len() > max_bytes {
            let offset = self.find_truncation_offset(text.as_bytes(), max_bytes);
            truncate_with_byte_count(text, offset);
        }
    }

    /// Returns the last offset up to `max_offset` that splits no credential, nor separates one from its name.
    pub fn find_truncation_offset(&self, bytes: &[u8], max_offset: usize) -> usize {
        let searched_bytes = &bytes[..bytes.len().min(max_offset + MAX_ENCODED_SECRET_BYTES)];
        find_boundary(&mut self.find_credentials(searched_bytes), max_offset)
    }

    /// Returns false if [`Self::redact_text`] would change nothing in `bytes`. It is cheaper than that call.
    pub fn may_contain_credentials(&self, bytes: &[u8]) -> bool {
        may_contain_fields(bytes) || !self.find_known_values(bytes).is_empty()
    }

    pub(crate) fn find_replacements(&self, bytes: &[u8], mode: RedactionMode) -> Vec<Replacement<'_>> {
        match mode {
            RedactionMode::Placeholders => self.secrets.find_placeholder_replacements(bytes),
            RedactionMode::Labels => self.find_credentials(bytes),
            RedactionMode::BinaryLabels => self.find_known_values(bytes),
        }
    }

    /// Returns the start of the longest suffix of `bytes` that could be the first part of a secret.
    pub(crate) fn find_partial_secret(&self, bytes: &[u8]) -> Option<usize> {
        self.secrets.find_partial_match(bytes)
    }

    fn find_credentials(&self, bytes: &[u8]) -> Vec<Replacement<'_>> {
        let mut replacements = self.find_known_values(bytes);
        replacements.extend(find_fields(bytes).into_iter().map(|field| Replacement {
            range: field.value,
            marker: if field.is_json_number { MASKED_JSON_STRING } else { MASKED },
            context: field.context,
        }));
        replacements
    }

    /// Among replacements with the same start the first one applies, so secrets come before masks.
    fn find_known_values(&self, bytes: &[u8]) -> Vec<Replacement<'_>> {
        let mut replacements = self.secrets.find_label_replacements(bytes);
        replacements.extend(self.masks.read().find_ranges(bytes).map(|range| Replacement::new(range, MASKED)));
        replacements
    }
}

fn apply_replacements<'a>(
    bytes: &'a [u8],
    mut replacements: Vec<Replacement<'_>>,
    line_breaks: LineBreaks,
) -> Cow<'a, [u8]> {
    if replacements.is_empty() {
        return bytes.into();
    }
    let mut output = Vec::with_capacity(bytes.len());
    write_replaced_range(bytes, 0..bytes.len(), &mut replacements, line_breaks, &mut output);
    output.into()
}

fn convert_to_text<'a>(original: &'a str, redacted: Cow<'_, [u8]>) -> Cow<'a, str> {
    match redacted {
        Cow::Borrowed(_) => original.into(),
        Cow::Owned(bytes) => String::from_utf8_lossy_owned(bytes).into(),
    }
}
