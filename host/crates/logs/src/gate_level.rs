//! The meaning of `gate.level`.

use tapgate_config::GateLevel;
use tapgate_events::RecordClass;

/// Returns the lowest class of record that fails a run.
pub fn get_failure_class(level: GateLevel) -> RecordClass {
    match level {
        GateLevel::Fatal => RecordClass::Fatal,
        GateLevel::Error => RecordClass::Error,
    }
}
