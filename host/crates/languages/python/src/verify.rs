//! Rejects a scenario that is certain to fail when it is imported.

use std::collections::HashSet;

use tapgate_config::text;
use tapgate_diagnostics::{Diagnostic, ErrorCode, SourceLocation, suggest_name};

use crate::error_codes;
use crate::script::{Lookup, Module, Script};
use crate::translation::{Import, SourceError, Span, Translation};

/// `translations` has one element for each module of `script`.
pub fn verify_script(script: &Script, translations: &[Translation]) -> Result<(), Diagnostic> {
    let mut pending = vec![0];
    let mut visited = HashSet::from([0]);
    while let Some(index) = pending.pop() {
        let module = &script.modules[index];
        let translation = &translations[index];
        check_source_error(module, error_codes::SYNTAX, translation.syntax_error.as_ref())?;
        check_source_error(module, error_codes::LINT, translation.lint_error.as_ref())?;
        check_source_error(module, error_codes::LINT, translation.entry_lint_error.as_ref().filter(|_| index == 0))?;
        // A library's function can import an optional dependency and never be called.
        let is_library = !module.is_first_party || module.package_directory.is_some() || module.name.contains('.');
        for import in translation.imports.iter().filter(|import| !(import.is_in_function && is_library)) {
            let indices = resolve_import(script, translations, module, import)
                .map_err(|error| error.with_location(locate_span(module, import.span)))?;
            pending.extend(indices.into_iter().filter(|&index| visited.insert(index)));
        }
    }
    if translations[0].lacks_name("run") {
        let location = locate_span(&script.modules[0], Span { line: 1, column: 1, end_column: Some(1) });
        let error = Diagnostic::new(error_codes::ENTRY_POINT, "the scenario has no entry point");
        return Err(error.with_location(location).with_help("add `def run():`, or a test function for pytest"));
    }
    Ok(())
}

fn check_source_error(module: &Module, code: ErrorCode, error: Option<&SourceError>) -> Result<(), Diagnostic> {
    let Some(SourceError { span, message, help }) = error else { return Ok(()) };
    Err(Diagnostic { help: help.clone(), ..Diagnostic::new(code, message) }.with_location(locate_span(module, *span)))
}

/// Returns the indices of the modules that `import` executes.
fn resolve_import(
    script: &Script,
    translations: &[Translation],
    importer: &Module,
    import: &Import,
) -> Result<Vec<usize>, Diagnostic> {
    let create_error =
        |message: &str| Diagnostic { help: import.help.clone(), ..Diagnostic::new(error_codes::IMPORT, message) };
    if let Some(message) = &import.built_in_error {
        let mut error = create_error(message);
        if let Some(&Lookup::Found(index)) = script.lookups.get(&import.module).filter(|_| import.name.is_some()) {
            let path = &script.modules[index].path;
            let shadowing_help = format!("the standard library's `{}` shadows {path}; rename that file", import.module);
            error.help = Some(error.help.into_iter().chain([shadowing_help]).collect::<Vec<_>>().join("\n"));
        }
        return Err(error);
    }
    let name = importer.resolve_import_name(import.level, &import.module).ok_or_else(|| {
        create_error("the sandbox does not offer relative imports beyond the top-level package")
            .with_help("use an absolute import, which searches the scenario's directory and its parents inside `roots`")
    })?;
    let mut indices: Vec<usize> = Vec::new();
    for prefix in name.match_indices('.').map(|(offset, _)| &name[..offset]).chain([name.as_str()]) {
        match find_module(script, prefix)? {
            Some(index) => indices.push(index),
            // An installed package can create its submodules at run time, as `six` does.
            None if indices.last().is_some_and(|&parent| !script.modules[parent].is_first_party) => return Ok(indices),
            None => return Err(create_error(&format!("cannot find the module `{prefix}`"))),
        }
    }
    if let Some((attribute, &parent)) = import.name.as_ref().zip(indices.last()) {
        match find_module(script, &format!("{name}.{attribute}"))? {
            Some(submodule) => indices.push(submodule),
            None if script.modules[parent].file.is_none() => {
                return Err(create_error(&format!("cannot find the module `{name}.{attribute}`")));
            }
            None if translations[parent].lacks_name(attribute) => {
                let suggestion = suggest_name(attribute, translations[parent].names.iter().flatten());
                return Err(create_error(&format!("`{name}` has no `{attribute}`")).with_help(suggestion));
            }
            None => {}
        }
    }
    Ok(indices)
}

fn find_module(script: &Script, name: &str) -> Result<Option<usize>, Diagnostic> {
    match script.lookups.get(name) {
        Some(&Lookup::Found(index)) => Ok(Some(index)),
        Some(Lookup::Failed(cause)) => {
            let error = Diagnostic { code: error_codes::IMPORT, ..cause.clone() };
            Err(error.with_context(format_args!("the sandbox does not offer `{name}`")))
        }
        Some(Lookup::Missing) | None => Ok(None),
    }
}

fn locate_span(module: &Module, span: Span) -> SourceLocation {
    // Python also ends a line at a lone carriage return.
    let source = text::decode_lossy(&module.source).replace("\r\n", "\n").replace('\r', "\n");
    let line_offset: usize = source.split_inclusive('\n').take(span.line.saturating_sub(1)).map(str::len).sum();
    let line = source[line_offset..].lines().next().unwrap_or_default();
    let to_offset = |column: usize| {
        line_offset + line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |(offset, _)| offset)
    };
    SourceLocation::from_span(
        &module.path,
        &source,
        to_offset(span.column)..to_offset(span.end_column.unwrap_or(usize::MAX)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render_lint_error(source: &str, span: Span) -> String {
        let module = Module { path: "a.py".into(), source: source.into(), ..Module::default() };
        let lint_error = Some(SourceError { span, message: "always true".into(), help: Some("compare".into()) });
        let script = Script { modules: vec![module], ..Script::default() };
        let error = verify_script(&script, &[Translation { lint_error, ..Translation::default() }]).unwrap_err();
        assert_eq!(error.code, error_codes::LINT);
        error.to_string()
    }

    #[test]
    fn span_is_underlined_with_any_line_ending() {
        for line_ending in ["\n", "\r\n", "\r"] {
            let source = ["\u{feff}x = 1", "é; assert 1", ""].join(line_ending);
            let expected = "a.py:2:4: always true\n  |\n2 | é; assert 1\n  |    ^^^^^^\n  |\n  = help: compare";
            assert_eq!(render_lint_error(&source, Span { line: 2, column: 4, end_column: Some(10) }), expected);
        }
    }

    #[test]
    fn span_outside_the_source_is_clamped() {
        let rendered = render_lint_error("x = 1", Span { line: 9, column: 0, end_column: None });
        assert!(rendered.starts_with("a.py:1:6: always true"), "{rendered}");
    }
}
