//! Paths inside a container.

use std::path::{Component, Path};

use tapgate_diagnostics::HostCallError;

const MAX_PATH_BYTES: usize = 4096;

/// Resolves `.`, `..` and repeated slashes lexically. Fails if `path` is not absolute.
pub fn normalize_container_path(path: &str) -> Result<String, HostCallError> {
    if !path.starts_with('/') || path.contains('\0') || path.len() > MAX_PATH_BYTES {
        return Err(HostCallError::invalid(format_args!("{path:?} is not an absolute path in the container")));
    }
    let mut segments = Vec::new();
    for component in Path::new(path).components() {
        match component {
            Component::Normal(name) => segments.extend(name.to_str()),
            Component::ParentDir => drop(segments.pop()),
            _ => {}
        }
    }
    Ok(format!("/{}", segments.join("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_absolute_paths_and_rejects_others() {
        for (path, expected) in [("/x/../data/", "/data"), ("//a/./b", "/a/b"), ("/../..", "/")] {
            assert_eq!(normalize_container_path(path).unwrap(), expected);
        }
        for path in ["", "data", "/a\0b"] {
            assert!(normalize_container_path(path).is_err(), "{path:?}");
        }
    }
}
