//! Property test: if the diff reports no widening, the evaluator allows no access that it denied before.

use std::cell::Cell;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tapgate_config::{ImageRef, SecretLocation, Suite};
use tapgate_policy::{
    AccessRequest, AddressScope, AppAccess, BrowserAccess, DockerAccess, Grants, HttpAccess, SecretAccess,
    collect_declared_urls,
};
use url::Url;

use super::fixtures::{compare_suites, parse_suite};

const BASES: &[&str] =
    &["http://h.test", "http://h.test/a", "http://h.test/a/b", "http://h.test/%2A", "https://h.test"];
const PATTERNS: &[&str] =
    &["/", "/*", "/**", "/a", "/a/", "/a*", "/*b", "/a/*", "/a/**", "/*/b", "/**/b", "/**/", "/*/**", "/b", "/a/b/**"];
const IMAGES: &[&str] = &["r", "r:1", "r:1*", "r:*", "r*", "o/*", "library/*", "*"];

/// Returns one strategy for each fragment of a registry. A registry is the concatenation of the fragments.
fn create_fragment_strategies() -> Vec<BoxedStrategy<String>> {
    let some_of = |key: &'static str, values: &'static [&'static str]| {
        subsequence(values, 0..=2.min(values.len())).prop_map(move |chosen| format!("{key} = {chosen:?}\n")).boxed()
    };
    let one_of = |key: &'static str, values: &'static [&'static str]| {
        select(values).prop_map(move |chosen| format!("{key} = {chosen:?}\n")).boxed()
    };
    let literal = |text: &'static str| Just(text.to_owned()).boxed();
    let generate_rule = || {
        let optional = |key: &'static str, values: &'static [&'static str]| {
            prop::option::weighted(0.7, subsequence(values, 1..=2))
                .prop_map(move |chosen| chosen.map_or(String::new(), |chosen| format!(", {key} = {chosen:?}")))
        };
        let destination = prop_oneof![one_of("surface", &["s", "t"]), one_of("url", BASES)];
        let parts = (destination, optional("methods", &["GET", "put"]), optional("paths", PATTERNS));
        let rule =
            parts.prop_map(|(destination, methods, paths)| format!("{{ {}{methods}{paths} }},\n", destination.trim()));
        prop::option::weighted(0.8, rule).prop_map(Option::unwrap_or_default).boxed()
    };
    let mut strategies = vec![
        literal("gate.off = \"no log\"\nsecrets.k.env = \"K\"\nmounts.m.source = \"m\"\n"),
        literal("scenarios.row.source = \"scenarios/row.ts\"\n"),
        one_of("scenarios.row.lane", &["x", "y"]),
        one_of("surfaces.s.url", BASES),
        one_of("surfaces.t.url", BASES),
        some_of("secrets.k.surfaces", &["s", "t"]),
        some_of("secrets.k.urls", BASES),
        some_of("secrets.k.in", &["header", "json", "sign"]),
        some_of("secrets.k.reveal_to", IMAGES),
        one_of("variants.v.image", &["r:1", "o/p"]),
        select(&["", "variants.v.secrets = { K = \"k\" }\n"][..]).prop_map(String::from).boxed(),
    ];
    for lane in ["[lanes.x]\nhttp = [\n", "[lanes.y]\nhttp = [\n"] {
        strategies.extend([
            literal(lane),
            generate_rule(),
            generate_rule(),
            generate_rule(),
            generate_rule(),
            literal("]\n"),
        ]);
        strategies.extend([some_of("browser", &["s", "t"]), some_of("secrets", &["k"]), some_of("app", &["a", "b"])]);
        strategies.extend([
            some_of("docker.images", IMAGES),
            some_of("docker.variants", &["v"]),
            some_of("docker.mounts", &["m"]),
        ]);
    }
    strategies
}

