//! The values of a run's secrets, and the placeholders that scenarios hold instead.

use std::fmt::Display;
use std::fs::File;
use std::ops::Range;
use std::sync::LazyLock;

use indexmap::IndexMap;
use memchr::memmem::Finder;
use percent_encoding::percent_decode_str;
use regex::Regex;
use tapgate_config::{Roots, Secret, Suite, limits, text};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_redaction::{MIN_SECRET_BYTES, Redactor, extract_credentials, list_base64_encodings};

use crate::error_codes;

const INDEX_DIGIT_COUNT: usize = 4;

#[derive(Clone)]
pub struct Secrets {
    values: IndexMap<String, Result<String, MissingSecretError>>,
    /// The start of every placeholder. It is alphanumeric, so no encoding changes it.
    prefix: String,
    prefix_finder: Finder<'static>,
    base64_prefix_finders: Vec<Finder<'static>>,
}

/// It affects only the cases that use the secret.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the secret `{name}` is missing: {cause}")]
pub struct MissingSecretError {
    name: String,
    cause: String,
}

impl Secrets {
    /// Reads every declared secret and adds it to `redactor`, whether or not a lane grants it.
    pub fn load(suite: &Suite, redactor: &mut Redactor) -> Result<Self, CommandError> {
        reject_secret_files_in_roots(suite)?;
        mask_undeclared_credentials(suite, redactor);
        let prefix = format!("tapgatesecret{}", text::generate_random_hex::<8>());
        let mut values = IndexMap::new();
        for (name, secret) in &suite.registry.secrets {
            let value = read_secret(suite, name, secret)?;
            if let Ok(value) = &value {
                let placeholder = format_placeholder(&prefix, values.len());
                redactor.add_secret(name, value, placeholder).map_err(|cause| create_unusable_error(name, cause))?;
            }
            values.insert(name.clone(), value);
        }
        let create_finder = |text: &String| Finder::new(text).into_owned();
        let base64_prefix_finders = list_base64_encodings(&prefix).iter().map(create_finder).collect();
        Ok(Self { values, prefix_finder: create_finder(&prefix), base64_prefix_finders, prefix })
    }

    pub fn verify_present(&self, name: &str) -> Result<(), MissingSecretError> {
        self.get_value(name).map(drop)
    }

    /// An operation reads a value through its permit.
    pub(crate) fn get_value(&self, name: &str) -> Result<&str, MissingSecretError> {
        let create_error = || MissingSecretError { name: name.into(), cause: "it is not declared".into() };
        self.values.get(name).ok_or_else(create_error)?.as_deref().map_err(Clone::clone)
    }

    pub fn get_placeholder(&self, name: &str) -> Option<String> {
        Some(format_placeholder(&self.prefix, self.values.get_index_of(name)?))
    }

    /// Returns the name of the first secret whose placeholder is in `bytes`.
    pub fn find_placeholder(&self, bytes: &[u8]) -> Option<&str> {
        self.iterate_placeholders(bytes).next().map(|(_, name)| name)
    }

    pub fn has_base64_placeholder(&self, bytes: &[u8]) -> bool {
        !self.values.is_empty() && self.base64_prefix_finders.iter().any(|finder| finder.find(bytes).is_some())
    }

    /// Returns the name of the first secret whose placeholder follows an incomplete escape, such as `%4` or
    /// `\u004`. A server would decode the start of the value into text that the redactor does not recognize.
    pub fn find_placeholder_after_partial_escape(&self, text: &str) -> Option<&str> {
        static PARTIAL_ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?i)(%(25)*[0-9a-f]?|&#x?[0-9a-f]*|(^|[^\\])(\\\\)*\\(u[0-9a-f]{0,3}|x[0-9a-f]?)?)$";
            Regex::new(pattern).expect("the pattern is valid")
        });
        self.iterate_placeholders(text.as_bytes())
            .find(|(range, _)| PARTIAL_ESCAPE.is_match(&text[..range.start]))
            .map(|(_, name)| name)
    }

    /// Yields the range of each placeholder in `bytes`, with its secret's name.
    pub(crate) fn iterate_placeholders<'a>(&'a self, bytes: &[u8]) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        self.prefix_finder.find_iter(bytes).filter_map(|start| {
            let digits_start = start + self.prefix.len();
            let digits = bytes[digits_start..].get(..INDEX_DIGIT_COUNT)?;
            let index = usize::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
            Some((start..digits_start + INDEX_DIGIT_COUNT, self.values.get_index(index)?.0.as_str()))
        })
    }
}

