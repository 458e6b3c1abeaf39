//! The list of languages, and the operations that apply to all of them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tapgate_component::BuildCommands;
use tapgate_config::{Roots, ScenarioConfig, Suite};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::{
    FileKind, LanguageKind, LanguageList, LoadContext, Scaffold, ScenarioCode, ScenarioSource, Template,
};

use crate::source_glob::SourceGlob;

/// The first template of the first language is the default of `tapgate init` and `tapgate new`.
pub const LANGUAGES: LanguageList = &[
    &tapgate_typescript::TypeScriptLanguage,
    &tapgate_python::PythonLanguage,
    &tapgate_component::RustLanguage,
    &tapgate_component::CLanguage,
    &tapgate_component::PrebuiltLanguage,
];

/// A value of `tapgate new --lang`, with its language.
#[derive(Clone, Copy)]
pub struct LanguageTemplate {
    pub template: &'static Template,
    pub scaffold: &'static dyn Scaffold,
    pub kind: LanguageKind,
}

/// Returns `None` for a row without `source`. It does not expand a glob.
pub fn resolve_source(row: &ScenarioConfig, roots: &Roots) -> Result<Option<ScenarioSource>, Diagnostic> {
    row.source.as_ref().map(|path| resolve_path(path, row, roots)).transpose()
}

/// Returns the files that the row's glob matches, or `None` if its `source` is not a glob.
pub fn expand_glob(suite: &Suite, row: &ScenarioConfig) -> Option<Result<Vec<PathBuf>, Diagnostic>> {
    // A test file of an unsupported type is matched, so that it is reported and not left out.
    let is_source = |path: &Path| {
        let mut extensions = LANGUAGES.iter().flat_map(|language| language.get_info().extensions);
        extensions.any(|extension| path.extension().is_some_and(|actual| actual == *extension))
            || detect_file_kind(path) == Some(FileKind::Test)
    };
    Some(SourceGlob::from_row(row, &suite.directory)?.list_files(suite, is_source))
}

/// Returns the row's `source`, or the files that it matches, relative to the registry's directory.
pub fn list_source_paths(suite: &Suite, row: &ScenarioConfig) -> Result<Vec<PathBuf>, Diagnostic> {
    expand_glob(suite, row).unwrap_or_else(|| Ok(Vec::from_iter(row.source.clone())))
}

/// `path` is one of the row's `list_source_paths`.
pub fn resolve_path(path: &Path, row: &ScenarioConfig, roots: &Roots) -> Result<ScenarioSource, Diagnostic> {
    ScenarioSource::from_path(LANGUAGES, path, row, roots)
}

pub fn resolve_sources(suite: &Suite, roots: &Roots, row: &ScenarioConfig) -> Result<Vec<ScenarioSource>, Diagnostic> {
    list_source_paths(suite, row)?.iter().map(|path| resolve_path(path, row, roots)).collect()
}

/// A source that cannot be inspected counts as a scenario, so that loading it reports the error.
pub fn is_test_file(context: LoadContext, source: &ScenarioSource) -> bool {
    source.language.is_test_file(context, &source.path).unwrap_or(false)
}

/// Loads one scenario or test file, and fails if the row's `build` command must run first.
pub fn load_code(
    suite: &Suite,
    roots: &Roots,
    row: &ScenarioConfig,
    source: &ScenarioSource,
) -> Result<Box<dyn ScenarioCode>, CommandError> {
    let context = LoadContext { suite, roots, row };
    load_instance_code(context, std::slice::from_ref(source), is_test_file(context, source))
}

/// Loads the code of one instance: a scenario, or test files of one language.
pub(crate) fn load_instance_code(
    context: LoadContext,
    sources: &[ScenarioSource],
    is_test_file: bool,
) -> Result<Box<dyn ScenarioCode>, CommandError> {
    tapgate_component::verify_generated_source(context.suite, context.row, &sources[0])?;
    load_unverified_code(context, sources, is_test_file)
}

