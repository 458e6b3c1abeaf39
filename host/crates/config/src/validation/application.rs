//! Validates `[app]` and `[surfaces.*]`.

use tapgate_diagnostics::Diagnostic;

use crate::error_codes::CONFLICTING_KEYS;
use crate::http_syntax::parse_base_url;
use crate::key_path::KeyPath;
use crate::tables::{App, Surface};
use crate::validation_errors::ValidationErrors;

pub fn validate_app(app: &App, table_path: &KeyPath, errors: &mut ValidationErrors) {
    for (key, command) in [("adapter", &app.adapter), ("start", &app.start), ("stop", &app.stop)] {
        errors.validate_command(table_path.join_key(key), command);
    }
    if app.stop.is_some() && app.start.is_none() {
        errors.add_missing_key(table_path.join_key("stop"), "`stop` requires `start`", "add `start`, or remove `stop`");
    }
}

pub fn validate_surface(surface: &Surface, app: &App, table_path: &KeyPath, errors: &mut ValidationErrors) {
    errors.validate_exactly_one(
        table_path,
        [("url", surface.url.is_some()), ("url_command", surface.url_command.is_some())],
    );
    match (&surface.url, &surface.url_command) {
        (Some(url), None) => errors.add_if_error(table_path.join_key("url"), parse_base_url(url)),
        (None, Some(_)) if app.stack.is_none() => errors.add_missing_key(
            table_path.join_key("url_command"),
            "`url_command` requires `app.stack`, because the lock is taken before this URL is known",
            "name the stack: `stack = \"…\"` under [app]",
        ),
        _ => {}
    }
    errors.validate_command(table_path.join_key("url_command"), &surface.url_command);
    errors.validate_command(table_path.join_key("health_command"), &surface.health_command);
    if surface.health.is_some() && surface.health_command.is_some() {
        let diagnostic = Diagnostic::new(CONFLICTING_KEYS, "both `health` and `health_command` are set");
        errors
            .add_error(table_path.join_key("health"), diagnostic.with_help("give either `health` or `health_command`"));
    }
    errors.validate_proxy(table_path, surface.proxy.as_deref());
    if surface.client_key.is_some() && surface.client_cert.is_none() {
        let key_path = table_path.join_key("client_key");
        errors.add_missing_key(key_path, "`client_key` requires `client_cert`", "add `client_cert`");
    }
}