fn format_placeholder(prefix: &str, index: usize) -> String {
    format!("{prefix}{index:0INDEX_DIGIT_COUNT$x}")
}

fn create_unusable_error(name: &str, cause: impl Display) -> CommandError {
    let message = format!("cannot use the secret `{name}`: {cause}");
    CommandError::usage(Diagnostic::new(error_codes::SECRET_UNUSABLE, message))
}

/// Masks the credentials in bound variables and proxy URLs, which could otherwise appear in any report.
fn mask_undeclared_credentials(suite: &Suite, redactor: &Redactor) {
    let registry = &suite.registry;
    let surface_proxies = registry.surfaces.values().map(|surface| &surface.proxy);
    let rule_proxies = registry.lanes.values().flat_map(|lane| &lane.http).map(|rule| &rule.proxy);
    let judge_proxy = registry.judge.iter().map(|judge| &judge.proxy);
    let mut urls: Vec<String> = surface_proxies.chain(rule_proxies).chain(judge_proxy).flatten().cloned().collect();
    for binding in &suite.bindings {
        let Ok(value) = std::env::var(&binding.variable) else { continue };
        let variable = binding.variable.to_uppercase();
        let is_credential = ["PASS", "PW", "TOKEN", "SECRET", "KEY"].iter().any(|word| variable.contains(word))
            && !["PWD", "OLDPWD"].contains(&variable.as_str());
        if is_credential && value.len() >= MIN_SECRET_BYTES {
            redactor.add_mask(&value);
            for credential in extract_credentials(&value) {
                redactor.add_mask(&credential);
            }
        }
        urls.push(value);
    }
    for url in urls.iter().flat_map(|url| url::Url::parse(url)) {
        let password = url.password().unwrap_or_default();
        redactor.add_mask(password);
        redactor.add_mask(&percent_decode_str(password).decode_utf8_lossy());
    }
}

/// A script can import any file under `roots`.
fn reject_secret_files_in_roots(suite: &Suite) -> Result<(), CommandError> {
    let roots = Roots::from_suite(suite);
    let mut files = suite.registry.iterate_secret_files();
    let Some(file) = files.find(|file| roots.resolve(file).is_ok()) else { return Ok(()) };
    let message = format!("{} holds a secret and is under `roots`, where scenarios can read it", file.display());
    let diagnostic = Diagnostic::new(error_codes::SECRET_IN_ROOTS, message);
    Err(CommandError::usage(diagnostic.with_help("move the file, or narrow `roots`")))
}

/// The outer error is for a value that exists and cannot be redacted.
fn read_secret(suite: &Suite, name: &str, secret: &Secret) -> Result<Result<String, MissingSecretError>, CommandError> {
    let report_missing = |cause| Ok(Err(MissingSecretError { name: name.into(), cause }));
    let (origin, contents) = if let Some(variable) = &secret.env {
        let Some(value) = std::env::var_os(variable) else { return report_missing(format!("{variable} is not set")) };
        (variable.clone(), text::read_utf8(value.as_encoded_bytes(), limits::MAX_SECRET_BYTES))
    } else {
        let path = suite.resolve_path(secret.file.clone().unwrap_or_default());
        match File::open(&path) {
            Ok(file) => (suite.format_path(&path), text::read_utf8(file, limits::MAX_SECRET_BYTES)),
            Err(error) => return report_missing(format!("{}: {error}", path.display())),
        }
    };
    let contents = contents.map_err(|cause| create_unusable_error(name, format_args!("{origin}: {cause}")))?;
    match text::normalize_text(&contents).trim() {
        "" => report_missing(format!("{origin} is empty")),
        value => Ok(Ok(value.into())),
    }
}