fn load_unverified_code(
    context: LoadContext,
    sources: &[ScenarioSource],
    is_test_file: bool,
) -> Result<Box<dyn ScenarioCode>, CommandError> {
    let paths: Vec<PathBuf> = sources.iter().map(|source| source.path.clone()).collect();
    let language = sources[0].language;
    if is_test_file { language.load_test_files(context, &paths) } else { language.load_code(context, &paths[0]) }
}

/// Returns the entry file of `path` and the files that it imports, or only the entry file if it does not load.
pub fn list_loaded_files(context: LoadContext, path: &Path) -> Vec<PathBuf> {
    let Ok(source) = resolve_path(path, context.row, context.roots) else { return Vec::new() };
    let mut files = vec![source.entry_file.clone()];
    if source.kind() != LanguageKind::Prebuilt
        && let Ok(code) = load_unverified_code(context, std::slice::from_ref(&source), is_test_file(context, &source))
    {
        files.extend(code.list_files());
    }
    files
}

/// Builds what `rows` need, and returns the number of sources that were built. A row's `build` command
/// always runs. A compiled source is built only if its component is missing or stale.
pub fn build_scenarios(suite: &Suite, roots: &Roots, rows: &[&ScenarioConfig]) -> Result<usize, CommandError> {
    // The commands run first, since one can generate a source that is then compiled.
    let commands = BuildCommands::new(LANGUAGES, suite, roots, rows);
    let generated_count = commands.run_all()?;

    let mut seen_paths = HashSet::new();
    let mut sources = Vec::new();
    for row in rows.iter().filter(|row| seen_paths.insert(&row.source)) {
        sources.extend(resolve_sources(suite, roots, row).map_err(CommandError::usage)?);
    }
    let mut compiled_count = 0;
    for &language in LANGUAGES {
        let paths = sources.iter().filter(|source| source.has_language(language)).map(|source| source.path.clone());
        compiled_count += language.build_sources(suite, roots, &paths.collect())?;
    }
    // A compiler can write a lock file, which is among the default inputs of the commands.
    if compiled_count > 0 && commands.has_stale_output()? {
        commands.run_all()?;
    }
    Ok(generated_count + compiled_count)
}

pub fn detect_file_kind(path: &Path) -> Option<FileKind> {
    LANGUAGES.iter().find_map(|language| language.detect_file_kind(path))
}

/// Returns whether a `source` that names the directory of `file` could load it.
pub fn is_entry_file(file: &Path) -> bool {
    LANGUAGES.iter().flat_map(|language| language.get_info().entry_file_names).any(|name| file.ends_with(name))
}

/// Returns whether `file` is an entry file that can only be loaded through its directory.
pub fn is_package_manifest(file: &Path) -> bool {
    let infos = LANGUAGES.iter().map(|language| language.get_info()).filter(|info| info.extensions.is_empty());
    infos.flat_map(|info| info.entry_file_names).any(|name| file.ends_with(name))
}

pub fn list_templates() -> impl Iterator<Item = LanguageTemplate> {
    let scaffolds = LANGUAGES.iter().filter_map(|language| Some((language.get_scaffold()?, language.get_info().kind)));
    scaffolds.flat_map(|(scaffold, kind)| {
        scaffold.list_templates().iter().map(move |template| LanguageTemplate { template, scaffold, kind })
    })
}

/// `name` can also be an alias.
pub fn find_template(name: &str) -> Option<LanguageTemplate> {
    list_templates().find(|LanguageTemplate { template, .. }| template.name == name || template.aliases.contains(&name))
}

