//! The imports and exports of a module, after its types are stripped.

use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, SPAN};

#[derive(Debug, Default)]
pub struct Outline {
    pub imports: Vec<Import>,
    pub exports: Vec<String>,
    /// The specifiers of `export * from`.
    pub reexports: Vec<String>,
    /// The span of a default export whose syntax shows that it is not a function.
    pub uncallable_default_export: Option<Span>,
    /// A statement calls `test`, `it`, `describe` or `suite`, or one of their members.
    pub declares_tests: bool,
}

#[derive(Debug)]
pub struct Import {
    pub specifier: String,
    /// The span of the specifier.
    pub span: Span,
    pub kind: ImportKind,
    pub names: Vec<(String, Span)>,
    /// It is inside a `try` block, so the module may continue without it.
    pub is_optional: bool,
}

impl Import {
    /// Creates an import that is in no source file.
    pub fn from_specifier(specifier: String, kind: ImportKind) -> Self {
        Self { specifier, span: SPAN, kind, names: Vec::new(), is_optional: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImportKind {
    Static,
    Dynamic,
    Require,
}

pub fn read_outline(program: &Program) -> Outline {
    let mut reader = OutlineReader { outline: Outline::default(), try_depth: 0 };
    reader.visit_program(program);
    reader.outline
}

struct OutlineReader {
    outline: Outline,
    try_depth: usize,
}

impl OutlineReader {
    fn add_import(&mut self, source: &StringLiteral, kind: ImportKind, names: Vec<(String, Span)>) {
        let specifier = source.value.display().to_string();
        self.outline.imports.push(Import {
            specifier,
            span: source.span,
            kind,
            names,
            is_optional: self.try_depth > 0,
        });
    }
}

/// Whether `callee` has a form such as `test`, `it.skip` or `describe.each(rows)`.
fn is_test_function(callee: &Expression) -> bool {
    match callee {
        Expression::Identifier(identifier) => matches!(identifier.name.as_str(), "test" | "it" | "describe" | "suite"),
        Expression::StaticMemberExpression(member) => is_test_function(&member.object),
        Expression::CallExpression(call) => is_test_function(&call.callee),
        Expression::TaggedTemplateExpression(template) => is_test_function(&template.tag),
        _ => false,
    }
}

impl<'a> Visit<'a> for OutlineReader {
    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        let names = import.specifiers.iter().flatten().filter_map(|specifier| {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => named.imported.name().to_string(),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default".into(),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => return None,
            };
            Some((name, specifier.span()))
        });
        self.add_import(&import.source, ImportKind::Static, names.collect());
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        if let Expression::StringLiteral(source) = &import.source {
            self.add_import(source, ImportKind::Dynamic, Vec::new());
        }
        walk::walk_import_expression(self, import);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let Some(source) = call.common_js_require() {
            self.add_import(source, ImportKind::Require, Vec::new());
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_expression_statement(&mut self, statement: &ExpressionStatement<'a>) {
        if let Expression::CallExpression(call) = &statement.expression {
            self.outline.declares_tests |= is_test_function(&call.callee);
        }
        walk::walk_expression_statement(self, statement);
    }

    fn visit_try_statement(&mut self, statement: &TryStatement<'a>) {
        self.try_depth += 1;
        walk::walk_try_statement(self, statement);
        self.try_depth -= 1;
    }

    fn visit_export_specifier(&mut self, specifier: &ExportSpecifier<'a>) {
        self.outline.exports.push(specifier.exported.name().to_string());
    }

    fn visit_export_from_declaration(&mut self, export: &ExportFromDeclaration<'a>) {
        self.add_import(&export.source, ImportKind::Static, Vec::new());
        walk::walk_export_from_declaration(self, export);
    }

    fn visit_export_all_declaration(&mut self, export: &ExportAllDeclaration<'a>) {
        self.add_import(&export.source, ImportKind::Static, Vec::new());
        match &export.exported {
            Some(name) => self.outline.exports.push(name.name().to_string()),
            None => self.outline.reexports.push(export.source.value.display().to_string()),
        }
    }

    fn visit_export_declaration(&mut self, export: &ExportDeclaration<'a>) {
        let bindings = match &export.declaration {
            Declaration::VariableDeclaration(variables) => {
                variables.declarations.iter().flat_map(|variable| variable.id.get_binding_identifiers()).collect()
            }
            other => Vec::from_iter(other.id()),
        };
        self.outline.exports.extend(bindings.iter().map(|binding| binding.name.to_string()));
        walk::walk_export_declaration(self, export);
    }

    fn visit_export_default_declaration(&mut self, export: &ExportDefaultDeclaration<'a>) {
        use ExportDefaultDeclarationKind::{ArrayExpression, ClassDeclaration, ObjectExpression};
        self.outline.exports.push("default".into());
        if matches!(export.declaration, ArrayExpression(_) | ClassDeclaration(_) | ObjectExpression(_))
            || export.declaration.as_expression().is_some_and(Expression::is_literal)
        {
            self.outline.uncallable_default_export = Some(export.span);
        }
        walk::walk_export_default_declaration(self, export);
    }
}
