//! Parses the make rule in which a compiler lists the files that it read.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use tapgate_config::text;
use tapgate_diagnostics::CommandError;

use crate::tool::create_toolchain_error;

/// Returns the canonical path of each file, and also the listed path if that contains a symbolic link.
/// Relative paths are resolved against `base_directory`.
pub fn read_dependencies(depfile: &Path, base_directory: &Path) -> Result<Vec<PathBuf>, CommandError> {
    let convert_error = |cause: &dyn Display| {
        create_toolchain_error(format!(
            "cannot determine which files the compiler read: {}: {cause}",
            depfile.display()
        ))
    };
    let rule = text::decode_lossy(&fs::read(depfile).map_err(|error| convert_error(&error))?);
    let names = parse_prerequisites(&rule);
    if names.is_empty() {
        return Err(convert_error(&"it lists no file"));
    }
    let mut files = Vec::new();
    for name in names {
        let path = base_directory.join(&name);
        let canonical_path = path.canonicalize().map_err(|error| convert_error(&format!("{name}: {error}")))?;
        // A symbolic link can be retargeted while its previous target stays unchanged.
        if path.ancestors().any(Path::is_symlink) {
            files.push(path);
        }
        files.push(canonical_path);
    }
    Ok(files)
}

fn parse_prerequisites(rule: &str) -> Vec<String> {
    let rule = rule.replace("\\\n", " ").replace("\\ ", "\0");
    let (_, list) = rule.lines().find_map(|line| line.split_once(": ")).unwrap_or_default();
    list.split_ascii_whitespace().map(|name| name.replace('\0', " ").replace("\\#", "#").replace("$$", "$")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn parses_escapes_and_line_continuations() {
        let rule = "/a\\ b/x.o: /a\\ b/é.c \\\n  n\\#1.h\n\nn\\#1.h:\n";
        assert_eq!(super::parse_prerequisites(rule), ["/a b/é.c", "n#1.h"]);
    }
}
