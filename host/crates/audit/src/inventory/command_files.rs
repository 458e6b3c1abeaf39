//! The files that a native command may load.

use tapgate_config::Argv;

/// Tools, and the files that they read by default.
const IMPLIED_FILES: &[(&[&str], &[&str])] = &[
    (&["make", "gmake"], &["GNUmakefile", "makefile", "Makefile"]),
    (&["just"], &["justfile", "Justfile", ".justfile"]),
    (&["npm", "npx", "pnpm", "yarn", "bun"], &["package.json", ".npmrc"]),
    (&["cargo"], &["Cargo.toml", "build.rs", ".cargo/config.toml"]),
    (&["compose", "docker-compose"], &["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"]),
    (&["compose", "docker-compose"], &["compose.override.yaml", "compose.override.yml"]),
    (&["compose", "docker-compose"], &["docker-compose.override.yaml", "docker-compose.override.yml"]),
];

/// Returns every argument, the tokens within an argument (as in `sh -c` and `--file=x`), the files that a named tool
/// reads by default, and the files of a Python module that follows `-m`.
pub fn list_candidate_files(argv: &Argv) -> Vec<String> {
    let is_separator = |character: char| character.is_whitespace() || "=;&|<>()`'\"".contains(character);
    let tokens: Vec<&str> =
        argv.iter().flat_map(|argument| argument.split(is_separator)).filter(|token| !token.is_empty()).collect();
    let is_invoked = |tool: &&str| tokens.iter().any(|token| token.rsplit('/').next() == Some(tool));
    let implied_files =
        IMPLIED_FILES.iter().filter(|(tools, _)| tools.iter().any(is_invoked)).flat_map(|(_, files)| *files);
    let modules = tokens.windows(2).filter(|pair| pair[0] == "-m").map(|pair| pair[1].replace('.', "/"));
    let module_files = modules.flat_map(|module| [format!("{module}.py"), format!("{module}/__main__.py")]);
    let names = tokens.iter().chain(implied_files).map(|name| (*name).to_owned());
    argv.iter().cloned().chain(names).chain(module_files).collect()
}
