use std::fs;
use std::path::Path;

use toml::Table;

use crate::support::{get_repository_root, list_host_crates};

/// Directories under `host/crates`. A crate may depend only on the layers before its own.
const LAYERS: &[&[&str]] = &[
    &["diagnostics", "redaction"],
    &["config", "events"],
    &["policy", "assertions", "process", "reporters"],
    &["capability", "audit"],
    &["net", "logs"],
    &["http-client", "docker-client"],
    &["sandbox", "application"],
    &["capabilities", "languages"],
    &["runner"],
];

fn find_layer(crate_directory: &Path) -> usize {
    let Ok(relative_path) = crate_directory.strip_prefix(get_repository_root().join("host/crates")) else {
        return LAYERS.len();
    };
    let layer = LAYERS.iter().position(|names| names.iter().any(|name| relative_path.starts_with(name)));
    layer.unwrap_or_else(|| panic!("{} is in no layer", relative_path.display()))
}

fn read_manifest(directory: &Path) -> Table {
    fs::read_to_string(directory.join("Cargo.toml")).unwrap().parse().unwrap()
}

fn list_dependencies(crate_directory: &Path) -> Vec<String> {
    let manifest = read_manifest(crate_directory);
    let tables = ["dependencies", "dev-dependencies", "build-dependencies"].map(|key| manifest.get(key));
    tables.into_iter().flatten().flat_map(|table| table.as_table().unwrap().keys().cloned()).collect()
}

#[test]
fn crates_depend_only_on_earlier_layers() {
    let crates = list_host_crates();
    let names: Vec<_> = crates.iter().map(|directory| read_manifest(directory)["package"]["name"].clone()).collect();
    let mut edge_count = 0;
    for directory in &crates {
        for dependency in list_dependencies(directory) {
            let Some(index) = names.iter().position(|name| name.as_str() == Some(&dependency)) else { continue };
            assert!(
                find_layer(&crates[index]) < find_layer(directory),
                "{} depends on {dependency}",
                directory.display()
            );
            edge_count += 1;
        }
    }
    assert!(edge_count > crates.len(), "found only {edge_count} dependencies");
}

#[test]
fn crates_before_the_sandbox_do_not_depend_on_wasmtime() {
    let sandbox_layer = find_layer(&get_repository_root().join("host/crates/sandbox"));
    for directory in list_host_crates().iter().filter(|directory| find_layer(directory) < sandbox_layer) {
        let dependencies = list_dependencies(directory);
        assert!(!dependencies.iter().any(|name| name.starts_with("wasmtime")), "{}", directory.display());
    }
}
