use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::list_host_crates;

/// The segments of a module's path. That of the crate root is empty.
type ModulePath = Vec<String>;

static IGNORED_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*//.*$|^#\[cfg\(test\)\]\n(?:pub\S* )?mod \w+ \{(?s:.*)|pub\(in [\w:]+\)").unwrap()
});
/// An innermost group of a `use` tree, such as `a::b::{c, d}`.
static USE_GROUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"((?:\w+::)+)\{([^{}]*)\}").unwrap());
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+(?:::[\w*]+)+").unwrap());

/// Returns the source of each module of a crate, without test modules.
fn read_modules(source_directory: &Path) -> BTreeMap<ModulePath, String> {
    let files = WalkDir::new(source_directory).into_iter().map(|entry| entry.unwrap().into_path());
    let read_module = |file: std::path::PathBuf| {
        let stem = file.strip_prefix(source_directory).unwrap().with_extension("");
        let segments = stem.iter().map(|segment| segment.to_string_lossy().into_owned());
        let path: ModulePath = segments.filter(|segment| !["lib", "main", "mod"].contains(&segment.as_str())).collect();
        let is_test = path.iter().any(|segment| segment.starts_with("test"));
        (!is_test).then(|| (path, fs::read_to_string(&file).unwrap()))
    };
    files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")).filter_map(read_module).collect()
}

/// Returns the other modules that the paths in the source of `module` refer to.
fn find_imports(module: &ModulePath, modules: &BTreeMap<ModulePath, String>) -> BTreeSet<ModulePath> {
    let mut source = IGNORED_TEXT.replace_all(&modules[module], "").into_owned();
    while let Some(group) = USE_GROUP.captures(&source) {
        let items = group[2].split(',').map(str::trim).filter(|item| !item.is_empty());
        let expanded: Vec<_> = items.map(|item| format!("{}{item}", &group[1])).collect();
        source.replace_range(group.get_match().range(), &expanded.join(", "));
    }
    // `super` inside an inline module is the file's own module.
    let has_inline_module = source.contains("mod generated {");
    let resolve_path = |text: &str| {
        let mut path = module.clone();
        for segment in text.split("::") {
            match segment {
                "crate" => path.clear(),
                "super" if !has_inline_module || !source.contains(&format!(": {text}")) => drop(path.pop()),
                "self" | "super" => {}
                name => path.push(name.into()),
            }
        }
        (0..=path.len()).rev().map(|length| path[..length].to_vec()).find(|prefix| modules.contains_key(prefix))
    };
    PATH.find_iter(&source).filter_map(|path| resolve_path(path.as_str())).filter(|import| import != module).collect()
}

/// Returns the modules that are on an import cycle.
fn find_cyclic_modules(modules: &BTreeMap<ModulePath, String>) -> Vec<String> {
    let imports: BTreeMap<_, _> = modules.keys().map(|module| (module, find_imports(module, modules))).collect();
    let is_cyclic = |start: &&ModulePath| {
        let mut reached = BTreeSet::new();
        let mut pending: Vec<&ModulePath> = imports[start].iter().collect();
        while let Some(module) = pending.pop() {
            if reached.insert(module) {
                pending.extend(&imports[module]);
            }
        }
        reached.contains(start)
    };
    modules.keys().filter(is_cyclic).map(|module| format!("crate::{}", module.join("::"))).collect()
}

#[test]
fn no_modules_import_each_other() {
    let mut cycles = Vec::new();
    for directory in list_host_crates() {
        let modules = read_modules(&directory.join("src"));
        assert!(!modules.is_empty(), "{}", directory.display());
        let cyclic_modules = find_cyclic_modules(&modules);
        if !cyclic_modules.is_empty() {
            cycles.push(format!("{}: {}", directory.display(), cyclic_modules.join(", ")));
        }
    }
    assert!(cycles.is_empty(), "{}", cycles.join("\n"));
}

#[test]
fn cycle_through_a_use_group_and_a_reexport_is_detected() {
    let create_modules = |child_source: &str| {
        let sources = [("", "mod a;"), ("a", "pub use b::B;"), ("a b", child_source), ("c", "use crate::{a::{B}};")];
        sources.map(|(path, source)| (path.split_whitespace().map(String::from).collect(), source.into())).into()
    };
    assert_eq!(find_cyclic_modules(&create_modules("use std::fmt;")), [""; 0]);
    assert_eq!(
        find_cyclic_modules(&create_modules("fn f() { crate::c::g() }")),
        ["crate::a", "crate::a::b", "crate::c"]
    );
    assert_eq!(find_cyclic_modules(&create_modules("use super::B;")), ["crate::a", "crate::a::b"]);
}
