//! Builds the section of one table.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::{self, Display};
use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use tapgate_config::{Argv, Binding, ImagePattern, Suite, normalize_path};

use super::command_files::list_candidate_files;
use crate::entry::{AuditEntry, EntryKind, Extent, Polarity, Section, Sections};
use crate::file_tree::FileTree;

/// The bindings of each key.
type BindingIndex<'a> = BTreeMap<&'a str, Vec<&'a Binding>>;

/// The inputs that all sections of a registry share.
pub struct BuildContext<'a> {
    suite: &'a Suite,
    files: &'a FileTree,
    bindings: BindingIndex<'a>,
}

impl<'a> BuildContext<'a> {
    pub fn new(suite: &'a Suite, files: &'a FileTree) -> Self {
        let mut bindings = BindingIndex::new();
        for binding in &suite.bindings {
            bindings.entry(&binding.key).or_default().push(binding);
        }
        Self { suite, files, bindings }
    }

    /// Builds the section of the table `key`. A binding for which `add_entries` adds no entry, such as one nested in
    /// `params`, gets its own entry with `binding_polarity`.
    pub fn build_section(
        &self,
        key: String,
        binding_polarity: Polarity,
        add_entries: impl FnOnce(&mut SectionBuilder<'_>),
    ) -> Section {
        let mut builder = SectionBuilder {
            suite: self.suite,
            files: self.files,
            bindings: &self.bindings,
            section: Section { key, entries: Vec::new() },
            visited_binding_keys: HashSet::new(),
        };
        add_entries(&mut builder);
        builder.add_remaining_bindings(binding_polarity);
        builder.section
    }

    /// Builds one section for each of `tables`, which are the children of `parent_key`.
    pub fn build_sections<T>(
        &self,
        parent_key: &str,
        tables: &IndexMap<String, T>,
        mut add_entries: impl FnMut(&mut SectionBuilder<'_>, &str, &T),
    ) -> Sections {
        let build_child = |(name, table): (&String, &T)| {
            let key = format!("{parent_key}.{name}");
            (name.clone(), self.build_section(key, Polarity::Grant, |builder| add_entries(builder, name, table)))
        };
        tables.iter().map(build_child).collect()
    }
}

/// Each `key` parameter is relative to the section's table.
pub struct SectionBuilder<'a> {
    pub suite: &'a Suite,
    pub files: &'a FileTree,
    bindings: &'a BindingIndex<'a>,
    section: Section,
    visited_binding_keys: HashSet<&'a str>,
}

/// A value of the registry, which may be bound from the environment.
pub struct RegistryValue {
    display_text: String,
    /// Equal only for values that are equivalent in every environment.
    identity: String,
    variables: Vec<String>,
}

impl Display for RegistryValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.display_text)
    }
}

