//! The security settings and resource limits of every container.

use bollard::models::{HostConfig, HostConfigLogConfig, ResourcesUlimits};

/// Sufficient for an entry point that starts as root, prepares its directories and changes its user.
/// Docker's default also includes `NET_RAW`, `MKNOD` and `SETFCAP`.
pub const DEFAULT_CAPABILITIES: &[&str] = &[
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "NET_BIND_SERVICE",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

const CPU_PERIOD_MICROSECONDS: i64 = 100_000;
const MAX_CPUS: f64 = 4096.0;

pub struct ResourceLimits {
    pub memory_bytes: u64,
    pub cpu_count: f64,
    pub process_count: u32,
}

/// The container has only the Linux capabilities in `capabilities`.
pub fn create_hardened_config(network_mode: String, limits: &ResourceLimits, capabilities: &[&str]) -> HostConfig {
    let memory_bytes = i64::try_from(limits.memory_bytes).unwrap_or(i64::MAX);
    HostConfig {
        network_mode: Some(network_mode),
        ipc_mode: Some("private".into()),
        cap_drop: Some(vec!["ALL".into()]),
        cap_add: Some(capabilities.iter().map(ToString::to_string).collect()),
        security_opt: Some(vec!["no-new-privileges".into()]),
        memory: Some(memory_bytes),
        memory_swap: Some(memory_bytes),
        // It is a quota because the engine rejects a CPU count above that of its machine.
        cpu_period: Some(CPU_PERIOD_MICROSECONDS),
        cpu_quota: Some((limits.cpu_count.min(MAX_CPUS) * CPU_PERIOD_MICROSECONDS as f64).round() as i64),
        pids_limit: Some(limits.process_count.into()),
        // A core dump contains the container's secrets, and the kernel may write it to the host.
        ulimits: Some(vec![ResourcesUlimits { name: Some("core".into()), soft: Some(0), hard: Some(0) }]),
        // Output is read from an attachment. A log would fill the disk and corrupt bytes that are not UTF-8.
        log_config: Some(HostConfigLogConfig { typ: Some("none".into()), config: None }),
        ..Default::default()
    }
}
