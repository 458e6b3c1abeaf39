//! Passes to the SDK three facts that only the source shows: whether an `undefined` result comes
//! from a procedure, whether an expected `undefined` is a literal, and whether a check compares two lookups.
//!
//! A procedure is a function whose `return` statements have no value other than a literal `false`.

use oxc::allocator::{Allocator, ArenaVec, CloneIn, TakeIn};
use oxc::ast::ast::*;
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{Visit, VisitMut, walk_mut};
use oxc::span::SPAN;

/// The last statement of each procedure. `sdk/typescript/src/runtime/procedures.js` looks for it.
const PROCEDURE_MARKER: &str = "tapgate:procedure";
const EQUALITY_CHECKS: [&str; 4] = ["equal", "subset", "sameItems", "contains"];

pub fn annotate_program<'a>(allocator: &'a Allocator, program: &mut Program<'a>) {
    Annotator { allocator, builder: AstBuilder::from_program(allocator, program) }.visit_program(program);
}

struct Annotator<'a> {
    allocator: &'a Allocator,
    builder: AstBuilder<'a>,
}

impl<'a> Annotator<'a> {
    /// Replaces `value` with `helper(value)`, or with `helper(value, extra)`.
    fn wrap_in_helper(&self, helper: &'static str, value: &mut Expression<'a>, extra: Option<Expression<'a>>) {
        let callee = Expression::new_identifier(SPAN, helper, &self.builder);
        let mut arguments = ArenaVec::from_value_in(Argument::from(value.take_in(&self.builder)), &self.builder);
        arguments.extend(extra.map(Argument::from));
        *value = Expression::new_call_expression(SPAN, callee, None, arguments, false, &self.builder);
    }

    fn annotate_attempt(&self, attempt: &mut Expression<'a>) {
        let body = match attempt.get_inner_expression_mut() {
            Expression::FunctionExpression(function) => function.body.as_deref_mut(),
            Expression::ArrowFunctionExpression(arrow) => match &mut arrow.body {
                ArrowFunctionBody::FunctionBody(body) => Some(&mut **body),
                expression_body => return self.annotate_result(expression_body.to_expression_mut()),
            },
            _ => None,
        };
        if let Some(body) = body {
            ReturnAnnotator(self).visit_function_body(body);
        }
    }

    fn annotate_result(&self, result: &mut Expression<'a>) {
        let result = result.get_inner_expression_mut();
        if is_void_expression(result) {
            return self.wrap_in_helper("babelHelpers.trackReturnedVoid", result, None);
        }
        match result {
            Expression::AwaitExpression(awaited) => self.annotate_result(&mut awaited.argument),
            Expression::ConditionalExpression(conditional) => {
                let ConditionalExpression { consequent, alternate, .. } = &mut **conditional;
                // In `isReady ? order : void 0`, the `void` is a missing result.
                for branch in
                    [consequent, alternate].into_iter().filter(|branch| !branch.get_inner_expression().is_void())
                {
                    self.annotate_result(branch);
                }
            }
            Expression::CallExpression(call) => {
                let callee = find_result_source(call).map(|function| function.clone_in(self.allocator));
                self.wrap_in_helper("babelHelpers.trackReturnedCall", result, callee);
            }
            _ => {}
        }
    }
}

impl<'a> VisitMut<'a> for Annotator<'a> {
    fn visit_function_body(&mut self, body: &mut FunctionBody<'a>) {
        walk_mut::walk_function_body(self, body);
        if !find_returns(body).has_value {
            let marker = Expression::new_string_literal(SPAN, PROCEDURE_MARKER, None, &self.builder);
            body.statements.push(Statement::new_expression_statement(SPAN, marker, &self.builder));
        }
    }

    fn visit_call_expression(&mut self, call: &mut CallExpression<'a>) {
        if call.callee_name() == Some("eventually") {
            if let Some(attempt) = call.arguments.first_mut().and_then(Argument::as_expression_mut) {
                self.annotate_attempt(attempt);
            }
        } else if is_equality_check(call)
            && let [actual, expected, ..] = &mut call.arguments[..]
            && let Some(actual) = actual.as_expression()
            && let Some(expected) = expected.as_expression_mut()
        {
            if has_undefined_literal(expected) || is_undefined_literal(actual) {
                self.wrap_in_helper("babelHelpers.allowUndefined", expected, None);
            } else if is_lookup(actual) && is_lookup(expected) {
                self.wrap_in_helper("babelHelpers.rejectNull", expected, None);
            }
        }
        walk_mut::walk_call_expression(self, call);
    }
}

/// Annotates the `return` statements of one function. Expressions and declarations contain only those of others.
struct ReturnAnnotator<'s, 'a>(&'s Annotator<'a>);

