//! A loaded scenario or group of test files: the bundle that the engine evaluates, and the mapping back to its sources.

use std::path::{Path, PathBuf};

use parking_lot::RwLock;
use serde_json::{Map, Value, json};
use tapgate_config::{Roots, text};
use tapgate_diagnostics::Diagnostic;
use tapgate_events::Position;

use crate::entry_file::TestFile;
use crate::graph::check_size_limits;
use crate::linked_module::{LinkedModule, format_guest_path, format_module_name};
use crate::module::create_module;
use crate::resolve::ScriptKind;

/// The file name of every bundle in the engine's stack traces.
const BUNDLE_NAME: &str = "<input>:";
const MAX_STACK_FRAMES: usize = 64;

/// The source position of a stack trace.
pub struct CallSite {
    pub position: Position,
    /// The innermost frame is the author's, and not a package's.
    pub is_direct: bool,
    /// The innermost frame in an entry file, if `position` is in another file.
    pub entry_position: Option<Position>,
}

#[derive(Debug)]
pub struct Script {
    pub roots: Roots,
    /// The entry modules are first.
    pub modules: Vec<LinkedModule>,
    /// Empty for a scenario.
    test_files: Vec<TestFile>,
    /// The errors of imports that fail only when they are evaluated.
    pub deferred_errors: Vec<Diagnostic>,
    layout: RwLock<Layout>,
}

/// Gives each module its own range of lines, so that a line number in a stack trace identifies the module.
#[derive(Debug)]
struct Layout {
    /// The line, counted from 1, on which the code of each module starts: first `modules`, then `late_modules`.
    first_lines: Vec<usize>,
    next_line: usize,
    source_byte_count: usize,
    /// The modules that any instance has compiled at run time.
    late_modules: Vec<LinkedModule>,
}

impl Layout {
    fn reserve_lines(&mut self, linked: &LinkedModule) {
        self.first_lines.push(self.next_line);
        self.next_line += linked.count_bundle_lines();
        self.source_byte_count += linked.module.source.len();
    }
}

impl Script {
    pub fn new(
        roots: Roots,
        modules: Vec<LinkedModule>,
        test_files: Vec<TestFile>,
        deferred_errors: Vec<Diagnostic>,
    ) -> Self {
        let mut layout =
            Layout { first_lines: Vec::new(), next_line: 2, source_byte_count: 0, late_modules: Vec::new() };
        modules.iter().for_each(|linked| layout.reserve_lines(linked));
        Self { roots, modules, test_files, deferred_errors, layout: RwLock::new(layout) }
    }

    pub fn get_kind(&self) -> ScriptKind {
        if self.test_files.is_empty() { ScriptKind::Scenario } else { ScriptKind::TestFiles }
    }

    pub fn list_files(&self) -> Vec<PathBuf> {
        self.modules.iter().map(|linked| linked.module.path.clone()).collect()
    }

    pub fn list_config_files(&self) -> Vec<PathBuf> {
        self.test_files.iter().filter_map(|file| file.config_path.clone()).collect()
    }

    /// Returns a SHA-256 of every module's name and content. For a single file, it is that file's SHA-256.
    pub fn compute_hash(&self) -> String {
        if let [entry] = &self.modules[..] {
            return entry.module.digest.clone();
        }
        let mut lines: Vec<_> =
            self.modules.iter().map(|linked| [&linked.name, "\0", &linked.module.digest].concat()).collect();
        lines.sort();
        text::compute_sha256_hex(lines.join("\n"))
    }

    /// Returns one array expression with a definition of each module.
    pub fn generate_bundle(&self) -> String {
        let mut bundle = String::from("[");
        self.modules.iter().for_each(|linked| linked.write_definition(self.get_kind(), &mut bundle));
        bundle + "]"
    }

    /// Returns the `files` argument of the engine's `run-tests`.
    pub fn describe_test_files(&self) -> String {
        let entries = self.test_files.iter().map(|file| {
            let config_path = file.config_path.as_ref().map(|path| format_guest_path(path, &self.roots));
            let description = json!({ "framework": file.framework.get_name(), "configPath": config_path });
            (format_guest_path(&file.path, &self.roots), description)
        });
        Value::from(entries.collect::<Map<_, _>>()).to_string()
    }

    /// Compiles a module that the guest has read, and returns a bundle of it.
    pub fn generate_late_bundle(&self, path: &Path, source: &[u8]) -> Result<String, Diagnostic> {
        let mut layout = self.layout.write();
        let digest = text::compute_sha256_hex(source);
        let is_same_module = |linked: &LinkedModule| linked.module.path == path && linked.module.digest == digest;
        let late_index = match layout.late_modules.iter().position(is_same_module) {
            Some(late_index) => late_index,
            None => {
                let name = format_module_name(path, &self.roots);
                check_size_limits(&name, layout.first_lines.len() + 1, layout.source_byte_count + source.len())?;
                let linked = LinkedModule::new(create_module(path, &name, source)?, &self.roots);
                layout.reserve_lines(&linked);
                layout.late_modules.push(linked);
                layout.late_modules.len() - 1
            }
        };
        let mut bundle = "\n".repeat(layout.first_lines[self.modules.len() + late_index] - 2) + "[";
        layout.late_modules[late_index].write_definition(self.get_kind(), &mut bundle);
        Ok(bundle + "]")
    }

    /// Finds the author's innermost frame in one of the engine's stack traces, or else a package's.
    pub fn find_call_site(&self, stack: &str) -> Option<CallSite> {
        let layout = self.layout.read();
        let frames = stack.lines().take(MAX_STACK_FRAMES).filter_map(|line| self.parse_frame(&layout, line));
        let frames: Vec<_> = frames.collect();
        let author_index = frames.iter().position(|(linked, _)| !linked.is_package());
        let position = frames.get(author_index.unwrap_or(0))?.1.clone();
        let entry_position = frames.into_iter().find(|(linked, _)| self.is_entry(linked)).map(|(_, frame)| frame);
        let entry_position = entry_position.filter(|frame| frame.file != position.file);
        Some(CallSite { position, is_direct: author_index == Some(0), entry_position })
    }

    fn is_entry(&self, linked: &LinkedModule) -> bool {
        linked.name == self.modules[0].name || self.test_files.iter().any(|file| file.path == linked.module.path)
    }

    fn parse_frame<'a>(&'a self, layout: &'a Layout, frame: &str) -> Option<(&'a LinkedModule, Position)> {
        let (line, column) = frame.rsplit_once(BUNDLE_NAME)?.1.trim_end_matches(')').split_once(':')?;
        let line: usize = line.parse().ok()?;
        let column: usize = column.parse().ok()?;
        let index = layout.first_lines.partition_point(|first_line| *first_line <= line).checked_sub(1)?;
        let linked = self.modules.iter().chain(&layout.late_modules).nth(index)?;
        Some((linked, linked.find_original_position(line - layout.first_lines[index], column.saturating_sub(1))?))
    }
}
