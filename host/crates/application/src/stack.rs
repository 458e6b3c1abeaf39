//! The lifecycle of the application and its adapter during a run.

use std::future;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use humantime::format_duration;
use tapgate_capability::RunContext;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_http_client::Transport;
use tapgate_logs::Gate;
use tapgate_policy::{SurfaceUrls, collect_declared_urls};
use tapgate_process::Launcher;

use crate::adapter::{Adapter, RpcClient};
use crate::application::Application;
use crate::error_codes;
use crate::health::HealthChecker;
use crate::lock::StackLock;
use crate::log_sources::LogCommand;

/// The longest wait for `gate.command` to forward what the application logged while it stopped.
const MAX_LOG_COMMAND_DELAY: Duration = Duration::from_millis(500);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);
const SHUTDOWN_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Stack {
    run: Arc<RunContext>,
    launcher: Launcher,
    gate: Gate,
    log_command: Option<LogCommand>,
    surfaces: Arc<SurfaceUrls>,
    health_checker: Option<HealthChecker>,
    application: Option<Application>,
    adapter_client: Option<Arc<RpcClient>>,
    adapter: Option<Arc<Adapter>>,
    /// The caller has received an error that ends the run, so later steps do not report it again.
    has_failed: AtomicBool,
    lock: StackLock,
}

impl Stack {
    /// If another run holds the stack, it waits up to `timeout`. Without a `timeout` it fails immediately.
    pub async fn acquire_lock(
        run: Arc<RunContext>,
        gate: Gate,
        timeout: Option<Duration>,
    ) -> Result<Self, CommandError> {
        let lock = StackLock::acquire_lease(run.clone(), timeout).await?;
        tracing::debug!("acquired the lock on the stack");
        let launcher = Launcher {
            working_directory: run.suite.get_working_directory(),
            environment: vec![lock.get_tokens_variable()],
            liveness_path: lock.get_liveness_path(),
        };
        Ok(Self {
            launcher,
            surfaces: Arc::new(collect_declared_urls(&run.suite)),
            log_command: None,
            health_checker: None,
            application: None,
            adapter_client: None,
            adapter: None,
            has_failed: AtomicBool::new(false),
            run,
            gate,
            lock,
        })
    }

    /// Attaches to the application or starts it, waits for `required_surfaces`, opens the gate's
    /// window and starts the adapter.
    pub async fn start_services(
        &mut self,
        transport: Arc<Transport>,
        required_surfaces: &[String],
    ) -> Result<(), CommandError> {
        let result = self.try_start_services(transport, required_surfaces).await;
        self.record_result(result)
    }

    pub fn surfaces(&self) -> Arc<SurfaceUrls> {
        self.surfaces.clone()
    }

    pub fn adapter(&self) -> Option<Arc<Adapter>> {
        self.adapter.clone()
    }

    pub fn gate(&self) -> Gate {
        self.gate.clone()
    }

    /// Fails unless the required surfaces are healthy within `health_timeout`.
    pub async fn check_health(&self) -> Result<(), CommandError> {
        let Some(checker) = &self.health_checker else { return Ok(()) };
        let result = self.wait_until_healthy(checker, self.run.suite.registry.app.health_timeout.0, None).await;
        self.record_result(result.map(drop))
    }

    /// Resolves when the lease is lost or about to expire, or when the started application or the adapter fails.
    pub async fn wait_for_fatal_error(&self) -> CommandError {
        let adapter_failure = async {
            match &self.adapter_client {
                Some(client) => client.wait_for_fatal_error().await,
                None => future::pending().await,
            }
        };
        let error = tokio::select! {
            error = self.lock.wait_for_lease_loss() => error,
            error = self.wait_for_application_failure() => error,
            error = adapter_failure => error,
        };
        self.has_failed.store(true, Ordering::Relaxed);
        error
    }

    /// Waits for `gate.settle`, checks health, and waits until the logs are up to date.
    pub async fn wait_for_pending_logs(&self) -> Result<(), CommandError> {
        let Some(checker) = &self.health_checker else { return Ok(()) };
        // This comes first, so that the closing marker also covers what is logged during the period.
        self.gate.wait_for_settle_period().await;
        if self.has_failed.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.check_health().await?;
        self.gate.wait_for_lagging_logs(|| checker.send_markers(&self.surfaces)).await;
        Ok(())
    }

