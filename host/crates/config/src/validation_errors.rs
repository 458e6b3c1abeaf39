//! Collects the errors of a registry, and locates each one in its file.

use std::fmt::{Display, Write};

use indexmap::IndexMap;
use tapgate_diagnostics::{CommandError, Diagnostic, SourceLocation, suggest_name};
use toml::de::{DeTable, DeValue};
use url::Url;

use crate::document::Document;
use crate::error_codes::{CONFLICTING_KEYS, INVALID_URL, INVALID_VALUE, MISSING_KEY, UNKNOWN_NAME};
use crate::key_path::KeyPath;
use crate::tables::Argv;

const MAX_REPORTED_ERRORS: usize = 20;

/// All errors of a registry, so that one run reports them together.
#[derive(Debug, Default)]
pub struct ValidationErrors(Vec<(KeyPath, Diagnostic)>);

impl ValidationErrors {
    /// The report puts `key_path` before the message of `diagnostic`, and gives it the location of that key.
    pub fn add_error(&mut self, key_path: KeyPath, diagnostic: Diagnostic) {
        self.0.push((key_path, diagnostic));
    }

    pub fn add_if_error<T>(&mut self, key_path: KeyPath, result: Result<T, Diagnostic>) {
        if let Err(diagnostic) = result {
            self.add_error(key_path, diagnostic);
        }
    }

    pub fn add_invalid_value(&mut self, key_path: KeyPath, message: impl Display, help: impl Display) {
        self.add_error(key_path, Diagnostic::new(INVALID_VALUE, message).with_help(help));
    }

    pub fn add_missing_key(&mut self, key_path: KeyPath, message: impl Display, help: impl Display) {
        self.add_error(key_path, Diagnostic::new(MISSING_KEY, message).with_help(help));
    }

    /// Requires that `table` has an entry `name`. `kind` says what its entries are, such as `surface`.
    pub fn validate_reference<T>(&mut self, key_path: KeyPath, kind: &str, name: &str, table: &IndexMap<String, T>) {
        if table.contains_key(name) {
            return;
        }
        let mut diagnostic = Diagnostic::new(UNKNOWN_NAME, format!("there is no {kind} `{name}`"));
        // A suggestion scans the whole table, which is too slow for the errors that are only counted.
        if self.0.len() < MAX_REPORTED_ERRORS {
            diagnostic = diagnostic.with_help(suggest_name(name, table.keys()));
        }
        self.add_error(key_path, diagnostic);
    }

