//! Compiles one file to the body of a function that the engine can call.
//!
//! The engine cannot load modules after it is built, and its promises are implemented by the SDK. Types
//! are therefore stripped, imports become calls, and async functions become generators.

use std::panic::{self, UnwindSafe};
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::Program;
use oxc::codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc::diagnostics::Diagnostics;
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::SemanticBuilder;
use oxc::span::{SPAN, SourceType, Span};
use oxc::transformer::{HelperLoaderMode, JsxOptions, TransformOptions, Transformer};
use oxc::transformer_plugins::ModuleRunnerTransform;

use crate::compile_error::CompileError;
use crate::outline::{Outline, read_outline};
use crate::{annotate, error_codes, nesting, rewrite};

const MAX_DEPTH: usize = 50_000;
/// Code up to this depth gets a smaller stack, which fits under a limit on virtual memory.
const TYPICAL_DEPTH: usize = 3_500;
const STACK_BYTES_PER_LEVEL: usize = 16 << 10;

#[derive(Clone, Copy)]
pub enum FileFormat {
    Script(SourceType),
    Json,
}

impl FileFormat {
    pub fn from_path(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "ts" | "mts" => Self::Script(SourceType::ts().with_module(true)),
            "mjs" => Self::Script(SourceType::mjs()),
            "js" => Self::Script(SourceType::unambiguous()),
            "cts" => Self::Script(SourceType::ts().with_unambiguous(true)),
            "cjs" => Self::Script(SourceType::cjs()),
            "json" => Self::Json,
            _ => return None,
        })
    }
}

#[derive(Debug, Default)]
pub struct CompiledModule {
    pub code: String,
    pub is_commonjs: bool,
    pub outline: Outline,
    /// Sorted by `generated`.
    pub mappings: Vec<Mapping>,
}

/// Each position is a line and a column in UTF-16 code units, both counted from 0.
#[derive(Debug)]
pub struct Mapping {
    pub generated: (u32, u32),
    pub original: (u32, u32),
}

pub fn compile_module(path: &Path, source: &str, format: FileFormat) -> Result<CompiledModule, CompileError> {
    let FileFormat::Script(source_type) = format else { return compile_json(source) };
    run_with_parser_stack(source, || compile_script(path, source, source_type))
}

/// Calls `process` on a stack that is large enough to parse and visit `source`.
pub fn run_with_parser_stack<T>(
    source: &str,
    process: impl FnOnce() -> Result<T, CompileError> + UnwindSafe,
) -> Result<T, CompileError> {
    let is_shallow = nesting::find_excess_depth(source.as_bytes(), TYPICAL_DEPTH).is_none();
    if !is_shallow && let Some(offset) = nesting::find_excess_depth(source.as_bytes(), MAX_DEPTH) {
        let message = format!("the code nests more than {MAX_DEPTH} levels deep");
        let error = CompileError::new(error_codes::LIMIT, Span::empty(offset as u32), message);
        return Err(error.with_help("split the expression into several statements"));
    }
    let depth = source.len().min(if is_shallow { TYPICAL_DEPTH } else { MAX_DEPTH });
    let stack_bytes = depth * STACK_BYTES_PER_LEVEL + (1 << 20);
    panic::catch_unwind(|| stacker::maybe_grow(stack_bytes, stack_bytes, process))
        .unwrap_or_else(|_| Err(CompileError::new(error_codes::UNSUPPORTED, SPAN, "the compiler failed on this file")))
}

pub fn parse_program<'a>(
    allocator: &'a Allocator,
    source: &'a str,
    source_type: SourceType,
) -> Result<Program<'a>, CompileError> {
    let options = ParseOptions {
        parse_regular_expression: true,
        allow_return_outside_function: !source_type.is_module(),
        ..ParseOptions::default()
    };
    let parsed = Parser::new(allocator, source, source_type).with_options(options).parse();
    check_diagnostics(&parsed.diagnostics)?;
    Ok(parsed.program)
}

