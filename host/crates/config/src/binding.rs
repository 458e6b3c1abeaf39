//! Expands `${NAME}` and `${NAME:-default}`.

use std::collections::HashMap;

use serde_json::Value as Json;
use tapgate_diagnostics::Diagnostic;
use toml::{Table, Value};

use crate::error_codes::{INVALID_BINDING, UNSET_VARIABLE};
use crate::key_path::KeyPath;
use crate::validation_errors::ValidationErrors;

/// The keys outside lanes and rows whose string is deserialized into another type.
const TYPED_KEYS: &[&str] =
    &["settle", "timeout", "start_timeout", "health_timeout", "adapter_timeout", "listen", "mode", "backend"];

/// The keys of lanes and rows in which `${` is kept, because it is meant for a shell or for the scenario.
const VERBATIM_KEYS: &[&str] = &["command", "build", "params", "description"];

/// The source of the value of `${NAME}`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Environment {
    Process,
    /// Uses the default if there is one, and otherwise keeps `${NAME}`. The result can be reviewed but not run.
    Unbound,
}

/// One use of an environment variable in a registry.
#[derive(Debug, Clone, PartialEq)]
pub struct Binding {
    /// The key path of the value, such as `surfaces.api.url`.
    pub key: String,
    pub variable: String,
    /// The whole value before expansion.
    pub template: String,
}

/// Expands every binding of `registry` in place, and returns the bindings.
pub fn expand_bindings(registry: &mut Table, environment: Environment, errors: &mut ValidationErrors) -> Vec<Binding> {
    let mut expander = Expander { environment, bindings: Vec::new(), errors };
    for (key, value) in registry {
        // Lanes and rows are literal, so that a reviewer reads exactly what runs.
        let is_literal = key == "lanes" || key == "scenarios";
        expander.expand_value(value, &key.as_str().into(), is_literal);
    }
    expander.bindings
}

struct Expander<'a> {
    environment: Environment,
    bindings: Vec<Binding>,
    errors: &'a mut ValidationErrors,
}

impl Expander<'_> {
    fn expand_value(&mut self, value: &mut Value, key_path: &KeyPath, is_literal: bool) {
        match value {
            Value::String(text) if is_literal && text.contains("${") => self.errors.add_error(
                key_path.clone(),
                Diagnostic::new(INVALID_BINDING, "lanes and rows do not bind from the environment")
                    .with_help("write the value itself, or bind it in a surface or a variant"),
            ),
            Value::String(text) if text.contains("${") => match self.expand_template(text, key_path) {
                Ok(expanded) => *text = expanded,
                Err(diagnostic) => self.errors.add_error(key_path.clone(), diagnostic),
            },
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.expand_value(item, &key_path.join_index(index), is_literal);
                }
            }
            Value::Table(table) => {
                for (key, item) in table.iter_mut() {
                    if !(is_literal && VERBATIM_KEYS.contains(&key.as_str())) {
                        self.expand_value(item, &key_path.join_key(key), is_literal);
                    }
                }
                if self.environment == Environment::Unbound && !is_literal {
                    // A typed value that is still unbound cannot be deserialized, so its key gets the default.
                    let is_unbound = |item: &Value| item.as_str().is_some_and(|text| text.contains("${"));
                    table.retain(|key, item| !(TYPED_KEYS.contains(&key) && is_unbound(item)));
                }
            }
            _ => {}
        }
    }

    fn expand_template(&mut self, template: &str, key_path: &KeyPath) -> Result<String, Diagnostic> {
        let create_syntax_error = || {
            Diagnostic::new(INVALID_BINDING, "malformed binding")
                .with_help("write ${NAME} or ${NAME:-default}, or $${ for a literal ${")
        };
        let mut expanded = String::new();
        let mut remainder = template;
        while let Some((prefix, suffix)) = remainder.split_once("${") {
            expanded += prefix;
            remainder = suffix;
            if prefix.ends_with('$') {
                expanded.push('{');
                continue;
            }
            let (expression, suffix) = suffix.split_once('}').ok_or_else(create_syntax_error)?;
            let (name, default) =
                expression.split_once(":-").map_or((expression, None), |(name, default)| (name, Some(default)));
            let is_identifier =
                !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if !is_identifier || expression.contains("${") {
                return Err(create_syntax_error());
            }
            let value = match self.environment {
                Environment::Process => std::env::var(name).ok().filter(|value| !value.is_empty()),
                Environment::Unbound => default.is_none().then(|| format!("${{{name}}}")),
            };
            expanded += value.as_deref().or(default).ok_or_else(|| {
                Diagnostic::new(UNSET_VARIABLE, format!("{name} is not set"))
                    .with_help(format!("set it, or give a default: ${{{name}:-…}}"))
            })?;
            self.bindings.push(Binding { key: key_path.to_string(), variable: name.into(), template: template.into() });
            remainder = suffix;
        }
        Ok(expanded + remainder)
    }
}

/// Replaces each string under `value` whose key path is in `templates` with its template.
pub fn restore_templates(value: &mut Json, key_path: &KeyPath, templates: &HashMap<&str, &str>) {
    match value {
        _ if templates.is_empty() => {}
        Json::Object(table) => {
            for (key, item) in table {
                restore_templates(item, &key_path.join_key(key), templates);
            }
        }
        Json::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                restore_templates(item, &key_path.join_index(index), templates);
            }
        }
        Json::String(text) => {
            if let Some(template) = templates.get(&*key_path.to_string()) {
                *text = (*template).into();
            }
        }
        _ => {}
    }
}