    /// Calls `validate_reference` for each of `names`, the list at `list_path`.
    pub fn validate_references<'a, T>(
        &mut self,
        list_path: KeyPath,
        kind: &str,
        names: impl IntoIterator<Item = &'a String>,
        table: &IndexMap<String, T>,
    ) {
        for (index, name) in names.into_iter().enumerate() {
            self.validate_reference(list_path.join_index(index), kind, name, table);
        }
    }

    /// Requires that the table at `table_path` has exactly one of two keys. Each comes with whether it is set.
    pub fn validate_exactly_one(&mut self, table_path: &KeyPath, keys: [(&str, bool); 2]) {
        let [(first, has_first), (second, has_second)] = keys;
        let diagnostic = match (has_first, has_second) {
            (true, true) => Diagnostic::new(CONFLICTING_KEYS, format!("both `{first}` and `{second}` are set")),
            (false, false) => Diagnostic::new(MISSING_KEY, format!("neither `{first}` nor `{second}` is set")),
            _ => return,
        };
        self.add_error(table_path.clone(), diagnostic.with_help(format!("give either `{first}` or `{second}`")));
    }

    /// Validates the `proxy` key of the table at `table_path`.
    pub fn validate_proxy(&mut self, table_path: &KeyPath, proxy: Option<&str>) {
        let is_http_url = |proxy: &str| Url::parse(proxy).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
        if !proxy.is_none_or(is_http_url) {
            // The message omits the value, which may contain a password.
            let diagnostic = Diagnostic::new(INVALID_URL, "this is not an HTTP URL");
            self.add_error(
                table_path.join_key("proxy"),
                diagnostic.with_help("write it like \"http://127.0.0.1:3128\""),
            );
        }
    }

    pub(crate) fn validate_command(&mut self, key_path: KeyPath, command: &Option<Argv>) {
        if command.as_ref().is_some_and(|argv| argv.first().is_none_or(String::is_empty)) {
            self.add_invalid_value(key_path, "the command is empty", "write it like [\"program\", \"argument\"]");
        }
    }

    pub(crate) fn validate_reason(&mut self, key_path: KeyPath, reason: &str) {
        let reason = reason.trim();
        if reason.is_empty() {
            self.add_invalid_value(key_path, "the reason is empty", "say why, for whoever reviews this");
        } else if ["true", "false", "yes", "no", "on", "off", "0", "1"].contains(&&*reason.to_lowercase()) {
            let message = format!("expected a reason, not the Boolean {reason:?}: any text enables this key");
            self.add_invalid_value(key_path, message, "say why, or leave the key out");
        }
    }

    /// Removes the errors for whose formatted key path `should_discard` returns true.
    pub(crate) fn discard_errors(&mut self, should_discard: impl Fn(&str) -> bool) {
        self.0.retain(|(key_path, _)| !should_discard(&key_path.to_string()));
    }

    /// Locates each error in the last of `documents` that has the longest prefix of its key path.
    pub fn into_result(self, documents: &[Document]) -> Result<(), CommandError> {
        if self.0.is_empty() {
            return Ok(());
        }
        let tables: Vec<_> = documents
            .iter()
            .filter_map(|document| Some((document, DeValue::Table(DeTable::parse(&document.text).ok()?.into_inner()))))
            .collect();
        let locate_error = |(key_path, diagnostic): (KeyPath, Diagnostic)| {
            let candidates = tables.iter().map(|(document, table)| (document, key_path.find_longest_prefix(table)));
            let diagnostic = diagnostic.with_context(&key_path);
            CommandError::usage(match candidates.max_by_key(|(_, (depth, _))| *depth) {
                Some((document, (_, span))) => {
                    diagnostic.with_location(SourceLocation::from_span(document.path.display(), &document.text, span))
                }
                None => diagnostic,
            })
        };
        let omitted_count = self.0.len().saturating_sub(MAX_REPORTED_ERRORS);
        let reported_errors = self.0.into_iter().take(MAX_REPORTED_ERRORS).map(locate_error);
        let mut error = reported_errors.reduce(|first, next| first.with_error(&next)).expect("there is an error");
        if omitted_count > 0 {
            let _ = write!(error.message, "\nand {omitted_count} more");
        }
        Err(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn error_is_located_in_the_last_document_with_the_longest_prefix() {
        let documents = [("registry.toml", "[a]\nb = 1\nc = 1"), ("overlay.toml", "\na.c = 2")]
            .map(|(path, text)| Document { path: path.into(), text: text.into() });
        let mut errors = ValidationErrors::default();
        errors.add_invalid_value(KeyPath::from("a").join_key("b"), "first", "help");
        errors.add_missing_key(KeyPath::from("a").join_key("c"), "second", "help");
        let message = errors.into_result(&documents).unwrap_err().format_with_label();
        assert!(message.starts_with("error[registry-invalid-value]: registry.toml:2:1: a.b: first\n"), "{message}");
        assert!(message.contains("\nerror[registry-missing-key]: overlay.toml:2:3: a.c: second\n"), "{message}");
    }

    #[test]
    fn errors_over_the_limit_are_counted() {
        let mut errors = ValidationErrors::default();
        let names = vec![String::from("missing"); MAX_REPORTED_ERRORS + 3];
        errors.validate_references("surfaces".into(), "surface", &names, &IndexMap::<String, ()>::new());
        let message = errors.into_result(&[]).unwrap_err().message;
        assert_eq!(message.matches("there is no surface").count(), MAX_REPORTED_ERRORS);
        assert!(message.ends_with("\nand 3 more"), "{message}");
    }
}
