//! Finds the environment variables that tests read.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use tapgate_config::parse_base_url;
use tapgate_redaction::MIN_SECRET_BYTES;

/// A variable with one of these words in its name holds the URL of another service.
const OTHER_SERVICE_WORDS: [&str; 12] =
    ["DATABASE", "DB", "POSTGRES", "MYSQL", "MONGO", "MONGODB", "REDIS", "AMQP", "BROKER", "SMTP", "PROXY", "WEBHOOK"];
const CREDENTIAL_WORDS: [&str; 4] = ["TOKEN", "PASSWORD", "SECRET", "KEY"];
/// They describe the machine or the runner, and not the application.
const SYSTEM_VARIABLES: [&str; 7] = ["CI", "DEBUG", "HOME", "NODE_ENV", "PATH", "PYTEST_CURRENT_TEST", "TZ"];

static VARIABLE_READ: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?: (?:environ\[ | environ\.get\( | getenv\( | \benv\[) \s*["'] | \benv\. )
        (?<name>[A-Z_][A-Z0-9_]*)\b
        (?: ["'\])]* \s* (?:, | \?\? | \|\| | or) \s* ["'`] (?<default>[^"'`]*) )?"#;
    Regex::new(pattern).expect("the pattern is valid")
});
static DESTRUCTURING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([^{}]*)\}\s*=\s*process\.env\b").expect("the pattern is valid"));
static DESTRUCTURED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:^|,)\s*(?<name>[A-Za-z_][A-Za-z0-9_]*)(?:\s*:\s*\w+)?(?:\s*=\s*["'`](?<default>[^"'`]*))?"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The default of each variable that has a literal one.
#[derive(Default)]
pub struct Variables(BTreeMap<String, Option<String>>);

impl Variables {
    pub fn scan_source(&mut self, source: &str) {
        let patterns = DESTRUCTURING.captures_iter(source).map(|captures| captures.extract::<1>().1[0]);
        let destructured = patterns.flat_map(|pattern| DESTRUCTURED_NAME.captures_iter(pattern));
        for captures in VARIABLE_READ.captures_iter(source).chain(destructured) {
            if !SYSTEM_VARIABLES.contains(&&captures["name"]) {
                let default = self.0.entry(captures["name"].into()).or_default();
                *default = default.take().or(captures.name("default").map(|text| text.as_str().into()));
            }
        }
    }

    pub fn iterate_names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Returns the only variable that names a URL, or else the only one that names a base URL or an API's URL.
    pub fn find_base_url(&self) -> Option<&str> {
        let is_url =
            |name: &&str| has_any_word(name, &["URL", "ENDPOINT"]) && !has_any_word(name, &OTHER_SERVICE_WORDS);
        let candidates: Vec<&str> = self.iterate_names().filter(is_url).collect();
        [&["URL", "ENDPOINT"][..], &["BASE"], &["API"]].into_iter().find_map(|words| {
            let mut names = candidates.iter().copied().filter(|name| has_any_word(name, words));
            names.next().filter(|_| names.next().is_none())
        })
    }

    /// Returns a surface's `url` that is bound to the variable `name`. The tests' default is kept only if it is a
    /// loopback URL, so that no run reaches a deployed system by accident.
    pub fn format_url_binding(&self, name: &str) -> String {
        let is_loopback = |text: &&String| {
            parse_base_url(text).is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
        };
        match self.0[name].as_ref().filter(is_loopback) {
            Some(default) => format!("${{{name}:-{default}}}"),
            None => format!("${{{name}}}"),
        }
    }

    /// Yields the credentials that are set in this process. A row with an unset secret would not run.
    pub fn iterate_credentials(&self) -> impl Iterator<Item = &str> {
        let is_set = |name: &str| std::env::var(name).is_ok_and(|value| value.trim().len() >= MIN_SECRET_BYTES);
        let is_credential = |name: &str| CREDENTIAL_WORDS.iter().any(|word| name.rsplit('_').next() == Some(word));
        self.iterate_names().filter(move |name| is_credential(name) && is_set(name))
    }
}

fn has_any_word(name: &str, words: &[&str]) -> bool {
    name.split('_').any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
}
