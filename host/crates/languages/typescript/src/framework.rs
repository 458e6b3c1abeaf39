//! The test frameworks that the engine imitates.

use std::path::Path;

use crate::builtins::SDK_SPECIFIER;
use crate::outline::Outline;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    Tapgate,
    Vitest,
    Jest,
    Node,
}

impl Framework {
    pub fn from_imports(outline: &Outline) -> Option<Self> {
        outline.imports.iter().find_map(|import| match import.specifier.as_str() {
            "vitest" => Some(Self::Vitest),
            "@jest/globals" => Some(Self::Jest),
            "node:test" => Some(Self::Node),
            SDK_SPECIFIER => {
                let mut names = import.names.iter().map(|(name, _)| name.as_str());
                names.any(|name| matches!(name, "test" | "it" | "describe" | "suite")).then_some(Self::Tapgate)
            }
            _ => None,
        })
    }

    pub fn from_config_path(path: &Path) -> Self {
        let is_vitest = path.file_name().is_some_and(|name| name.to_string_lossy().contains("vite"));
        if is_vitest { Self::Vitest } else { Self::Jest }
    }

    /// Returns its key in `sdk/typescript/src/testing/flavors.js`.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Tapgate => "tapgate",
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Node => "node",
        }
    }
}
