//! An entry of a row's `inputs`: a file, a directory or a glob.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

pub struct InputPattern {
    /// The leading components that hold no glob syntax, relative to the registry's directory.
    pub base: PathBuf,
    /// The remaining components, if any.
    glob: Option<GlobMatcher>,
}

impl InputPattern {
    pub fn parse(text: &str) -> Result<Self, globset::Error> {
        let Some(glob_offset) = text.find(['*', '?', '[', '{']) else {
            return Ok(Self { base: text.into(), glob: None });
        };
        let base_length = text[..glob_offset].rfind('/').map_or(0, |slash_offset| slash_offset + 1);
        let (base, glob) = text.split_at(base_length);
        let glob = GlobBuilder::new(glob.trim_end_matches('/')).literal_separator(true).build()?;
        Ok(Self { base: base.into(), glob: Some(glob.compile_matcher()) })
    }

    /// Whether the pattern selects a file, given relative to `base`, or a directory above it.
    pub fn is_match(&self, file: &Path) -> bool {
        self.glob.as_ref().is_none_or(|glob| file.ancestors().any(|path| glob.is_match(path)))
    }
}