fn compile_script(path: &Path, source: &str, source_type: SourceType) -> Result<CompiledModule, CompileError> {
    let allocator = Allocator::default();
    let mut program = parse_program(&allocator, source, source_type)?;
    let is_commonjs = !program.source_type.is_module();

    rewrite::preprocess_program(&allocator, &mut program)?;
    annotate::annotate_program(&allocator, &mut program);
    lower_program(&allocator, path, &mut program)?;
    let outline = read_outline(&program);
    let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
    ModuleRunnerTransform::new().transform(&allocator, &mut program, scoping);
    rewrite::instrument_program(&allocator, &mut program);

    let options = CodegenOptions {
        comments: CommentOptions::disabled(),
        source_map_path: Some(path.into()),
        ..CodegenOptions::default()
    };
    let generated = Codegen::new().with_options(options).build(&program);
    let tokens = generated.map.iter().flat_map(|map| map.get_tokens()).filter(|token| token.get_source_id().is_some());
    let mappings = tokens.map(|token| Mapping {
        generated: (token.get_dst_line(), token.get_dst_col()),
        original: (token.get_src_line(), token.get_src_col()),
    });
    let mut mappings: Vec<_> = mappings.collect();
    // The code generator repeats the last mapping on each line of generated code, such as an async function's
    // wrapper. Stack frames on those lines must not count as the author's.
    mappings.dedup_by_key(|mapping| mapping.original);
    Ok(CompiledModule { mappings, code: generated.code, is_commonjs, outline })
}

/// Strips types and converts async functions to generators.
fn lower_program<'a>(allocator: &'a Allocator, path: &Path, program: &mut Program<'a>) -> Result<(), CompileError> {
    let analysis = SemanticBuilder::new_compiler().with_enum_eval(true).with_check_syntax_error(true).build(program);
    check_diagnostics(&analysis.diagnostics)?;
    let scoping = analysis.semantic.into_scoping();

    let mut options = TransformOptions { jsx: JsxOptions::disable(), ..TransformOptions::default() };
    options.env.es2017.async_to_generator = true;
    options.env.es2018.async_generator_functions = true;
    options.helper_loader.mode = HelperLoaderMode::External;
    check_diagnostics(&Transformer::new(allocator, path, &options).build_with_scoping(scoping, program).diagnostics)
}

/// Fails with the first error in `diagnostics`.
fn check_diagnostics(diagnostics: &Diagnostics) -> Result<(), CompileError> {
    let Some(error) = diagnostics.errors().next() else { return Ok(()) };
    let primary_label = error.labels.iter().find(|label| label.primary());
    let label = primary_label.or_else(|| error.labels.iter().max_by_key(|label| label.offset()));
    let span = label.map_or(SPAN, |label| Span::sized(label.offset(), label.len()));
    let compile_error = CompileError::new(error_codes::SYNTAX, span, format!("syntax error: {}", error.message));
    Err(error.help.iter().fold(compile_error, CompileError::with_help))
}

fn compile_json(source: &str) -> Result<CompiledModule, CompileError> {
    if let Err(error) = serde_json::from_str::<&serde_json::value::RawValue>(source) {
        let line_offset: usize = source.split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
        let span = Span::empty((line_offset + error.column().saturating_sub(1)) as u32);
        return Err(CompileError::new(error_codes::SYNTAX, span, format!("this is not JSON: {error}")));
    }
    let code = format!("module.exports = babelHelpers.parseJson({});\n", serde_json::Value::from(source));
    Ok(CompiledModule { code, is_commonjs: true, ..CompiledModule::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compile_to_error(name: &str, source: &str) -> CompileError {
        let path = Path::new(name);
        compile_module(path, source, FileFormat::from_path(path).unwrap()).unwrap_err()
    }

    #[test]
    fn errors_have_a_code_and_a_span() {
        for (name, source, expected_code, expected_text) in [
            ("a.ts", "const b = (;", error_codes::SYNTAX, ";"),
            ("a.js", "let total;\nlet total;", error_codes::SYNTAX, "total"),
            ("a.ts", "@sealed class A {}", error_codes::UNSUPPORTED, "@sealed"),
            ("a.json", "{ 1 }", error_codes::SYNTAX, ""),
        ] {
            let error = compile_to_error(name, source);
            assert_eq!(error.diagnostic.code, expected_code, "{source}");
            assert_eq!(error.span.source_text(source), expected_text, "{source}");
        }
    }

    #[test]
    fn error_is_rendered_with_its_source_line() {
        let source = "let a;\n@sealed class A {}";
        let rendered = compile_to_error("a.ts", source).into_diagnostic("a.ts", source).to_string();
        let expected = "a.ts:2:1: the sandbox does not offer decorators\n  |\n2 | @sealed class A {}\n  | ^^^^^^^";
        assert_eq!(rendered, expected);
    }
}
