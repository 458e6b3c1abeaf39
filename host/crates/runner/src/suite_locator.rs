//! Finds and loads the suite that a command refers to.

use std::path::PathBuf;
use std::sync::Arc;

use tapgate_capability::{RunContext, Secrets};
use tapgate_config::{Environment, Suite};
use tapgate_diagnostics::CommandError;
use tapgate_events::EventSender;
use tapgate_redaction::Redactor;

#[derive(Debug, Clone, Default)]
pub struct SuiteLocator {
    /// `None` selects the nearest registry in the working directory or above it.
    pub registry_path: Option<PathBuf>,
    pub overlay_paths: Vec<PathBuf>,
}

impl SuiteLocator {
    pub fn find_registry_file(&self) -> Result<PathBuf, CommandError> {
        self.registry_path.clone().map_or_else(Suite::find_registry_file, Ok)
    }

    /// Returns the registry's directory, even if the registry does not load.
    pub fn get_suite_directory(&self) -> PathBuf {
        let path = self.find_registry_file().unwrap_or_default();
        if path.is_dir() { path } else { path.with_file_name("") }
    }

    pub fn load_suite(&self, environment: Environment) -> Result<Suite, CommandError> {
        Suite::load(&self.find_registry_file()?, &self.overlay_paths, environment, tapgate_policy::validate_grants)
    }

    /// Loads the suite with its secrets.
    pub fn load_for_guests(&self, environment: Environment) -> Result<LoadedSuite, CommandError> {
        let suite = self.load_suite(environment)?;
        let mut redactor = Redactor::default();
        let secrets = Secrets::load(&suite, &mut redactor)?;
        Ok(LoadedSuite { suite: suite.into(), secrets, redactor: redactor.into() })
    }

    /// Loads the suite as a run does, and adds its secrets to `redactor`.
    pub fn load_suite_with_secrets(&self, redactor: &mut Redactor) -> Result<(Suite, Secrets), CommandError> {
        let suite = self.load_suite(Environment::Process)?;
        Secrets::load(&suite, redactor).map(|secrets| (suite, secrets))
    }
}

/// What guests need of a suite in order to run.
#[derive(Clone)]
pub struct LoadedSuite {
    pub suite: Arc<Suite>,
    pub secrets: Secrets,
    pub redactor: Arc<Redactor>,
}

impl LoadedSuite {
    pub(crate) fn create_run_context(&self, id: String, directory: PathBuf, events: EventSender) -> RunContext {
        RunContext::new(id, self.suite.clone(), directory, self.secrets.clone(), self.redactor.clone(), events)
    }
}
