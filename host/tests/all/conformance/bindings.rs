//! Generates `sdk/typescript/bindings.d.ts`, against which `deno check` checks the SDK's host calls.
//!
//! The types follow the mapping of componentize-qjs, which has no generator of its own.

use std::{env, fs};

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use wit_parser::{Function, FunctionKind, Handle, InterfaceId, Resolve, Type, TypeDefKind, TypeId, TypeOwner};

use crate::support::get_repository_root;

const DECLARATIONS_PATH: &str = "sdk/typescript/bindings.d.ts";
const ENGINE_WIT_DIRECTORY: &str = "host/crates/languages/typescript/wit";
const UPDATE_VARIABLE: &str = "TAPGATE_UPDATE_GENERATED";

const HEADER: &str = "\
// Generated from the WIT by host/tests/all/conformance/bindings.rs. To update it, run
// `TAPGATE_UPDATE_GENERATED=1 cargo test -p tapgate --test all conformance::bindings`.
//
// componentize-qjs provides each interface as a module. A function whose WIT result is a `result`
// returns the value, or throws an Error whose `payload` is the WIT error.
// deno-fmt-ignore-file
";

fn generate_declarations(resolve: &Resolve) -> String {
    let mut modules: Vec<_> = resolve.interfaces.iter().map(|(id, _)| format_module(resolve, id)).collect();
    modules.sort();
    format!("{HEADER}\n{}", modules.join("\n"))
}

fn format_module(resolve: &Resolve, interface_id: InterfaceId) -> String {
    let interface = &resolve.interfaces[interface_id];
    let mut lines = Vec::new();
    let mut members = Vec::new();
    for (name, &type_id) in &interface.types {
        let name = name.to_upper_camel_case();
        if matches!(resolve.types[type_id].kind, TypeDefKind::Resource) {
            let methods = interface.functions.values().filter(|function| function.kind.resource() == Some(type_id));
            lines.extend(format_class(resolve, &name, methods.collect()));
            members.push(format!("  readonly {name}: typeof {name};"));
        } else {
            lines.push(format!("export type {name} = {};", format_definition(resolve, type_id)));
        }
    }
    let functions = interface.functions.values().filter(|function| function.kind.resource().is_none());
    members.extend(functions.map(|function| format!("  {};", format_signature(resolve, function))));
    if !members.is_empty() {
        lines.push("const bindings: {".into());
        lines.extend(members);
        lines.extend(["};".into(), "export default bindings;".into()]);
    }
    let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    format!("declare module \"{}\" {{\n{body}}}\n", resolve.id_of(interface_id).unwrap())
}

fn format_class(resolve: &Resolve, name: &str, functions: Vec<&Function>) -> Vec<String> {
    // The private field makes the type nominal, so that one resource is not accepted in place of another.
    let mut lines = vec![format!("class {name} {{"), "  #private;".into()];
    if !functions.iter().any(|function| matches!(function.kind, FunctionKind::Constructor(_))) {
        lines.push("  private constructor();".into());
    }
    lines.extend(functions.iter().map(|function| format!("  {};", format_signature(resolve, function))));
    lines.extend(["  [Symbol.dispose](): void;".into(), "}".into(), format!("export type {{ {name} }};")]);
    lines
}

fn format_signature(resolve: &Resolve, function: &Function) -> String {
    let receiver_count = usize::from(matches!(function.kind, FunctionKind::Method(_)));
    let parameters = function.params[receiver_count..]
        .iter()
        .map(|parameter| {
            // `wasi:io/poll` has a parameter whose name is a reserved word.
            let name = if parameter.name == "in" { "in_".into() } else { parameter.name.to_lower_camel_case() };
            format!("{name}: {}", format_parameter(resolve, parameter.ty))
        })
        .collect::<Vec<_>>()
        .join(", ");
    let modifier = match function.kind {
        FunctionKind::Constructor(_) => return format!("constructor({parameters})"),
        FunctionKind::Static(_) => "static ",
        FunctionKind::Freestanding | FunctionKind::Method(_) => "",
        _ => panic!("the generator does not support the kind of function `{}`", function.name),
    };
    let return_type = match function.result.and_then(|result| get_kind(resolve, result)) {
        Some(TypeDefKind::Result(result)) => result.ok,
        _ => function.result,
    };
    let return_type = return_type.map_or("void".into(), |return_type| format_type(resolve, return_type));
    format!("{modifier}{}({parameters}): {return_type}", function.item_name().to_lower_camel_case())
}

fn get_kind(resolve: &Resolve, wit_type: Type) -> Option<&TypeDefKind> {
    let Type::Id(type_id) = wit_type else { return None };
    Some(&resolve.types[type_id].kind)
}

/// An argument may be a view of any buffer, whereas a result always has an `ArrayBuffer` of its own.
fn format_parameter(resolve: &Resolve, wit_type: Type) -> String {
    match get_kind(resolve, wit_type) {
        Some(TypeDefKind::List(Type::U8)) => "Uint8Array".into(),
        _ => format_type(resolve, wit_type),
    }
}

