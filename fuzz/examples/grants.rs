//! No URL that a rule allows leaves the rule's origin or path, even for a lax server.
#![no_main]

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use tapgate_config::{Document, Environment, ImagePattern, Suite};
use tapgate_policy::{Grants, HttpAccess};

static GRANTS: LazyLock<Grants> = LazyLock::new(|| {
    let text = "[lanes.l]\nhttp = [{ url = 'http://app:81/v1', paths = ['/open/**'] }]".into();
    let documents = vec![Document { path: "registry.toml".into(), text }];
    Grants::new(
        Suite::from_documents("/".into(), documents, Environment::Unbound, tapgate_policy::validate_grants)
            .unwrap()
            .into(),
        "l",
        <_>::default(),
    )
});

/// What a server makes of a path if it decodes twice, splits on `\` and drops `;` parameters.
fn normalize_leniently(path: &str) -> Vec<String> {
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    decode(&decode(path)).split(['/', '\\']).fold(Vec::new(), |mut segments, segment| {
        match segment.split(';').next().unwrap().trim() {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name.into()),
        }
        segments
    })
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = text.parse::<ImagePattern>();
    let Ok(url) = url::Url::parse(text) else { return };
    if GRANTS.decide(HttpAccess { method: "GET", url: &url }).is_ok() {
        assert!(url.as_str().starts_with("http://app:81/"), "{url}");
        assert!(normalize_leniently(url.path()).starts_with(&["v1".into(), "open".into()]), "{url}");
    }
});