impl<'a> VisitMut<'a> for ReturnAnnotator<'_, 'a> {
    fn visit_expression(&mut self, _: &mut Expression<'a>) {}

    fn visit_declaration(&mut self, _: &mut Declaration<'a>) {}

    fn visit_return_statement(&mut self, statement: &mut ReturnStatement<'a>) {
        if let Some(result) = &mut statement.argument {
            self.0.annotate_result(result);
        }
    }
}

/// What the `return` statements of one function return.
#[derive(Default)]
struct ReturnSummary {
    has_false: bool,
    has_value: bool,
}

impl<'a> Visit<'a> for ReturnSummary {
    fn visit_expression(&mut self, _: &Expression<'a>) {}

    fn visit_declaration(&mut self, _: &Declaration<'a>) {}

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        match &statement.argument {
            None => {}
            Some(Expression::BooleanLiteral(literal)) if !literal.value => self.has_false = true,
            Some(_) => self.has_value = true,
        }
    }
}

fn find_returns(body: &FunctionBody) -> ReturnSummary {
    let mut summary = ReturnSummary::default();
    summary.visit_function_body(body);
    summary
}

/// Whether an expression has no result by its form, such as `items.forEach(…)` or `step(name, () => {…})`.
fn is_void_expression(expression: &Expression) -> bool {
    let Expression::CallExpression(call) = expression else { return expression.is_void() };
    let mut arguments = call.arguments.iter().filter_map(Argument::as_expression);
    match call.callee_name() {
        Some("forEach" | "assert") => true,
        Some("step" | "eventually" | "map") => arguments.any(is_void_function),
        Some("then") => call.arguments.len() == 1 && arguments.any(is_void_function),
        Some("all") => arguments.next().is_some_and(is_void_expression),
        _ => false,
    }
}

fn is_void_function(expression: &Expression) -> bool {
    let body = match expression {
        Expression::FunctionExpression(function) => function.body.as_deref(),
        Expression::ArrowFunctionExpression(arrow) => arrow.body.as_function_body(),
        _ => None,
    };
    body.map(find_returns).is_some_and(|returns| !returns.has_value && !returns.has_false)
}

/// Returns the function whose result `call` yields, if it is a property path. `step` yields that of its body.
fn find_result_source<'b, 'a>(call: &'b CallExpression<'a>) -> Option<&'b Expression<'a>> {
    let function = match &call.arguments[..] {
        [_, body] if call.callee.is_specific_id("step") => match body.as_expression()? {
            Expression::ArrowFunctionExpression(arrow) if arrow.params.parameters_count() == 0 && !arrow.r#async => {
                let Expression::CallExpression(inner_call) = arrow.body.as_expression()? else { return None };
                &inner_call.callee
            }
            function => function,
        },
        _ => &call.callee,
    };
    is_property_path(function).then_some(function)
}

/// Whether it has the form `a.b.c`, which can be evaluated a second time.
fn is_property_path(expression: &Expression) -> bool {
    match expression {
        Expression::Identifier(_) | Expression::ThisExpression(_) => true,
        Expression::StaticMemberExpression(member) => is_property_path(&member.object),
        _ => false,
    }
}

fn is_equality_check(call: &CallExpression) -> bool {
    let Expression::StaticMemberExpression(member) = &call.callee else { return false };
    let object_name = match &member.object {
        Expression::Identifier(object) => object.name.as_str(),
        // `tapgate.check`, after a namespace import.
        Expression::StaticMemberExpression(object) => object.property.name.as_str(),
        _ => return false,
    };
    matches!(object_name, "check" | "must") && EQUALITY_CHECKS.contains(&member.property.name.as_str())
}

/// Whether `expression` is a call such as `response.header(name)` or `headers.get(name)`, which gives null on a miss.
fn is_lookup(expression: &Expression) -> bool {
    let Expression::CallExpression(call) = expression.get_inner_expression() else { return false };
    matches!(call.callee_name(), Some("header" | "get"))
}

fn is_undefined_literal(expression: &Expression) -> bool {
    let expression = expression.get_inner_expression();
    expression.is_undefined() || expression.is_void_0()
}

fn has_undefined_literal(expression: &Expression) -> bool {
    match expression.get_inner_expression() {
        Expression::ArrayExpression(array) => {
            array.elements.iter().filter_map(ArrayExpressionElement::as_expression).any(has_undefined_literal)
        }
        Expression::ObjectExpression(object) => object.properties.iter().any(|property| {
            matches!(property, ObjectPropertyKind::ObjectProperty(property) if has_undefined_literal(&property.value))
        }),
        Expression::ConditionalExpression(conditional) => {
            has_undefined_literal(&conditional.consequent) || has_undefined_literal(&conditional.alternate)
        }
        other => is_undefined_literal(other),
    }
}
