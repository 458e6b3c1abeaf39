//! The operations that read the host's files. They need no grant and emit no event, since `roots` authorizes them.

use std::io::{self, ErrorKind};
use std::path::Path;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tapgate_capability::{
    Authorizer, CaseContext, MemoryReservation, Operation, OperationError, OperationOutput, OperationPermit,
    base64_bytes,
};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_redaction::Redactor;

use super::entry::{HostEntry, HostEntryKind};
use super::tree::HostTree;

macro_rules! define_operation {
    ($type:ident, $name:literal, $output:ty, $perform:expr) => {
        /// Its field is an absolute guest path.
        #[derive(Serialize)]
        pub struct $type<'a>(pub &'a Path);

        impl Operation for $type<'_> {
            const NAME: &'static str = $name;
            type Driver = HostTree;
            type Output = $output;

            fn authorize_io(&self, _: &HostTree, _: &mut Authorizer<'_>) -> Result<(), HostCallError> {
                Ok(())
            }

            async fn perform_io(
                self,
                tree: &HostTree,
                permit: &OperationPermit<'_>,
            ) -> Result<$output, OperationError> {
                let perform: fn(&HostTree, &Path, &CaseContext) -> io::Result<$output> = $perform;
                perform(tree, self.0, permit.case())
                    .map_err(|error| convert_error(permit.case(), self.0, &error).into())
            }
        }
    };
}

define_operation!(LookUpEntry, "files.look-up", Option<HostEntry>, |tree, path, _| Ok(tree.look_up_entry(path)));
define_operation!(ListDirectory, "files.list", DirectoryListing, |tree, path, _| {
    tree.list_directory(path).map(DirectoryListing)
});
define_operation!(GetFileSize, "files.get-size", u64, |tree, path, case| {
    tree.get_file_size(path, &case.run.redactor, case.lane().max_body.0)
});
define_operation!(ReadFile, "files.read", FileContents, |tree, path, case| {
    let bytes = tree.read_file(path, &case.run.redactor, case.lane().max_body.0)?;
    Ok(FileContents { bytes, reservation: MemoryReservation::default() })
});

fn convert_error(case: &CaseContext, path: &Path, error: &io::Error) -> HostCallError {
    let path = path.display();
    let code = match error.kind() {
        ErrorKind::FileTooLarge => {
            let max_body = case.lane().max_body;
            let message = format!("cannot read {path}: it exceeds {max_body}, the lane's `max_body`");
            return case.recorder.record_limit_error(message);
        }
        ErrorKind::NotFound | ErrorKind::NotADirectory => HostErrorCode::NotFound,
        ErrorKind::PermissionDenied => HostErrorCode::Denied,
        _ => HostErrorCode::Failed,
    };
    code.with_message(format_args!("cannot read {path}: {error}"))
}

impl OperationOutput for HostEntry {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        self.kind.replace_secrets(redactor);
    }
}

impl OperationOutput for HostEntryKind {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        if let Self::Link(target) = self {
            target.replace_secrets(redactor);
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct DirectoryListing(pub Vec<(String, HostEntryKind)>);

impl OperationOutput for DirectoryListing {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        for (name, kind) in &mut self.0 {
            name.replace_secrets(redactor);
            kind.replace_secrets(redactor);
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct FileContents {
    #[serde(with = "base64_bytes")]
    pub bytes: Bytes,
    #[serde(skip)]
    reservation: MemoryReservation,
}

impl OperationOutput for FileContents {
    /// `HostTree::read_file` has replaced them, so that a run redacts each file once.
    fn replace_secrets(&mut self, _: &Redactor) {}

    fn get_retained_memory(&mut self) -> Option<(usize, &mut MemoryReservation)> {
        Some((self.bytes.len(), &mut self.reservation))
    }
}
