//! The server, the packages and the test files that the tests of the web APIs share.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{MockResponse, Project, ReceivedRequest, check_prerequisite, get_repository_root};

/// `/redirect/STATUS?LOCATION` and `/status/STATUS` answer as their names say, and an unknown path is echoed.
pub fn answer_request(request: &ReceivedRequest) -> MockResponse {
    let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
    match path.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["redirect", status] => MockResponse::redirect(status.parse().unwrap(), query),
        ["status", status] => MockResponse::new(status.parse().unwrap(), ""),
        ["loop"] => MockResponse::redirect(302, "/loop"),
        ["hang"] => MockResponse::raw(|stream| drop(io::copy(stream, &mut io::sink()))),
        ["disconnect"] => MockResponse::raw(|_| {}),
        ["cookies"] => MockResponse::new(200, "tea")
            .with_header("set-cookie", "a=1")
            .with_header("set-cookie", "b=2")
            .with_header("x-latin", "é"),
        ["gzip"] => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all("compressed é".as_bytes()).unwrap();
            MockResponse::new(200, encoder.finish().unwrap()).with_header("content-encoding", "gzip")
        }
        _ => MockResponse::echo(request),
    }
}

/// Adds a test file with one test named `test`, and its row. `body` is the inside of an async function.
pub fn add_test_file(project: &Project, id: &str, imports: &str, body: &str) {
    let source = format!(
        "import assert from 'node:assert/strict'; import {{ test }} from 'node:test'; {imports}\n\
         const base = process.env.BASE_URL; test('test', async () => {{\n{body}\n}});\n"
    );
    project.write_file(&format!("scenarios/{id}.test.mjs"), source);
    project.append_to_registry(&format!(
        "[scenarios.{id}]\nsource = \"scenarios/{id}.test.mjs\"\nlane = \"runtime\"\n\
         env.BASE_URL = {{ surface = \"api\" }}"
    ));
}

/// Copies a file of this directory into the suite's `scenarios`.
pub fn copy_fixture(project: &Project, relative: &str) {
    let source = get_repository_root().join("host/tests/all/javascript_web").join(relative);
    let name = source.file_name().unwrap().to_str().unwrap();
    project.write_file(&format!("scenarios/{name}"), fs::read(&source).unwrap());
}

fn get_package_directory(name: &str) -> PathBuf {
    get_repository_root().join(".tools/node-packages/node_modules").join(name)
}

/// Copies Debian's packages and their dependencies into the suite, and returns whether they are all installed.
pub fn install_packages(project: &Project, names: &[&str]) -> bool {
    let is_installed = |name: &&str| check_prerequisite(name, get_package_directory(name).exists());
    let has_packages = names.iter().all(is_installed);
    if has_packages {
        for name in names {
            copy_package(&project.resolve_path("node_modules"), name);
        }
    }
    has_packages
}

fn copy_package(node_modules: &Path, name: &str) {
    let source = get_package_directory(name);
    let destination = node_modules.join(name);
    // Debian omits some of the dependencies that a manifest lists.
    if destination.exists() || !source.exists() {
        return;
    }
    for entry in WalkDir::new(&source).follow_links(true).into_iter().flatten() {
        let path = destination.join(entry.path().strip_prefix(&source).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(path).unwrap();
        } else {
            fs::copy(entry.path(), path).unwrap();
        }
    }
    let manifest: Value = serde_json::from_slice(&fs::read(source.join("package.json")).unwrap()).unwrap();
    for dependency in manifest["dependencies"].as_object().into_iter().flat_map(|dependencies| dependencies.keys()) {
        copy_package(node_modules, dependency);
    }
}
