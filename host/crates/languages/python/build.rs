//! Embeds the files that the engine is built from.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Each source directory, and its path in the engine's build directory.
const INPUTS: [(&str, &str); 6] = [
    ("../../../../wit", "wit/deps/scenario"),
    ("engine", "wit"),
    ("engine/tapgate_engine", "app/tapgate_engine"),
    ("engine/tapgate_engine/stdlib", "app/tapgate_engine/stdlib"),
    ("engine/tapgate_engine/testing", "app/tapgate_engine/testing"),
    ("../../../../sdk/python/tapgate", "app/tapgate"),
];

fn main() -> io::Result<()> {
    let mut entries = Vec::new();
    for (directory, destination) in INPUTS {
        println!("cargo::rerun-if-changed={directory}");
        for entry in fs::read_dir(Path::new(directory).canonicalize()?)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = entry.path();
            if !name.starts_with('.') && [".wit", ".py", ".typed"].iter().any(|extension| name.ends_with(extension)) {
                entries.push(format!("(\"{destination}/{name}\", include_str!({path:?})),"));
            }
        }
    }
    entries.sort();
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(output_directory.join("inputs.rs"), format!("&[{}]", entries.concat()))
}
