//! Finds the unsupported modules and APIs that the author's files name, for `tapgate check`.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;

use oxc::allocator::Allocator;
use oxc::ast::ast::*;
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::{Scoping, SemanticBuilder, SymbolId};
use oxc::span::GetSpan;
use tapgate_diagnostics::Diagnostic;

use crate::builtins::{self, GLOBAL_OBJECT};
use crate::compile::{FileFormat, parse_program, run_with_parser_stack};
use crate::compile_error::CompileError;
use crate::error_codes;
use crate::linked_module::{ImportTarget, LinkedModule};
use crate::script::Script;

/// The matchers that need a snapshot file. They are members of a call's result, which no `ApiPath` can denote.
const SNAPSHOT_MATCHERS: [&str; 3] = ["toMatchSnapshot", "toMatchFileSnapshot", "toThrowErrorMatchingSnapshot"];

/// The depth to which the engine describes its unsupported APIs.
const MAX_MEMBER_DEPTH: usize = 3;

pub fn list_unsupported_uses(script: &Script) -> Vec<Diagnostic> {
    let mut diagnostics = script.deferred_errors.clone();
    for linked in script.modules.iter().filter(|linked| !linked.is_package()) {
        let mut errors = list_unsupported_imports(linked);
        let api_errors =
            run_with_parser_stack(&linked.module.source, AssertUnwindSafe(|| list_unsupported_apis(linked)));
        // The module has been compiled, so it parses.
        errors.extend(api_errors.unwrap_or_default());
        errors.sort_by_key(|error| error.span.start);
        diagnostics.extend(errors.into_iter().map(|error| linked.locate_error(error)));
    }
    diagnostics
}

fn list_unsupported_imports(linked: &LinkedModule) -> Vec<CompileError> {
    let errors = linked.outline().imports.iter().filter_map(|import| {
        let name = find_builtin(linked, &import.specifier).filter(|name| !builtins::is_implemented(name))?;
        let message = format!("the sandbox does not offer the module \"{}\"", import.specifier);
        let error = CompileError::new(error_codes::UNSUPPORTED_API, import.span, message);
        Some(error.with_help(builtins::suggest_alternative(name)))
    });
    errors.collect()
}

fn list_unsupported_apis(linked: &LinkedModule) -> Result<Vec<CompileError>, CompileError> {
    let Some(FileFormat::Script(source_type)) = FileFormat::from_path(&linked.module.path) else {
        return Ok(Vec::new());
    };
    let allocator = Allocator::default();
    let program = parse_program(&allocator, &linked.module.source, source_type)?;
    let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
    let mut finder = ApiFinder { linked, scoping, bindings: HashMap::new(), errors: Vec::new() };
    finder.visit_program(&program);
    Ok(finder.errors)
}

fn find_builtin<'m>(linked: &'m LinkedModule, specifier: &str) -> Option<&'m str> {
    match linked.import_targets.get(specifier)? {
        ImportTarget::Builtin(name) => Some(name),
        _ => None,
    }
}

/// A built-in module or the global object, and the names of the properties that lead from it to a value.
#[derive(Clone)]
struct ApiPath<'m> {
    module: &'m str,
    members: Vec<String>,
}

impl<'m> ApiPath<'m> {
    fn new(module: &'m str) -> Self {
        Self { module, members: Vec::new() }
    }

    fn with_member(mut self, name: impl ToString) -> Self {
        self.members.push(name.to_string());
        self
    }
}

struct ApiFinder<'m> {
    linked: &'m LinkedModule,
    scoping: Scoping,
    /// The variables that an import or a declaration has bound to a built-in value.
    bindings: HashMap<SymbolId, ApiPath<'m>>,
    errors: Vec<CompileError>,
}

impl<'m> ApiFinder<'m> {
    fn resolve_api_path(&self, expression: &Expression, remaining_depth: usize) -> Option<ApiPath<'m>> {
        match expression.get_inner_expression() {
            Expression::Identifier(identifier) => {
                match self.scoping.get_reference(identifier.reference_id()).symbol_id() {
                    Some(symbol_id) => self.bindings.get(&symbol_id).cloned(),
                    None => Some(ApiPath::new(GLOBAL_OBJECT).with_member(identifier.name.as_str())),
                }
            }
            Expression::StaticMemberExpression(member) => {
                let object = self.resolve_api_path(&member.object, remaining_depth.checked_sub(1)?)?;
                Some(object.with_member(member.property.name.as_str()))
            }
            Expression::CallExpression(call) => {
                let specifier = call.common_js_require()?.value.as_str()?;
                find_builtin(self.linked, specifier).map(ApiPath::new)
            }
            _ => None,
        }
    }

    fn bind_pattern(&mut self, pattern: &BindingPattern, path: &ApiPath<'m>) {
        match pattern {
            BindingPattern::BindingIdentifier(identifier) => {
                self.bindings.insert(identifier.symbol_id(), path.clone());
            }
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    if let PropertyKey::StaticIdentifier(key) = &property.key {
                        self.bind_pattern(&property.value, &path.clone().with_member(key.name.as_str()));
                    }
                }
            }
            _ => {}
        }
    }

    /// Returns whether `expression` denotes an unsupported API.
    fn report_if_unsupported(&mut self, expression: &Expression) -> bool {
        let Some(path) = self.resolve_api_path(expression, MAX_MEMBER_DEPTH) else { return false };
        let member_path = path.members.join(".");
        let Some(remedy) = builtins::find_unsupported_api(path.module, &member_path) else { return false };
        let origin = if path.module == GLOBAL_OBJECT { String::new() } else { format!(" of \"{}\"", path.module) };
        let message = format!("the sandbox does not offer `{member_path}`{origin}");
        let error = CompileError::new(error_codes::UNSUPPORTED_API, expression.span(), message);
        self.errors.push(if remedy.is_empty() { error } else { error.with_help(remedy) });
        true
    }
}

impl<'a> Visit<'a> for ApiFinder<'_> {
    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        let linked = self.linked;
        let Some(module) = import.source.value.as_str().and_then(|specifier| find_builtin(linked, specifier)) else {
            return;
        };
        for specifier in import.specifiers.iter().flatten() {
            let path = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    ApiPath::new(module).with_member(named.imported.name())
                }
                _ => ApiPath::new(module),
            };
            self.bindings.insert(specifier.local().symbol_id(), path);
        }
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let Some(path) = declarator.init.as_ref().and_then(|value| self.resolve_api_path(value, MAX_MEMBER_DEPTH)) {
            self.bind_pattern(&declarator.id, &path);
        }
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        let name = member.property.name.as_str();
        if SNAPSHOT_MATCHERS.contains(&name) {
            let message = format!("the sandbox does not offer `{name}`");
            let error = CompileError::new(error_codes::UNSUPPORTED_API, member.property.span, message);
            self.errors.push(error.with_help("snapshot files are not supported; use an inline snapshot"));
        }
        walk::walk_static_member_expression(self, member);
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let is_feature_test = matches!(expression, Expression::UnaryExpression(unary) if unary.operator.is_typeof());
        if !is_feature_test && !self.report_if_unsupported(expression) {
            walk::walk_expression(self, expression);
        }
    }
}
