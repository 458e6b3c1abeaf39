//! Fixtures for this crate's unit tests.

use tapgate_config::{Document, Environment, Registry, Suite};

pub fn parse_registry(text: &str) -> Registry {
    let document = Document { path: "registry.toml".into(), text: text.into() };
    Suite::from_documents("/suite".into(), vec![document], Environment::Unbound, tapgate_policy::validate_grants)
        .unwrap()
        .registry
}
