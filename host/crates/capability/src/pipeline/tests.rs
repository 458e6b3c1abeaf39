use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tapgate_config::{Document, Environment, Suite};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_events::{Event, EventKind, EventSender, RequestEvent};
use tapgate_policy::{Grants, InboxAccess, SecretAccess};
use tapgate_redaction::Redactor;

use crate::{
    Authorizer, Case, CaseContext, MemoryReservation, Operation, OperationError, OperationLog, OperationOutput,
    OperationPermit, RunContext, Secrets,
};

const SECRET: &str = "correct-horse-battery";
const REGISTRY: &str = r#"
[secrets.token]
file = "token"
[lanes.granted]
inbox = true
secrets = ["token"]
memory = "16MiB"
[lanes.empty]
"#;

/// Returns `text` with its secrets substituted, `repeat_count` times.
#[derive(Serialize, Default)]
struct Echo {
    text: String,
    repeat_count: usize,
    omits_secret_authorization: bool,
    fails: bool,
    hangs: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct EchoOutput {
    text: String,
    #[serde(skip)]
    reservation: MemoryReservation,
}

#[derive(Default)]
struct EchoDriver {
    call_count: AtomicUsize,
    last_text: parking_lot::Mutex<String>,
}

impl Operation for Echo {
    const NAME: &'static str = "test.echo";
    type Driver = EchoDriver;
    type Output = EchoOutput;

    fn authorize_io(&self, _: &EchoDriver, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.require_access(InboxAccess)?;
        if self.omits_secret_authorization {
            Ok(())
        } else {
            authorizer.require_secrets(&self.text, SecretAccess::Hold)
        }
    }

    async fn perform_io(self, driver: &EchoDriver, permit: &OperationPermit<'_>) -> Result<EchoOutput, OperationError> {
        driver.call_count.fetch_add(1, Ordering::Relaxed);
        let text = permit.substitute_secrets(&self.text, str::to_owned)?.repeat(self.repeat_count);
        driver.last_text.lock().clone_from(&text);
        let method = "ECHO".into();
        permit.start_request(RequestEvent {
            id: "1".into(),
            method,
            url: "/".into(),
            status: None,
            took_us: 0,
            resent: false,
        });
        if self.hangs {
            std::future::pending::<()>().await;
        }
        permit.update_request(|event| event.status = Some(200));
        if self.fails {
            return Err(HostErrorCode::Failed.with_message(text).into());
        }
        Ok(EchoOutput { text, reservation: MemoryReservation::default() })
    }
}

impl OperationOutput for EchoOutput {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        self.text.replace_secrets(redactor);
    }

    fn get_retained_memory(&mut self) -> Option<(usize, &mut MemoryReservation)> {
        Some((self.text.len(), &mut self.reservation))
    }
}

fn create_echo(text: &str) -> Echo {
    Echo { text: text.into(), repeat_count: 1, ..Echo::default() }
}

fn create_case(lane: &str) -> (CaseContext, Receiver<Vec<Event>>) {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("token"), SECRET).unwrap();
    let document = Document { path: "registry.toml".into(), text: REGISTRY.into() };
    let suite = Arc::new(
        Suite::from_documents(
            directory.path().into(),
            vec![document],
            Environment::Process,
            tapgate_policy::validate_grants,
        )
        .unwrap(),
    );
    let mut redactor = Redactor::default();
    let (sender, receiver) = sync_channel(16);
    let secrets = Secrets::load(&suite, &mut redactor).unwrap();
    let events = EventSender::new(sender);
    let run = RunContext::new("0".repeat(16), suite.clone(), directory.path().into(), secrets, redactor.into(), events);
    let grants = Arc::new(Grants::new(suite, lane, Arc::default()));
    (CaseContext::new(Arc::new(run), 0, Case::new("echo", None, ""), 1, grants, None), receiver)
}

fn list_request_statuses(case: &CaseContext, receiver: &Receiver<Vec<Event>>) -> Vec<Option<u16>> {
    case.recorder.flush_events();
    let get_status =
        |event: Event| if let EventKind::Request(request) = event.kind { Some(request.status) } else { None };
    receiver.try_iter().flatten().filter_map(get_status).collect()
}

fn get_error_code(result: Result<EchoOutput, OperationError>) -> HostErrorCode {
    let Err(OperationError::Call(error)) = result else { panic!("expected a call error, got {result:?}") };
    error.code
}

#[tokio::test]
async fn denied_operation_is_not_performed_and_fails_the_case() {
    let (case, _receiver) = create_case("empty");
    let driver = EchoDriver::default();
    assert_eq!(get_error_code(case.execute_operation(&driver, create_echo("a")).await), HostErrorCode::Denied);
    assert_eq!(driver.call_count.into_inner(), 0);
    assert_eq!(case.recorder.get_counts().permanent_failure_count, 1);
}