    pub fn has_started_application(&self) -> bool {
        self.application.is_some()
    }

    /// Terminates the adapter and stops a started application, while the gate's window is still open.
    ///
    /// It may be called after [`Self::start_services`] has failed. It also reports an error that
    /// occurred too late for [`Self::wait_for_fatal_error`].
    pub async fn stop_application(&mut self) -> Result<(), CommandError> {
        let check_result = if self.has_failed.load(Ordering::Relaxed) { Ok(()) } else { self.check_services().await };
        if let Some(client) = &self.adapter_client {
            client.process.terminate_and_wait().await;
        }
        self.gate.begin_stopping().await;
        let Some(application) = self.application.take() else { return check_result };
        let stop_result = application.shut_down(&self.gate).await;
        if stop_result.is_ok() && self.run.suite.registry.app.stop.is_some() {
            self.wait_until_down().await;
        }
        if self.log_command.is_some() {
            tokio::time::sleep(self.run.suite.registry.gate.settle.0.min(MAX_LOG_COMMAND_DELAY)).await;
        }
        match (check_result, stop_result) {
            (Err(check_error), Err(stop_error)) => Err(check_error.with_error(&stop_error)),
            (check_result, stop_result) => check_result.and(stop_result),
        }
    }

    /// Closes the window, emits the gate's verdict and releases the lock.
    pub async fn close(self) {
        self.gate.close_window().await;
        if let Some(command) = &self.log_command {
            command.process.terminate_and_wait().await;
        }
    }

    async fn try_start_services(
        &mut self,
        transport: Arc<Transport>,
        required_surfaces: &[String],
    ) -> Result<(), CommandError> {
        let run = self.run.clone();
        let config = &run.suite.registry.app;
        self.lock.wait_for_orphan_processes(config.start_timeout.0).await?;

        // Only a surface shows whether the application is up, so all are checked if no case requires one.
        let requires_all = required_surfaces.is_empty() && config.start.is_some();
        let surface_names = run.suite.registry.surfaces.keys();
        let checker = HealthChecker {
            run: run.clone(),
            transport,
            launcher: self.launcher.clone(),
            gate: self.gate(),
            required_surfaces: surface_names
                .filter(|name| requires_all || required_surfaces.contains(name))
                .cloned()
                .collect(),
        };
        let mut known_urls = self.attach_or_start(&checker).await?;
        tracing::debug!(surfaces = ?checker.required_surfaces, "the required surfaces are healthy");
        known_urls.extend(collect_declared_urls(&run.suite));
        self.surfaces = Arc::new(checker.resolve_all_urls(&known_urls).await);
        self.lock.add_origins(&self.surfaces).await?;

        if let Some(argv) = &config.adapter {
            let client = RpcClient::spawn_adapter(run.clone(), &self.launcher, argv).map_err(|error| {
                let message = format!("cannot start the adapter: {error}");
                CommandError::unverified(Diagnostic::new(error_codes::ADAPTER_SPAWN_FAILED, message))
            })?;
            self.adapter_client = Some(client);
        }
        self.open_gate(&checker).await;
        if let Some(client) = &self.adapter_client {
            let adapter =
                Adapter::perform_handshake(client.clone(), &self.surfaces, self.lock.get_expiry_time()).await?;
            tracing::debug!(capabilities = ?adapter.description().capabilities, "the adapter is ready");
            self.adapter = Some(Arc::new(adapter));
        }
        self.gate.expect_output();
        self.health_checker = Some(checker);
        Ok(())
    }

    async fn attach_or_start(&mut self, checker: &HealthChecker) -> Result<SurfaceUrls, CommandError> {
        let config = &checker.run.suite.registry.app;
        let Some(argv) = &config.start else {
            let help = "start the application, or give [app] a `start` command";
            return self.wait_until_healthy(checker, config.health_timeout.0, Some(help)).await;
        };
        if !checker.required_surfaces.is_empty()
            && let Ok(urls) = checker.check_surfaces(&self.surfaces).await
        {
            self.run.events.emit_notice("the application is up already, so `start` is not run");
            return Ok(urls);
        }
        self.gate.mark_launch();
        let application = Application::run_start_command(self.run.clone(), argv, &self.launcher, &self.gate);
        self.application = Some(application.map_err(|error| {
            let message = format!("cannot start the application: {error}");
            CommandError::unverified(Diagnostic::new(error_codes::APPLICATION_SPAWN_FAILED, message))
        })?);
        self.wait_until_healthy(checker, config.start_timeout.0, None).await
    }

