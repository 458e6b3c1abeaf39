//! The audit entries of `roots`, `[app]`, `[judge]`, `[browser]`, `[inbox]` and `[unregistered]`.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use tapgate_config::{App, Browser, Inbox, Judge, mask_url_credentials, normalize_path};

use super::builder::SectionBuilder;
use crate::entry::{EntryKind, Extent, Polarity};

pub fn add_root_entries(builder: &mut SectionBuilder<'_>, roots: &[PathBuf]) {
    let suite_directory = &builder.suite.directory;
    for (index, root) in roots.iter().enumerate() {
        // As in `Roots::from_suite`, symbolic links are followed only in an absolute root.
        let resolved = if root.is_absolute() {
            builder.files.resolve_path(root)
        } else {
            normalize_path(&suite_directory.join(root))
        };
        let components = resolved.iter().map(|component| component.to_string_lossy().into_owned()).collect();
        let contains_suite = suite_directory.starts_with(&resolved);
        builder
            .add_value(Polarity::Grant, &format!("roots[{index}]"), root.display())
            .set_extent(Extent::Prefix(components))
            .add_note("readable by test files")
            .add_alert_if(contains_suite, "scenarios can load any file of the suite")
            .add_alert_if(!contains_suite && !resolved.starts_with(suite_directory), "outside the suite's directory");
    }
}

pub fn add_app_entries(builder: &mut SectionBuilder<'_>, app: &App) {
    let App { adapter, start, stop, stack, cwd, start_timeout, health_timeout, adapter_timeout } = app;
    builder.add_app_command(Polarity::Grant, "adapter", adapter);
    // The output of `start` is a log source, so removing the command weakens the gate.
    builder.add_app_command(Polarity::Pinned, "start", start);
    builder.add_app_command(Polarity::Grant, "stop", stop);
    builder.add_optional(Polarity::Guard, "stack", stack.as_ref());
    builder.add_path(Polarity::Pinned, "cwd", cwd.as_deref().unwrap_or(Path::new(".")));
    let default = App::default();
    builder.add_limit(Polarity::Grant, "start_timeout", *start_timeout, default.start_timeout);
    builder.add_limit(Polarity::Grant, "health_timeout", *health_timeout, default.health_timeout);
    builder.add_limit(Polarity::Grant, "adapter_timeout", *adapter_timeout, default.adapter_timeout);
}

pub fn add_judge_entries(builder: &mut SectionBuilder<'_>, judge: &Judge) {
    let Judge { backend, model, endpoint, key, proxy, ca, max_tokens, temperature, max_calls, timeout } = judge;
    let endpoint =
        endpoint.as_deref().map_or_else(|| format!("the API of {backend}"), |url| url.trim_end_matches('/').into());
    builder.add_value(Polarity::Grant, "backend", backend);
    builder.add_value(Polarity::Grant, "endpoint", endpoint);
    builder.add_optional(Polarity::Grant, "key", key.as_ref());
    if let Some(entry) = builder.add_optional(Polarity::Pinned, "proxy", proxy.as_ref()) {
        entry.value = mask_url_credentials(&entry.value);
        entry.add_alert("the proxy sees the judge's plain requests, its key included");
    }
    if let Some(path) = ca {
        builder.add_path(Polarity::Pinned, "ca", path);
        builder.add_file_digest("ca", path);
    }
    builder.add_value(Polarity::Noted, "model", model);
    builder.add_optional(Polarity::Noted, "temperature", temperature.as_ref());
    let default = Judge::default();
    builder.add_limit(Polarity::Grant, "max_calls", *max_calls, default.max_calls);
    builder.add_limit(Polarity::Grant, "max_tokens", *max_tokens, default.max_tokens);
    builder.add_limit(Polarity::Grant, "timeout", *timeout, default.timeout);
}

pub fn add_browser_entries(builder: &mut SectionBuilder<'_>, browser: &Browser) {
    let Browser { executable } = browser;
    if let Some(path) = executable {
        builder.add_value(Polarity::Grant, "executable", path.display()).kind = EntryKind::Command;
        builder.add_file_digest("executable", path);
    }
}

pub fn add_inbox_entries(builder: &mut SectionBuilder<'_>, inbox: &Inbox) {
    let Inbox { listen, host } = inbox;
    if *listen != Inbox::default().listen {
        let is_exposed = !listen.ip().is_loopback();
        let polarity = if is_exposed { Polarity::Grant } else { Polarity::Noted };
        builder.add_value(polarity, "listen", listen).add_alert_if(is_exposed, "other machines can reach the inbox");
    }
    builder.add_optional(Polarity::Grant, "host", host.as_ref());
}

pub fn add_unregistered_entries(builder: &mut SectionBuilder<'_>, reasons: &IndexMap<String, String>) {
    for (path, reason) in reasons {
        builder.add_value(Polarity::Noted, path, reason).add_note("has no row, and does not run");
    }
}
