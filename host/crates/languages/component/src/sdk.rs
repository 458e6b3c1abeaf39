//! The WIT and the SDKs that are embedded in this binary.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tapgate_config::text;
use tapgate_diagnostics::{CommandError, Diagnostic};
use wit_bindgen_core::Files;
use wit_parser::{Resolve, SourceMap, WorldId};

use crate::error_codes;
use crate::staged_file::StagedFile;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

const MARKER_FILE_NAME: &str = ".tapgate-sdk";
const RUST_MANIFEST: &str = include_str!("../../../../../sdk/rust/Cargo.toml");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sdk {
    /// The `tapgate` crate.
    Rust,
    /// `tapgate.h`, and the generated bindings that it uses.
    C,
    /// The WIT package alone.
    Wit,
}

impl Sdk {
    /// `directory` must be new, empty or an earlier copy, since `Cargo.toml` and `scenario.c` are also
    /// the names of an author's files.
    pub fn write_files(self, directory: &Path) -> Result<(), CommandError> {
        if fs::read_dir(directory).is_ok_and(|mut entries| entries.next().is_some())
            && !directory.join(MARKER_FILE_NAME).exists()
        {
            let message = format!("{} contains other files", directory.display());
            return Err(CommandError::usage(
                Diagnostic::new(error_codes::UNWRITABLE, message).with_help("name a new directory"),
            ));
        }
        write_file(
            &directory.join(MARKER_FILE_NAME),
            "`tapgate build --sdk` wrote this directory, and may write it again.\n",
        )?;
        let files = self.generate_files().map_err(|error| {
            CommandError::unverified(Diagnostic::new(
                error_codes::UNWRITABLE,
                format!("cannot generate the SDK: {error:#}"),
            ))
        })?;
        files.iter().try_for_each(|(name, contents)| write_file(&directory.join(name), contents))
    }

    fn generate_files(self) -> anyhow::Result<Vec<(PathBuf, String)>> {
        let list_under = |directory: &str, table: &[(&str, &str)]| -> Vec<_> {
            table.iter().map(|(name, contents)| (Path::new(directory).join(name), (*contents).to_owned())).collect()
        };
        Ok(match self {
            Self::Rust => {
                [list_under("src", RUST_SOURCES), list_under("wit", WIT), vec![create_rust_manifest()]].concat()
            }
            Self::C => [list_under("", C_SOURCES), generate_c_bindings()?].concat(),
            Self::Wit => list_under("", WIT),
        })
    }
}

/// Removes the key that makes the crate a member of this repository's workspace.
fn create_rust_manifest() -> (PathBuf, String) {
    ("Cargo.toml".into(), RUST_MANIFEST.split_inclusive('\n').filter(|line| !line.starts_with("workspace =")).collect())
}

fn generate_c_bindings() -> anyhow::Result<Vec<(PathBuf, String)>> {
    let (mut resolve, world) = parse_world("scenario")?;
    let mut files = Files::default();
    wit_bindgen_c::Opts::default().build().generate(&mut resolve, world, &mut files)?;
    // The world is embedded when the module is encoded, so the object file that contains it is
    // omitted, and the symbol that forces it to be linked is defined here.
    let link_symbol = "\nvoid __component_type_object_force_link_scenario(void) {}\n";
    let sources = files.iter().filter(|(name, _)| !name.ends_with(".o"));
    Ok(sources
        .map(|(name, bytes)| {
            (name.into(), text::decode_lossy(bytes) + if name.ends_with(".c") { link_symbol } else { "" })
        })
        .collect())
}

/// Changes when the C SDK or the WIT does.
pub(crate) fn get_c_sdk_digest() -> &'static str {
    static DIGEST: LazyLock<String> = LazyLock::new(|| {
        text::compute_sha256_hex(C_SOURCES.iter().chain(WIT).map(|(_, text)| *text).collect::<String>())
    });
    &DIGEST
}

pub(crate) fn parse_world(name: &str) -> anyhow::Result<(Resolve, WorldId)> {
    let mut sources = SourceMap::new();
    for (name, contents) in WIT {
        sources.push_str(name, *contents);
    }
    let mut resolve = Resolve::new();
    let package = resolve.push_group(sources.parse().map_err(|(_, error)| error)?)?;
    let world = resolve.select_world(&[package], Some(name))?;
    Ok((resolve, world))
}

pub(crate) fn write_file(path: &Path, contents: &str) -> Result<(), CommandError> {
    StagedFile::new(path, contents.as_bytes()).and_then(StagedFile::replace_destination).map_err(|error| {
        CommandError::usage(Diagnostic::new(
            error_codes::UNWRITABLE,
            format!("cannot write {}: {error}", path.display()),
        ))
    })
}