    /// Opens the window, starts `gate.command`, and sends the opening markers, which show which logs record them.
    async fn open_gate(&mut self, checker: &HealthChecker) {
        if !self.gate.is_enabled() {
            return;
        }
        self.gate.open_window();
        let start_command =
            |argv| LogCommand::start_command(&self.gate, &self.launcher, argv, self.run.redactor.clone());
        self.log_command = self.run.suite.registry.gate.command.as_deref().and_then(start_command);
        let send_markers = || checker.send_markers(&self.surfaces);
        if let Some(command) = &self.log_command {
            command.wait_until_attached(send_markers).await;
        }
        // Two markers distinguish a log that shows every request from one that samples them.
        send_markers().await;
        send_markers().await;
        self.log_command.iter().for_each(LogCommand::report_silence);
    }

    /// `unreachable_help` is added to the error unless the application responded that the path is wrong.
    async fn wait_until_healthy(
        &self,
        checker: &HealthChecker,
        timeout: Duration,
        unreachable_help: Option<&str>,
    ) -> Result<SurfaceUrls, CommandError> {
        let result = tokio::select! {
            biased;
            error = self.wait_for_application_failure() => return Err(error),
            result = checker.wait_until_healthy(&self.surfaces, timeout) => result,
        };
        result.map_err(|error| {
            let message = format!("{error}\nwaited {}", format_duration(timeout));
            if let Some(application) = &self.application {
                return application.create_error(error_codes::SURFACE_UNHEALTHY, message);
            }
            let diagnostic = Diagnostic::new(error_codes::SURFACE_UNHEALTHY, message);
            CommandError::unverified(match unreachable_help.filter(|_| !error.is_wrong_path()) {
                Some(help) => diagnostic.with_help(help),
                None => diagnostic,
            })
        })
    }

    /// `stop` may return while a detached application is still shutting down. Its last records would
    /// be outside the window, and the next run would attach to it.
    async fn wait_until_down(&self) {
        let Some(checker) = self.health_checker.as_ref().filter(|checker| !checker.required_surfaces.is_empty()) else {
            return;
        };
        let poll_health = async {
            while checker.check_surfaces(&self.surfaces).await.is_ok() {
                tokio::time::sleep(SHUTDOWN_POLL_INTERVAL).await;
            }
        };
        if tokio::time::timeout(SHUTDOWN_TIMEOUT, poll_health).await.is_err() {
            let timeout = format_duration(SHUTDOWN_TIMEOUT);
            self.run.events.emit_notice(format_args!("the application is still up {timeout} after `stop` returned"));
        }
    }

    async fn wait_for_application_failure(&self) -> CommandError {
        match &self.application {
            Some(application) => application.wait_for_failure().await,
            None => future::pending().await,
        }
    }

    /// Checks the lease, the started application and the adapter.
    async fn check_services(&self) -> Result<(), CommandError> {
        self.lock.check_leases()?;
        self.application.iter().try_for_each(Application::check_exit_status)?;
        match &self.adapter_client {
            Some(client) => client.check_errors().await,
            None => Ok(()),
        }
    }

    fn record_result(&self, result: Result<(), CommandError>) -> Result<(), CommandError> {
        self.has_failed.fetch_or(result.is_err(), Ordering::Relaxed);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_lifecycle(run: Arc<RunContext>, transport: Arc<Transport>) -> impl Send {
        async move {
            let mut stack = Stack::acquire_lock(run.clone(), Gate::new(run, false), None).await?;
            stack.start_services(transport, &[]).await?;
            stack.wait_for_fatal_error().await;
            stack.wait_for_pending_logs().await?;
            let result = stack.stop_application().await;
            stack.close().await;
            result
        }
    }

    /// The compiler checks the `Send` bound of `run_lifecycle`.
    #[test]
    fn futures_are_send() {
        let _ = run_lifecycle;
    }
}
