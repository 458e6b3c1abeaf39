//! Embeds the WIT and the compiled languages' SDKs, which no registry publishes.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> std::io::Result<()> {
    let root = Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it")).join("../../../..");
    let mut tables = String::new();
    for (table, directory) in [("WIT", "wit"), ("RUST_SOURCES", "sdk/rust/src"), ("C_SOURCES", "sdk/c/src")] {
        let directory = root.join(directory);
        println!("cargo::rerun-if-changed={}", directory.display());
        let _ = writeln!(tables, "const {table}: &[(&str, &str)] = &[");
        for file in list_source_files(&directory)? {
            let name = file.strip_prefix(&directory).expect("the file is under the directory");
            let _ = writeln!(tables, "({name:?}, include_str!({file:?})),");
        }
        tables += "];\n";
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("embedded.rs"), tables)
}

fn list_source_files(directory: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(list_source_files(&path)?);
        } else if path
            .extension()
            .is_some_and(|extension| ["wit", "rs", "c", "h"].iter().any(|known| extension == *known))
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
