//! The rewrites that run before and after oxc's transforms.

use oxc::allocator::{Allocator, ArenaVec, CloneIn, TakeIn};
use oxc::ast::ast::*;
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{Visit, VisitMut, walk, walk_mut};
use oxc::span::{GetSpan, SPAN};

use crate::compile_error::CompileError;
use crate::error_codes;

/// Rejects syntax that the engine does not implement. It also splits `import a, * as b` into two
/// declarations, because oxc's module transform drops `a`.
pub fn preprocess_program<'a>(allocator: &'a Allocator, program: &mut Program<'a>) -> Result<(), CompileError> {
    let mut finder = UnsupportedSyntaxFinder { first_error: None };
    finder.visit_program(program);
    program.hashbang = None;

    let mut namespace_imports = Vec::new();
    for statement in &mut program.body {
        if let Statement::ImportDeclaration(import) = statement
            && let Some([_, ImportDeclarationSpecifier::ImportNamespaceSpecifier(_)]) =
                import.specifiers.as_ref().map(|specifiers| specifiers.as_slice())
        {
            let mut namespace_import = import.clone_in(allocator);
            import.specifiers.as_mut().and_then(|specifiers| specifiers.pop());
            namespace_import.specifiers.as_mut().map(|specifiers| specifiers.remove(0));
            namespace_imports.push(Statement::ImportDeclaration(namespace_import));
        }
    }
    program.body.extend(namespace_imports);
    finder.first_error.map_or(Ok(()), Err)
}

struct UnsupportedSyntaxFinder {
    first_error: Option<CompileError>,
}

impl<'a> Visit<'a> for UnsupportedSyntaxFinder {
    fn visit_decorator(&mut self, decorator: &Decorator<'a>) {
        let message = "the sandbox does not offer decorators";
        self.first_error.get_or_insert(CompileError::new(error_codes::UNSUPPORTED, decorator.span, message));
    }

    fn visit_accessor_property(&mut self, property: &AccessorProperty<'a>) {
        let error = CompileError::new(error_codes::UNSUPPORTED, property.span, "the sandbox does not offer `accessor`");
        self.first_error.get_or_insert(error.with_help("use a plain field"));
    }

    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        if declaration.kind == VariableDeclarationKind::AwaitUsing {
            let message = "the sandbox does not offer `await using`";
            let error = CompileError::new(error_codes::UNSUPPORTED, declaration.span, message);
            self.first_error.get_or_insert(error.with_help("use `using`, or try and finally"));
        }
        walk::walk_variable_declaration(self, declaration);
    }
}

/// A variable that the bundle declares around every module.
pub const LAST_ARGUMENT: &str = "__tapgate_last__";

/// Passes the operands of `await`, `void` and `throw` through the SDK, and gives each call its own position.
/// Only top-level `await` remains at this stage.
pub fn instrument_program<'a>(allocator: &'a Allocator, program: &mut Program<'a>) {
    Instrumenter(AstBuilder::from_program(allocator, program)).visit_program(program);
}

struct Instrumenter<'a>(AstBuilder<'a>);

impl<'a> Instrumenter<'a> {
    fn create_helper_call(&self, helper: &'static str, span: Span, value: &mut Expression<'a>) -> Expression<'a> {
        // The code generator prints an identifier verbatim, including a dot.
        let callee = Expression::new_identifier(SPAN, helper, &self.0);
        let arguments = ArenaVec::from_value_in(Argument::from(value.take_in(&self.0)), &self.0);
        Expression::new_call_expression(span, callee, None, arguments, false, &self.0)
    }

    /// The engine attributes a call to the expression that it evaluated last, which can be on another line.
    /// `f(a, b)` therefore becomes `f(a, (last = b, last))`, with the final identifier mapped to `span`.
    fn set_call_position(&self, span: Span, arguments: &mut [Argument<'a>]) {
        let last = match arguments.last_mut().filter(|_| !span.is_empty()) {
            Some(Argument::SpreadElement(spread)) => &mut spread.argument,
            Some(argument) => argument.to_expression_mut(),
            None => return,
        };
        let mut value = last.take_in(&self.0);
        if value.is_anonymous_function_definition() {
            // An assignment would name the function.
            value = Expression::new_sequence_expression(
                SPAN,
                [Expression::new_null_literal(SPAN, &self.0), value],
                &self.0,
            );
        }
        let target = AssignmentTarget::new_assignment_target_identifier(SPAN, LAST_ARGUMENT, &self.0);
        let store = Expression::new_assignment_expression(SPAN, AssignmentOperator::Assign, target, value, &self.0);
        let load = Expression::new_identifier(span, LAST_ARGUMENT, &self.0);
        *last = Expression::new_sequence_expression(SPAN, [store, load], &self.0);
    }
}

impl<'a> VisitMut<'a> for Instrumenter<'a> {
    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        walk_mut::walk_expression(self, expression);
        if let Expression::AwaitExpression(await_expression) = expression {
            *expression =
                self.create_helper_call("babelHelpers.waitFor", await_expression.span, &mut await_expression.argument);
        }
    }

    fn visit_unary_expression(&mut self, unary: &mut UnaryExpression<'a>) {
        walk_mut::walk_unary_expression(self, unary);
        if unary.operator == UnaryOperator::Void && !unary.argument.is_literal() {
            unary.argument = self.create_helper_call("babelHelpers.background", unary.span, &mut unary.argument);
        }
    }

    fn visit_call_expression(&mut self, call: &mut CallExpression<'a>) {
        let span = match &call.callee {
            Expression::StaticMemberExpression(member) if member.object.is_call_expression() => member.property.span,
            callee => callee.span(),
        };
        walk_mut::walk_call_expression(self, call);
        self.set_call_position(span, &mut call.arguments);
    }

    fn visit_new_expression(&mut self, new: &mut NewExpression<'a>) {
        walk_mut::walk_new_expression(self, new);
        self.set_call_position(new.callee.span(), &mut new.arguments);
    }

    fn visit_throw_statement(&mut self, statement: &mut ThrowStatement<'a>) {
        walk_mut::walk_throw_statement(self, statement);
        if !statement.span.is_empty() {
            statement.argument =
                self.create_helper_call("babelHelpers.thrown", statement.span, &mut statement.argument);
        }
    }
}
