//! The configuration files and environment variables of the `docker` command.

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;
use tapgate_config::text;

use crate::error::{EngineError, EngineErrorKind};

/// Returns `config.json`, or null if it does not exist.
pub fn read_user_config() -> Result<Value, EngineError> {
    read_json(&get_config_directory().join("config.json"))
}

pub fn get_config_directory() -> PathBuf {
    read_variable("DOCKER_CONFIG").map_or_else(|| env::home_dir().unwrap_or_default().join(".docker"), PathBuf::from)
}

/// An empty variable counts as unset.
pub fn read_variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Returns null if the file is missing or blank.
pub fn read_json(path: &Path) -> Result<Value, EngineError> {
    let create_error = |cause: &dyn Display| {
        EngineErrorKind::Invalid.with_message(format_args!("cannot read {}: {cause}", path.display()))
    };
    match fs::read(path) {
        Ok(bytes) if bytes.trim_ascii().is_empty() => Ok(Value::Null),
        Ok(bytes) => serde_json::from_str(&text::decode_lossy(&bytes)).map_err(|error| create_error(&error)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Value::Null),
        Err(error) => Err(create_error(&error)),
    }
}
