//! Compiles the static C programs of the helper image, which contains no libraries.

use std::path::PathBuf;
use std::{env, fs};

const SOURCE_DIRECTORY: &str = "src/programs";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE_DIRECTORY}/syscall.h");
    compile_program("relay");
    compile_program("disk_usage");
}

fn compile_program(name: &str) {
    let source = format!("{SOURCE_DIRECTORY}/{name}.c");
    println!("cargo::rerun-if-changed={source}");
    let read_variable = |name| env::var(name).expect("cargo sets the variable");
    let program = PathBuf::from(read_variable("OUT_DIR")).join(name);
    let is_supported = read_variable("CARGO_CFG_TARGET_OS") == "linux"
        && ["x86_64", "aarch64"].contains(&read_variable("CARGO_CFG_TARGET_ARCH").as_str());
    if !is_supported {
        // The compiler of this target cannot build a program for a Linux container. The empty file makes
        // `verify_helper_platform` fail, and everything that needs no container still works.
        return fs::write(program, []).expect("OUT_DIR is writable");
    }
    let mut compiler = cc::Build::new().no_default_flags(true).get_compiler().to_command();
    compiler.args(["-Os", "-s", "-static", "-nostdlib", "-ffreestanding", "-fno-stack-protector", "-fno-lto"]);
    let status = compiler.arg(&source).arg("-o").arg(program).status().expect("a C compiler is installed");
    assert!(status.success(), "the C compiler could not build {source}");
}