fn format_type(resolve: &Resolve, wit_type: Type) -> String {
    match wit_type {
        Type::Bool => "boolean".into(),
        Type::U8 | Type::U16 | Type::U32 | Type::S8 | Type::S16 | Type::S32 | Type::F32 | Type::F64 => "number".into(),
        Type::U64 | Type::S64 => "bigint".into(),
        Type::Char | Type::String => "string".into(),
        Type::ErrorContext => panic!("the generator does not support `error-context`"),
        Type::Id(type_id) => match &resolve.types[type_id].name {
            Some(name) => name.to_upper_camel_case(),
            None => format_definition(resolve, type_id),
        },
    }
}

fn format_definition(resolve: &Resolve, type_id: TypeId) -> String {
    let definition = &resolve.types[type_id];
    let format_case = |tag: &str, payload: Option<Type>| match payload {
        Some(payload) => format!("{{ tag: \"{tag}\"; val: {} }}", format_type(resolve, payload)),
        None => format!("{{ tag: \"{tag}\" }}"),
    };
    match &definition.kind {
        // A `use` of another interface's type.
        TypeDefKind::Type(Type::Id(target))
            if let TypeOwner::Interface(owner) = resolve.types[*target].owner
                && definition.owner != TypeOwner::Interface(owner) =>
        {
            format!("import(\"{}\").{}", resolve.id_of(owner).unwrap(), format_type(resolve, Type::Id(*target)))
        }
        TypeDefKind::Type(target) => format_type(resolve, *target),
        TypeDefKind::Handle(Handle::Own(resource) | Handle::Borrow(resource)) => {
            format_type(resolve, Type::Id(*resource))
        }
        TypeDefKind::List(Type::U8) => "Uint8Array<ArrayBuffer>".into(),
        TypeDefKind::List(item) => format!("Array<{}>", format_type(resolve, *item)),
        // A nested option is a tagged object, and so falls through to the panic.
        TypeDefKind::Option(value) if !matches!(get_kind(resolve, *value), Some(TypeDefKind::Option(_))) => {
            format!("{} | null", format_type(resolve, *value))
        }
        TypeDefKind::Result(result) => format!("{} | {}", format_case("ok", result.ok), format_case("err", result.err)),
        TypeDefKind::Tuple(tuple) => {
            let items: Vec<_> = tuple.types.iter().map(|item| format_type(resolve, *item)).collect();
            format!("[{}]", items.join(", "))
        }
        TypeDefKind::Record(record) => {
            let fields = record.fields.iter();
            let fields =
                fields.map(|field| format!("{}: {}", field.name.to_lower_camel_case(), format_type(resolve, field.ty)));
            format!("{{ {} }}", fields.collect::<Vec<_>>().join("; "))
        }
        TypeDefKind::Enum(enumeration) => {
            enumeration.cases.iter().map(|case| format!("\"{}\"", case.name)).collect::<Vec<_>>().join(" | ")
        }
        TypeDefKind::Variant(variant) => {
            variant.cases.iter().map(|case| format_case(&case.name, case.ty)).collect::<Vec<_>>().join(" | ")
        }
        unsupported => panic!("the generator does not support the WIT type {unsupported:?}"),
    }
}

#[test]
fn typescript_declarations_match_the_wit() {
    let mut resolve = Resolve::new();
    resolve.push_dir(get_repository_root().join("wit")).unwrap();
    resolve.push_dir(get_repository_root().join(ENGINE_WIT_DIRECTORY)).unwrap();
    let generated = generate_declarations(&resolve);
    let path = get_repository_root().join(DECLARATIONS_PATH);
    if env::var_os(UPDATE_VARIABLE).is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap();
    assert!(
        committed == generated,
        "{DECLARATIONS_PATH} is out of date; run this test with {UPDATE_VARIABLE}=1\n{}",
        similar::TextDiff::from_lines(&committed, &generated).unified_diff()
    );
}

#[test]
fn types_follow_the_mapping_of_componentize_qjs() {
    let wit = "package test:sample@1.0.0;
        interface sample {
            variant shape { empty, side-length(u32) }
            resource byte-reader {
                open-file: static func(timeout-ms: option<u64>) -> result<byte-reader, string>;
                read-into: func(prefix: list<u8>) -> list<u8>;
            }
            close-all: func(readers: list<byte-reader>) -> list<result<_, string>>;
        }";
    let mut resolve = Resolve::new();
    resolve.push_str("sample.wit", wit).unwrap();
    let declarations = generate_declarations(&resolve);
    for expected in [
        r#"declare module "test:sample/sample@1.0.0" {"#,
        r#"export type Shape = { tag: "empty" } | { tag: "side-length"; val: number };"#,
        "private constructor();",
        "static openFile(timeoutMs: bigint | null): ByteReader;",
        "readInto(prefix: Uint8Array): Uint8Array<ArrayBuffer>;",
        r#"closeAll(readers: Array<ByteReader>): Array<{ tag: "ok" } | { tag: "err"; val: string }>;"#,
    ] {
        assert!(declarations.contains(expected), "{expected} is missing from:\n{declarations}");
    }
}
