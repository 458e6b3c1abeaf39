//! Resolves an import's specifier to a built-in module, or to a file under `roots`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use oxc_resolver::{Resolution, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use tapgate_config::Roots;
use tapgate_diagnostics::Diagnostic;

use crate::builtins::{self, NODE_PREFIX, SDK_SPECIFIER};
use crate::error_codes;
use crate::files::ManifestFileSystem;
use crate::outline::{Import, ImportKind};

type Resolver = ResolverGeneric<ManifestFileSystem>;

/// HTTP clients whose builds for browsers ignore options such as `maxRedirects`.
const NODE_BUILD_PACKAGES: [&str; 6] =
    ["axios", "follow-redirects", "form-data", "node-fetch", "superagent", "supertest"];
const TEST_FILE_MODULES: [&str; 3] = ["node:fs", "node:fs/promises", "node:test"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScriptKind {
    Scenario,
    TestFiles,
}

pub enum ResolvedImport {
    File(PathBuf),
    /// The engine substitutes a module that fails on use if it does not implement this one.
    Builtin(String),
    /// A package's `browser` field maps the specifier to an empty module.
    Empty,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Platform {
    Browser,
    Node,
}

pub struct ImportResolver<'a> {
    roots: &'a Roots,
    kind: ScriptKind,
    extra_conditions: Vec<String>,
    /// By platform, and then by whether the import is a `require`.
    resolvers: [[OnceCell<Resolver>; 2]; 2],
    tsconfig_resolver: OnceCell<Resolver>,
}

impl<'a> ImportResolver<'a> {
    pub fn new(roots: &'a Roots, kind: ScriptKind, extra_conditions: Vec<String>) -> Self {
        Self { roots, kind, extra_conditions, resolvers: Default::default(), tsconfig_resolver: OnceCell::new() }
    }

    pub fn resolve_import(&self, importer: &Path, import: &Import) -> Result<ResolvedImport, Diagnostic> {
        let specifier = import.specifier.as_str();
        let is_test = self.kind == ScriptKind::TestFiles;
        if specifier == SDK_SPECIFIER || (is_test && builtins::is_implemented(specifier)) {
            return Ok(ResolvedImport::Builtin(specifier.into()));
        }
        let result = self.resolve_file(importer, import);
        // In a scenario, a package such as `events`, or a `browser` field, takes precedence over the module of that name.
        let can_be_builtin = match &result {
            Err(error) if !error.is_ignore() => true,
            _ => is_test && builtins::is_implemented(&format!("{NODE_PREFIX}{specifier}")),
        };
        if can_be_builtin && let Some(name) = find_node_module(specifier) {
            return self.resolve_node_module(importer, import, name);
        }
        match result {
            Ok(resolution) => self.roots.resolve(resolution.path()).map(ResolvedImport::File).map_err(|_| {
                create_import_error(
                    specifier,
                    "it leads out of `roots`, and the sandbox does not offer files outside them",
                )
                .with_help("move the file into a root, or add its directory to `roots` in the registry")
            }),
            Err(ResolveError::Ignored(_)) => Ok(ResolvedImport::Empty),
            Err(error) => Err(convert_resolve_error(specifier, error)),
        }
    }

    fn resolve_node_module(
        &self,
        importer: &Path,
        import: &Import,
        name: String,
    ) -> Result<ResolvedImport, Diagnostic> {
        let is_test = self.kind == ScriptKind::TestFiles;
        let is_implemented = builtins::is_implemented(&name);
        let can_import = if self.is_package(importer) {
            // A package that tries an import has a fallback, which is better than a module that fails on use.
            !import.is_optional || (is_test && is_implemented)
        } else {
            is_test || (is_implemented && !TEST_FILE_MODULES.contains(&name.as_str()))
        };
        if can_import {
            return Ok(ResolvedImport::Builtin(name));
        }
        let scope = if is_implemented { " to a file with a default export" } else { "" };
        let reason = format!("the sandbox does not offer this module of Node.js{scope}");
        Err(create_import_error(&import.specifier, &reason).with_help(builtins::suggest_alternative(&name)))
    }

    fn resolve_file(&self, importer: &Path, import: &Import) -> Result<Resolution, ResolveError> {
        let specifier = import.specifier.as_str();
        let is_test = self.kind == ScriptKind::TestFiles;
        if is_test && specifier.starts_with('/') {
            let path = self.roots.to_host_path(Path::new(specifier));
            let path = path.ok_or_else(|| ResolveError::NotFound(specifier.into()))?;
            return self.get_resolver(Platform::Node, import).resolve("/", &path.to_string_lossy());
        }
        let resolve_plain = || self.resolve_without_tsconfig(importer, import);
        if specifier.starts_with(['.', '/']) || specifier.contains(':') || self.is_package(importer) {
            return resolve_plain();
        }
        // A scenario that loads without tsconfig.json does not depend on it.
        if !is_test && let result @ (Ok(_) | Err(ResolveError::Ignored(_))) = resolve_plain() {
            return result;
        }
        match self.resolve_tsconfig_path(importer, import) {
            Ok(Some(resolution)) => Ok(resolution),
            Ok(None) => resolve_plain(),
            Err(tsconfig_error) => resolve_plain().map_err(|_| tsconfig_error),
        }
    }

    /// An installed package resolves to its build for browsers, which needs less of Node.js. The project under
    /// test resolves as it does in Node.js.
    fn resolve_without_tsconfig(&self, importer: &Path, import: &Import) -> Result<Resolution, ResolveError> {
        let specifier = import.specifier.as_str();
        let directory = importer.parent().unwrap_or(importer);
        let resolve_for = |platform| self.get_resolver(platform, import).resolve(directory, specifier);
        let has_node_build = NODE_BUILD_PACKAGES
            .iter()
            .any(|package| specifier.split('/').next() == Some(*package) || is_in_package(importer, package));
        if has_node_build && builtins::is_implemented("node:http") {
            return resolve_for(Platform::Node);
        }
        if self.kind == ScriptKind::TestFiles && !self.is_package(importer) {
            let result = resolve_for(Platform::Node);
            let manifest = result.as_ref().ok().and_then(Resolution::package_json);
            let is_self_reference = manifest.is_some_and(|manifest| importer.starts_with(manifest.directory()));
            if is_self_reference || specifier.starts_with(['.', '#']) {
                return result;
            }
        }
        resolve_for(Platform::Browser)
    }

    /// Applies `paths` and `baseUrl` of the importer's tsconfig.json.
    fn resolve_tsconfig_path(&self, importer: &Path, import: &Import) -> Result<Option<Resolution>, ResolveError> {
        let tsconfig_resolver = self.tsconfig_resolver.get_or_init(|| {
            Resolver::new(ResolveOptions { tsconfig: Some(TsconfigDiscovery::Auto), ..ResolveOptions::default() })
        });
        let Some(tsconfig) = tsconfig_resolver.find_tsconfig(importer)? else { return Ok(None) };
        let resolver = self.get_resolver(Platform::Node, import);
        let candidates = tsconfig.resolve_path_alias_or_base_url(&import.specifier);
        let mut resolutions = candidates.iter().filter_map(|path| resolver.resolve("/", &path.to_string_lossy()).ok());
        Ok(resolutions.find(|resolution| !resolution.path().to_string_lossy().ends_with(".d.ts")))
    }

    fn is_package(&self, path: &Path) -> bool {
        is_package_path(path.strip_prefix(self.roots.registry_directory()).unwrap_or(path))
    }

    fn get_resolver(&self, platform: Platform, import: &Import) -> &Resolver {
        let is_require = import.kind == ImportKind::Require;
        self.resolvers[platform as usize][usize::from(is_require)]
            .get_or_init(|| create_resolver(platform, is_require, &self.extra_conditions))
    }
}

pub fn is_package_path(path: &Path) -> bool {
    path.iter().any(|segment| segment == "node_modules")
}

pub fn is_in_package(path: &Path, package: &str) -> bool {
    let suffix = Path::new("node_modules").join(package);
    path.ancestors().any(|directory| directory.ends_with(&suffix))
}

/// Returns the message that an unresolved import throws. The scenario can read it, so it must not
/// depend on the host's files.
pub fn format_runtime_import_error(specifier: &str) -> String {
    let reason = match find_node_module(specifier) {
        Some(_) => "the sandbox does not offer this module of Node.js",
        None => "there is no such module in `roots`",
    };
    create_import_error(specifier, reason).to_string()
}

fn create_resolver(platform: Platform, is_require: bool, extra_conditions: &[String]) -> Resolver {
    let to_strings = |texts: &[&str]| texts.iter().map(ToString::to_string).collect::<Vec<_>>();
    let is_browser = platform == Platform::Browser;
    let mut condition_names = to_strings(if is_browser { &["worker", "browser"] } else { &["node"] });
    condition_names.push(if is_require { "require" } else { "import" }.into());
    condition_names.extend_from_slice(extra_conditions);
    Resolver::new(ResolveOptions {
        condition_names,
        main_fields: to_strings(match platform {
            Platform::Browser if is_require => &["browser", "main"],
            Platform::Browser => &["browser", "module", "main"],
            Platform::Node => &["main"],
        }),
        alias_fields: if is_browser { vec![to_strings(&["browser"])] } else { Vec::new() },
        extensions: to_strings(&[".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".json"]),
        extension_alias: vec![
            (".js".into(), to_strings(&[".js", ".ts"])),
            (".mjs".into(), to_strings(&[".mjs", ".mts"])),
            (".cjs".into(), to_strings(&[".cjs", ".cts"])),
        ],
        node_path: false,
        ..ResolveOptions::default()
    })
}

/// Returns the name, with its prefix, of the module of Node.js that `specifier` denotes.
fn find_node_module(specifier: &str) -> Option<String> {
    let resolver = Resolver::new(ResolveOptions { builtin_modules: true, ..ResolveOptions::default() });
    match resolver.resolve("/", specifier) {
        Err(ResolveError::Builtin { resolved, .. }) => Some(resolved),
        _ => None,
    }
}

fn convert_resolve_error(specifier: &str, error: ResolveError) -> Diagnostic {
    match error {
        _ if specifier.contains(':') => create_import_error(specifier, "the sandbox does not offer imports by URL")
            .with_help("install the package into node_modules and import it by name"),
        ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..) if specifier.starts_with(['.', '/']) => {
            create_import_error(specifier, "there is no such file")
        }
        ResolveError::NotFound(_) => {
            create_import_error(specifier, "there is no such package in node_modules").with_help("install it first")
        }
        ResolveError::Json(error) => create_import_error(specifier, &format!("{} is not valid", error.path.display())),
        ResolveError::TsconfigLoadFailed { path, .. } => {
            create_import_error(specifier, &format!("{} is not valid", path.display()))
        }
        error => create_import_error(specifier, &error.to_string()),
    }
}

fn create_import_error(specifier: &str, reason: &str) -> Diagnostic {
    Diagnostic::new(error_codes::IMPORT, format!("cannot import \"{specifier}\": {reason}"))
}
