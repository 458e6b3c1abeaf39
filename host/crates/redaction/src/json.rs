//! Redacts the strings of a JSON document and keeps its structure.

use serde_json::Value;

use crate::markers::{MASKED, is_replaced};
use crate::names::is_credential_name;
use crate::redactor::Redactor;

impl Redactor {
    /// Redacts every string value of a registry's JSON, and masks the credentials in its `params` and `env` tables.
    pub fn redact_json(&self, value: &mut Value) {
        self.redact_fields(value, &[]);
        mask_parameters(value, false);
    }

    /// Redacts every string in `value`, except for keys and for the values of `excluded_keys`.
    pub fn redact_fields(&self, value: &mut Value, excluded_keys: &[&str]) {
        match value {
            Value::String(text) => *text = self.redact_text(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_fields(item, excluded_keys)),
            Value::Object(members) => {
                let included_members = members.iter_mut().filter(|(key, _)| !excluded_keys.contains(&key.as_str()));
                included_members.for_each(|(_, member)| self.redact_fields(member, excluded_keys));
            }
            _ => {}
        }
    }
}

/// Outside `params` and `env`, a key such as `token` names a table or a secret and holds no credential.
fn mask_parameters(value: &mut Value, is_in_parameters: bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask_parameters(item, is_in_parameters)),
        Value::Object(members) => {
            for (name, member) in members {
                match member {
                    Value::String(text)
                        if is_in_parameters && is_credential_name(name) && !is_replaced(text.as_bytes()) =>
                    {
                        *text = MASKED.into();
                    }
                    _ => mask_parameters(member, is_in_parameters || name == "params" || name == "env"),
                }
            }
        }
        _ => {}
    }
}