pub fn get_default_template() -> LanguageTemplate {
    list_templates().next().expect("the first language has a template")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tapgate_config::Environment;
    use tempfile::TempDir;

    use super::*;

    fn create_suite(files: &[(&str, &str)]) -> (TempDir, Roots) {
        let directory = tempfile::tempdir().unwrap();
        for (name, contents) in files {
            let path = directory.path().join("scenarios").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
        let suite = Suite::from_documents(
            directory.path().canonicalize().unwrap(),
            Vec::new(),
            Environment::Unbound,
            tapgate_policy::validate_grants,
        );
        (directory, Roots::from_suite(&suite.unwrap()))
    }

    fn create_row(source: &str) -> ScenarioConfig {
        ScenarioConfig { source: Some(Path::new("scenarios").join(source)), ..ScenarioConfig::default() }
    }

    #[test]
    fn no_two_languages_share_a_name() {
        let infos = || LANGUAGES.iter().map(|language| language.get_info());
        let name_lists: [Vec<&str>; 4] = [
            infos().map(|info| info.name).collect(),
            infos().flat_map(|info| info.extensions).copied().collect(),
            infos().flat_map(|info| info.entry_file_names).copied().collect(),
            list_templates()
                .flat_map(|LanguageTemplate { template, .. }| template.aliases.iter().copied().chain([template.name]))
                .collect(),
        ];
        for names in name_lists {
            assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len(), "{names:?}");
        }
    }

    #[test]
    fn resolves_files_and_directories_to_their_language() {
        let files = ["a.mts", "a.c", "a.wasm", "script/scenario.py", "crate/Cargo.toml"];
        let (_directory, roots) = create_suite(&files.map(|name| (name, "")));
        for (source, expected_language, expected_path, expected_entry_file) in [
            ("a.mts", "TypeScript", "a.mts", "a.mts"),
            ("a.c", "C", "a.c", "a.c"),
            ("a.wasm", "WebAssembly", "a.wasm", "a.wasm"),
            ("script", "Python", "script/scenario.py", "script/scenario.py"),
            ("crate", "Rust", "crate", "crate/Cargo.toml"),
        ] {
            let resolved = resolve_source(&create_row(source), &roots).unwrap().unwrap();
            assert_eq!(resolved.language.get_info().name, expected_language);
            assert!(resolved.path.ends_with(expected_path) && resolved.entry_file.ends_with(expected_entry_file));
        }
    }

    #[test]
    fn rejects_an_unknown_file_type_and_an_ambiguous_directory() {
        let (_directory, roots) = create_suite(&[("a.rb", ""), ("both/scenario.ts", ""), ("both/Cargo.toml", "")]);
        for source in ["a.rb", "both/Cargo.toml", "both"] {
            let error = resolve_source(&create_row(source), &roots).err().unwrap();
            assert_eq!(error.code.to_string(), "source-unsupported", "{source}");
        }
    }

    #[test]
    fn missing_output_of_a_build_command_resolves_to_a_component() {
        let (_directory, roots) = create_suite(&[("keep", "")]);
        assert!(resolve_source(&create_row("out.js"), &roots).is_err());
        let row = ScenarioConfig { build: Some(vec!["make".into()]), ..create_row("out.js") };
        assert_eq!(resolve_source(&row, &roots).unwrap().unwrap().kind(), LanguageKind::Prebuilt);
    }

    #[test]
    fn detects_scenario_and_test_files() {
        let cases = [
            ("a.mts", "export default () => {}", Some("ts")),
            ("a.js", "export { run as default }", Some("js")),
            ("a.d.ts", "export default function (): void", None),
            ("data.ts", "export default {}", None),
            ("a.spec.tsx", "", Some("test")),
            ("a.py", "async def run():", Some("py")),
            ("helper.py", "def run(command):", None),
            ("test_a.py", "def test_a():", Some("test")),
            ("a.c", "#include <tapgate.h>\nvoid run(void) {}", Some("c")),
            ("a/Cargo.toml", "cdylib tapgate", Some("rust")),
            ("a.wasm", "not a component", None),
        ];
        let (directory, _) = create_suite(&cases.map(|(name, contents, _)| (name, contents)));
        for (name, _, expected) in cases {
            let actual = detect_file_kind(&directory.path().join("scenarios").join(name)).map(|kind| match kind {
                FileKind::Scenario(template) => template.unwrap().name,
                FileKind::Test => "test",
            });
            assert_eq!(actual, expected, "{name}");
        }
    }
}