#[tokio::test]
async fn secret_reaches_the_driver_and_returns_as_its_placeholder() {
    let (case, _receiver) = create_case("granted");
    let driver = EchoDriver::default();
    let placeholder = case.run.secrets.get_placeholder("token").unwrap();
    assert_eq!(case.execute_operation(&driver, create_echo(&placeholder)).await.unwrap().text, placeholder);
    assert_eq!(*driver.last_text.lock(), SECRET);
    let failing_echo = Echo { fails: true, ..create_echo(&placeholder) };
    assert_eq!(case.execute_operation(&driver, failing_echo).await.unwrap_err().to_string(), placeholder);
}

#[tokio::test]
async fn secret_that_was_not_authorized_is_not_substituted() {
    let (case, _receiver) = create_case("granted");
    let driver = EchoDriver::default();
    let placeholder = case.run.secrets.get_placeholder("token").unwrap();
    let echo = Echo { omits_secret_authorization: true, ..create_echo(&placeholder) };
    assert_eq!(get_error_code(case.execute_operation(&driver, echo).await), HostErrorCode::Denied);
    assert_eq!(*driver.last_text.lock(), "");
}

#[tokio::test]
async fn retained_output_counts_against_the_lane_until_it_is_dropped() {
    let (case, _receiver) = create_case("granted");
    let driver = EchoDriver::default();
    let create_large_echo = || Echo { repeat_count: 9 << 10, ..create_echo(&".".repeat(1 << 10)) };
    let first_output = case.execute_operation(&driver, create_large_echo()).await.unwrap();
    assert_eq!(get_error_code(case.execute_operation(&driver, create_large_echo()).await), HostErrorCode::Limit);
    drop(first_output);
    assert!(case.execute_operation(&driver, create_large_echo()).await.is_ok());
}

#[tokio::test]
async fn cancelled_operation_emits_its_event() {
    let (case, receiver) = create_case("granted");
    let driver = EchoDriver::default();
    let operation = case.execute_operation(&driver, Echo { hangs: true, ..create_echo("a") });
    assert!(tokio::time::timeout(Duration::from_millis(1), operation).await.is_err());
    assert_eq!(list_request_statuses(&case, &receiver), [None]);
}

#[tokio::test]
async fn recorded_operations_replay_without_being_performed() {
    let (mut case, receiver) = create_case("granted");
    let placeholder = case.run.secrets.get_placeholder("token").unwrap();
    let create_failing_echo = || Echo { fails: true, ..create_echo("b") };
    case.operation_log = OperationLog::Recording(Default::default());
    case.execute_operation(&EchoDriver::default(), create_echo(&placeholder)).await.unwrap();
    let recorded_error = case.execute_operation(&EchoDriver::default(), create_failing_echo()).await.unwrap_err();
    let OperationLog::Recording(entries) = &case.operation_log else { unreachable!() };
    let json = serde_json::to_string(&*entries.lock()).unwrap();
    assert!(!json.contains(SECRET));

    case.operation_log = OperationLog::Replaying(parking_lot::Mutex::new(serde_json::from_str(&json).unwrap()));
    let driver = EchoDriver::default();
    assert_eq!(case.execute_operation(&driver, create_failing_echo()).await.unwrap_err(), recorded_error);
    assert_eq!(case.execute_operation(&driver, create_echo(&placeholder)).await.unwrap().text, placeholder);
    assert_eq!(list_request_statuses(&case, &receiver), [Some(200); 4]);
    assert!(!case.recorder.is_failing());

    assert_eq!(get_error_code(case.execute_operation(&driver, create_echo(&placeholder)).await), HostErrorCode::Failed);
    assert!(case.recorder.is_failing());
    assert_eq!(driver.call_count.into_inner(), 0);
}

#[tokio::test]
async fn secret_in_an_input_is_neither_recorded_nor_quoted_in_a_divergence() {
    let (mut case, _receiver) = create_case("granted");
    case.operation_log = OperationLog::Recording(Default::default());
    case.execute_operation(&EchoDriver::default(), create_echo(SECRET)).await.unwrap();
    let OperationLog::Recording(entries) = &case.operation_log else { unreachable!() };
    let placeholder = case.run.secrets.get_placeholder("token").unwrap();
    assert_eq!(entries.lock()[0].input["text"], placeholder);

    case.operation_log = OperationLog::Replaying(Default::default());
    let message = case.execute_operation(&EchoDriver::default(), create_echo(SECRET)).await.unwrap_err().to_string();
    assert!(message.contains(&placeholder) && !message.contains(SECRET), "{message}");
}