impl SectionBuilder<'_> {
    /// Combines `value` with the bindings of `key`.
    pub fn resolve_value(&mut self, key: &str, value: impl Display) -> RegistryValue {
        let Some((key, bindings)) = self.bindings.get_key_value(self.qualify_key(key).as_str()) else {
            return RegistryValue {
                display_text: value.to_string(),
                identity: format!("={value}"),
                variables: Vec::new(),
            };
        };
        self.visited_binding_keys.insert(key);
        let templates: BTreeSet<&String> = bindings.iter().map(|binding| &binding.template).collect();
        RegistryValue {
            display_text: bindings[0].template.clone(),
            identity: format!("{:?}", (templates, value.to_string())),
            variables: bindings.iter().map(|binding| binding.variable.clone()).collect(),
        }
    }

    /// Adds an entry that consists of several `parts`, each of which restricts it further.
    pub fn add_compound(
        &mut self,
        polarity: Polarity,
        key: &str,
        value: String,
        parts: &[&RegistryValue],
    ) -> &mut AuditEntry {
        let variables: BTreeSet<&str> = parts.iter().flat_map(|part| &part.variables).map(String::as_str).collect();
        let is_bound = !variables.is_empty();
        let alert = is_bound.then(|| format!("the environment decides it ({})", Vec::from_iter(variables).join(", ")));
        // Any bound value exposes the operator's environment to a scenario or a report.
        let exposes_environment = is_bound && matches!(polarity, Polarity::Noted | Polarity::Ignored);
        let entry = AuditEntry {
            key: self.qualify_key(key),
            group: key
                .strip_suffix(']')
                .and_then(|key| key.rsplit_once('['))
                .map_or(key, |(list_key, _)| list_key)
                .into(),
            value,
            notes: Vec::new(),
            alerts: Vec::from_iter(alert),
            polarity: if exposes_environment { Polarity::Grant } else { polarity },
            kind: EntryKind::Setting,
            extent: Extent::Prefix(parts.iter().map(|part| part.identity.clone()).collect()),
            is_bound,
            file: None,
            directories: Vec::new(),
        };
        self.section.entries.push_mut(entry)
    }

    pub fn add_value(&mut self, polarity: Polarity, key: &str, value: impl Display) -> &mut AuditEntry {
        let value = self.resolve_value(key, value);
        self.add_compound(polarity, key, value.display_text.clone(), &[&value])
    }

    pub fn add_optional(
        &mut self,
        polarity: Polarity,
        key: &str,
        value: Option<impl Display>,
    ) -> Option<&mut AuditEntry> {
        value.map(|value| self.add_value(polarity, key, value))
    }

    pub fn add_switch(&mut self, polarity: Polarity, key: &str, is_enabled: bool) -> Option<&mut AuditEntry> {
        self.add_optional(polarity, key, is_enabled.then_some(true))
    }

    pub fn add_list(&mut self, polarity: Polarity, key: &str, values: impl IntoIterator<Item = impl Display>) {
        for (index, value) in values.into_iter().enumerate() {
            self.add_value(polarity, &format!("{key}[{index}]"), value);
        }
    }

    pub fn add_table(&mut self, polarity: Polarity, key: &str, table: &IndexMap<String, impl Display>) {
        for (name, value) in table {
            self.add_value(polarity, &format!("{key}.{name}"), value);
        }
    }

    pub fn add_limit<T: Display + Copy + Into<f64>>(&mut self, polarity: Polarity, key: &str, value: T, default: T) {
        self.add_value(polarity, key, value).set_limit(value.into(), default.into());
    }

    /// Adds an image pattern, which covers the images that it matches.
    pub fn add_image_pattern(&mut self, polarity: Polarity, key: &str, text: &str) -> &mut AuditEntry {
        let entry = self.add_value(polarity, key, text);
        if let Ok(pattern) = text.parse::<ImagePattern>() {
            entry.add_alert_if(pattern.is_wildcard(), "a wildcard").set_extent(Extent::Images(pattern));
        }
        entry
    }

    /// Adds a path on the host. A symbolic link can redirect it without a change of the registry, so the target of
    /// one gets a second entry.
    pub fn add_path(&mut self, polarity: Polarity, key: &str, path: &Path) -> &mut AuditEntry {
        let index = self.section.entries.len();
        self.add_value(polarity, key, simplify_path(path).display());
        if let Some(target) = self.files.find_symlink_target(path) {
            self.add_file_entry(key, "link", format!("a link leads to {target}"));
        }
        &mut self.section.entries[index]
    }

    /// Adds the digest of `path`, if it is a file.
    pub fn add_file_digest(&mut self, key: &str, path: &Path) {
        if let Some(digest) = self.files.get_digest(path) {
            let name = simplify_path(path).display().to_string();
            let entry = self.add_file_entry(key, &name, format!("{name} {digest}"));
            entry.file = Some(path.into());
            if digest.starts_with("sha256:") {
                entry.value = format!("{name} {digest:.19}");
            }
        }
    }

    /// Adds a program and its arguments as one value.
    pub fn add_argv(&mut self, polarity: Polarity, key: &str, argv: &Argv) -> &mut AuditEntry {
        let resolve_argument = |(index, argument)| self.resolve_value(&format!("{key}[{index}]"), argument);
        let arguments: Vec<RegistryValue> = argv.iter().enumerate().map(resolve_argument).collect();
        let value = RegistryValue {
            display_text: Vec::from_iter(arguments.iter().map(|argument| quote_argument(&argument.display_text)))
                .join(" "),
            identity: format!("{:?}", Vec::from_iter(arguments.iter().map(|argument| &argument.identity))),
            variables: arguments.into_iter().flat_map(|argument| argument.variables).collect(),
        };
        self.add_compound(polarity, key, value.display_text.clone(), &[&value])
    }

    /// Adds a native command that runs in `app.cwd`.
    pub fn add_app_command(&mut self, polarity: Polarity, key: &str, argv: &Option<Argv>) {
        // If `app.cwd` is unbound, the registry's directory is its most likely value.
        let cwd = self.suite.registry.app.cwd.as_deref().filter(|cwd| !cwd.to_string_lossy().contains("${"));
        self.add_command(polarity, key, argv, cwd.unwrap_or(Path::new("")), None);
    }

    /// Adds a native command, and the digests of the files that it names other than `output_file`.
    pub fn add_command(
        &mut self,
        polarity: Polarity,
        key: &str,
        argv: &Option<Argv>,
        working_directory: &Path,
        output_file: Option<&Path>,
    ) {
        let Some(argv) = argv else { return };
        let suite = self.suite;
        let paths: BTreeSet<PathBuf> =
            list_candidate_files(argv).iter().map(|name| simplify_path(&working_directory.join(name))).collect();
        let directories = paths.iter().filter(|path| self.files.resolve_path(path).is_dir()).cloned().collect();
        let entry = self.add_argv(polarity, key, argv);
        entry.kind = EntryKind::Command;
        entry.directories = directories;
        // The digest of a secret would let a reader verify guesses of its value.
        let secret_files = suite.registry.secrets.values().filter_map(|secret| secret.file.as_deref());
        let to_absolute_path = |path: &Path| normalize_path(&suite.resolve_path(path));
        let excluded_paths: Vec<PathBuf> = secret_files.chain(output_file).map(to_absolute_path).collect();
        for path in paths.iter().filter(|path| !excluded_paths.contains(&to_absolute_path(path))) {
            self.add_file_digest(key, path);
        }
    }

    fn add_remaining_bindings(&mut self, polarity: Polarity) {
        let prefix = format!("{}.", self.section.key);
        let remaining_keys: Vec<&str> = (self.bindings.range(prefix.as_str()..))
            .map_while(|(key, _)| Some((*key, key.strip_prefix(&prefix)?)))
            .filter(|(key, _)| !self.visited_binding_keys.contains(key))
            .map(|(_, relative_key)| relative_key)
            .collect();
        for key in remaining_keys {
            self.add_value(polarity, key, "");
        }
    }

    /// `name` distinguishes the group of this entry from those of the other files of `key`.
    fn add_file_entry(&mut self, key: &str, name: &str, value: String) -> &mut AuditEntry {
        let part = RegistryValue { display_text: String::new(), identity: value.clone(), variables: Vec::new() };
        let entry = self.add_compound(Polarity::Grant, key, value, &[&part]);
        entry.kind = EntryKind::File;
        entry.group = format!("{} {name}", entry.group);
        entry
    }

    fn qualify_key(&self, key: &str) -> String {
        if self.section.key.is_empty() { key.into() } else { format!("{}.{key}", self.section.key) }
    }
}

fn quote_argument(argument: &str) -> String {
    if argument.is_empty() || argument.contains([' ', '"', '\'', '\\']) {
        serde_json::Value::from(argument).to_string()
    } else {
        argument.into()
    }
}

/// Removes `.` and repeated slashes. It keeps `..`, which may follow a symbolic link.
pub fn simplify_path(path: &Path) -> PathBuf {
    let simplified: PathBuf = path.components().filter(|component| *component != Component::CurDir).collect();
    if simplified.as_os_str().is_empty() { ".".into() } else { simplified }
}
