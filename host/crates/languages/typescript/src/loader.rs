//! The `loader` interface of `wit/loader.wit`.

use std::path::Path;

use tapgate_sandbox::GuestState;
use wasmtime::component::Linker;
use wasmtime::{Result, format_err};

use crate::linked_module::{ImportTarget, format_guest_path};
use crate::outline::{Import, ImportKind};
use crate::resolve::{ImportResolver, ResolvedImport, ScriptKind, format_runtime_import_error};
use crate::script::Script;

const MAX_PATH_BYTES: usize = 4_096;

pub fn add_to_linker(linker: &mut Linker<GuestState>) -> Result<()> {
    let mut loader = linker.instance("tapgate:javascript/loader")?;
    loader.func_wrap(
        "resolve-import",
        |store, (importer, specifier, is_require, conditions): (String, String, bool, Vec<String>)| {
            let kind = if is_require { ImportKind::Require } else { ImportKind::Dynamic };
            let import = Import::from_specifier(specifier, kind);
            let target = resolve_import(get_test_script(store.data())?, &importer, &import, conditions);
            let target =
                target.unwrap_or_else(|| ImportTarget::Unresolved(format_runtime_import_error(&import.specifier)));
            Ok((target.to_json().to_string(),))
        },
    )?;
    loader.func_wrap("compile-module", |store, (path, source): (String, Vec<u8>)| {
        let script = get_test_script(store.data())?;
        let host_path = script.roots.to_host_path(Path::new(&path));
        let host_path = host_path.ok_or_else(|| format_err!("the path of a module is not a guest path"))?;
        Ok((script.generate_late_bundle(&host_path, &source).map_err(|error| error.to_string()),))
    })
}

fn get_test_script(state: &GuestState) -> Result<&Script> {
    let script = state.entry_point.downcast_ref::<Script>().filter(|script| script.get_kind() == ScriptKind::TestFiles);
    script.ok_or_else(|| format_err!("only a test file can load a module at run time"))
}

/// Every failure gives `None`, so that the result reveals nothing about the files outside `roots`.
fn resolve_import(script: &Script, importer: &str, import: &Import, conditions: Vec<String>) -> Option<ImportTarget> {
    if importer.len().max(import.specifier.len()) > MAX_PATH_BYTES {
        return None;
    }
    let importer = script.roots.to_host_path(Path::new(importer))?;
    // A resolver caches every path that it is asked for, so one that outlived the call could grow without bound.
    let resolver = ImportResolver::new(&script.roots, ScriptKind::TestFiles, conditions);
    Some(match resolver.resolve_import(&importer, import).ok()? {
        ResolvedImport::File(path) => ImportTarget::Module(format_guest_path(&path, &script.roots)),
        ResolvedImport::Builtin(name) => ImportTarget::Builtin(name),
        ResolvedImport::Empty => ImportTarget::Empty,
    })
}