fn list_urls() -> Vec<Url> {
    let paths = "/ /a /a/ /b /ab /c /* /a/b /a/b/ /a/c /a/a /a/ab /c/b /c/ /*/b /a/b/c /a/b/a /a/b/b /a/c/b /a//b /a%2Fb /a/x;y";
    let list_origin_urls =
        |origin: &'static str| paths.split(' ').map(move |path| format!("{origin}{path}").parse().unwrap());
    ["http://h.test", "https://h.test", "http://h.test:81"].into_iter().flat_map(list_origin_urls).collect()
}

fn list_accesses<'a>(urls: &'a [Url], images: &'a [ImageRef]) -> Vec<Box<dyn AccessRequest + 'a>> {
    let mut accesses: Vec<Box<dyn AccessRequest>> = vec![
        Box::new(AppAccess("a")),
        Box::new(AppAccess("b")),
        Box::new(SecretAccess::Hold("k")),
        Box::new(SecretAccess::Sign("k")),
        Box::new(DockerAccess::Mount("m")),
    ];
    for url in urls {
        for method in ["GET", "PUT", "DELETE"] {
            accesses.push(Box::new(HttpAccess { method, url }));
        }
        for location in [SecretLocation::Header, SecretLocation::Json] {
            accesses.push(Box::new(SecretAccess::Send { name: "k", url, location }));
        }
        accesses.push(Box::new(BrowserAccess(url)));
    }
    for image in images {
        accesses.push(Box::new(DockerAccess::Image(image)));
        accesses.push(Box::new(DockerAccess::Reveal { secret: "k", image }));
    }
    accesses
}

/// Returns the grants of each lane, and those of the row.
fn create_grants(suite: &Suite) -> [Grants; 3] {
    let shared_suite = Arc::new(suite.clone());
    let urls = Arc::new(collect_declared_urls(suite));
    ["x", "y", &suite.registry.scenarios["row"].lane].map(|lane| Grants::new(shared_suite.clone(), lane, urls.clone()))
}

fn allows_private_addresses(grants: &Grants) -> bool {
    grants.http().iter().any(|grant| grant.permit.address_scope == AddressScope::Any)
}

#[test]
fn diff_without_widening_allows_no_denied_access() {
    let urls = list_urls();
    let images = ["r", "r:1", "r:12", "r:2", "rs", "o/p", "z", "g.test/r"].map(|image| image.parse().unwrap());
    let accesses = list_accesses(&urls, &images);
    let narrowed_count = Cell::new(0);
    let widened_count = Cell::new(0);

    // Two independent registries nearly always widen in both directions, so the second is an edit of the first.
    let edits = prop::collection::vec(0..create_fragment_strategies().len(), 1..4);
    let config = Config { cases: 1500, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(
        &(create_fragment_strategies(), create_fragment_strategies(), edits),
        |(original, replacements, edits)| {
            let mut edited = original.clone();
            edits.into_iter().for_each(|index| edited[index] = replacements[index].clone());
            let original = parse_suite(&[&original.concat()]);
            let edited = parse_suite(&[&edited.concat()]);
            for (old, new) in [(&original, &edited), (&edited, &original)] {
                if compare_suites(old, new).widened {
                    widened_count.set(widened_count.get() + 1);
                    continue;
                }
                narrowed_count.set(narrowed_count.get() + u32::from(old.registry != new.registry));
                for (before, after) in create_grants(old).iter().zip(create_grants(new)) {
                    for access in accesses.iter().map(Box::as_ref).filter(|access| after.decide(*access).is_ok()) {
                        prop_assert!(before.decide(access).is_ok(), "{access} is new on {}", after.format_key(""));
                    }
                    prop_assert!(allows_private_addresses(before) || !allows_private_addresses(&after));
                }
            }
            Ok(())
        },
    );
    result.unwrap();
    assert!(
        narrowed_count.get() > 500 && widened_count.get() > 500,
        "too few cases: {narrowed_count:?} narrowed, {widened_count:?} widened"
    );
}
