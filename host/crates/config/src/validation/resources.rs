//! Validates the tables that a lane's grants refer to: `[judge]`, `[secrets.*]` and `[variants.*]`.

use tapgate_diagnostics::{Diagnostic, suggest_name};

use crate::error_codes::UNKNOWN_NAME;
use crate::http_syntax::parse_base_url;
use crate::image::{ImagePattern, ImageRef};
use crate::key_path::KeyPath;
use crate::tables::{Judge, Registry, Secret, Variant};
use crate::validation_errors::ValidationErrors;

pub fn validate_judge(judge: &Judge, registry: &Registry, table_path: &KeyPath, errors: &mut ValidationErrors) {
    if judge.model.is_empty() {
        errors.add_missing_key(table_path.clone(), "`model` is missing", "add `model = \"…\"`");
    }
    if let Some(endpoint) = &judge.endpoint {
        errors.add_if_error(table_path.join_key("endpoint"), parse_base_url(endpoint));
    }
    errors.validate_proxy(table_path, judge.proxy.as_deref());
    if let Some(key) = &judge.key {
        errors.validate_reference(table_path.join_key("key"), "secret", key, &registry.secrets);
    }
}

pub fn validate_secret(secret: &Secret, registry: &Registry, table_path: &KeyPath, errors: &mut ValidationErrors) {
    errors.validate_exactly_one(table_path, [("env", secret.env.is_some()), ("file", secret.file.is_some())]);
    errors.validate_references(table_path.join_key("surfaces"), "surface", &secret.surfaces, &registry.surfaces);
    for (index, url) in secret.urls.iter().enumerate() {
        errors.add_if_error(table_path.join_key("urls").join_index(index), parse_base_url(url));
    }
    for (index, image) in secret.reveal_to.iter().enumerate() {
        errors.add_if_error(table_path.join_key("reveal_to").join_index(index), image.parse::<ImagePattern>());
    }
}

pub fn validate_variant(variant: &Variant, registry: &Registry, table_path: &KeyPath, errors: &mut ValidationErrors) {
    errors.validate_command(table_path.join_key("command"), &variant.command);
    for (variable, secret) in &variant.secrets {
        let key_path = table_path.join_key("secrets").join_key(variable);
        errors.validate_reference(key_path, "secret", secret, &registry.secrets);
    }
    for (target, mount) in &variant.mounts {
        let key_path = table_path.join_key("mounts").join_key(target);
        errors.validate_reference(key_path.clone(), "mount", mount, &registry.mounts);
        if !target.starts_with('/') {
            errors.add_invalid_value(
                key_path,
                format!("the container path `{target}` is not absolute"),
                "start it with `/`",
            );
        }
    }
    // With `Environment::Unbound`, a binding that has no default is not expanded.
    if let Some(image) = variant.image.as_ref().filter(|image| !image.contains("${")) {
        errors.add_if_error(table_path.join_key("image"), image.parse::<ImageRef>());
    }
    let prerequisites: Vec<&String> = variant.secrets.values().chain(variant.mounts.values()).collect();
    for (index, name) in variant.requires_any.iter().enumerate().filter(|(_, name)| !prerequisites.contains(name)) {
        let diagnostic = Diagnostic::new(UNKNOWN_NAME, format!("`{name}` is not a secret or a mount of this variant"))
            .with_help(suggest_name(name, &prerequisites));
        errors.add_error(table_path.join_key("requires_any").join_index(index), diagnostic);
    }
}
