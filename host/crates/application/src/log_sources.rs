//! The gate's sources that are processes: the started application and `gate.command`.

use std::io::{self, PipeWriter};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tapgate_logs::{ApplicationOutput, Gate, LogSource, LogStream};
use tapgate_process::{Launcher, OutputPipe, Process, ProcessRole};
use tapgate_redaction::Redactor;
use tokio::time::sleep;

const APPLICATION_SOURCE_NAME: &str = "the application's output";
const COMMAND_SOURCE_NAME: &str = "the gate's command";
/// How long to wait for `gate.command` to attach to its log, if it prints nothing to show that it has.
const ATTACH_TIMEOUT: Duration = Duration::from_secs(3);
const MIN_ATTACH_POLL_INTERVAL: Duration = Duration::from_millis(10);
const MAX_ATTACH_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The stdout and stderr of a process. They are separate streams, so that their lines do not interleave.
struct ProcessPipes {
    outputs: [OutputPipe; 2],
    streams: [Arc<Mutex<LogStream>>; 2],
}

impl ProcessPipes {
    fn new(gate: &Gate, source_name: &str) -> io::Result<(Self, [PipeWriter; 2])> {
        let streams = [(); 2].map(|()| Arc::new(Mutex::new(gate.create_stream(source_name))));
        let [stdout, stderr] =
            streams.clone().map(|stream| OutputPipe::new(move |bytes| stream.lock().push_bytes(bytes)));
        let (stdout, stdout_writer) = stdout?;
        let (stderr, stderr_writer) = stderr?;
        Ok((Self { outputs: [stdout, stderr], streams }, [stdout_writer, stderr_writer]))
    }

    fn drain_outputs(&self) {
        self.outputs.iter().for_each(OutputPipe::drain_to_sink);
    }

    fn finish_streams(&self) {
        self.drain_outputs();
        self.streams.iter().for_each(|stream| stream.lock().finish());
    }
}

struct ApplicationSource(ProcessPipes);

impl LogSource for ApplicationSource {
    fn drain(&mut self) {
        self.0.drain_outputs();
    }

    fn check_liveness(&mut self) {
        let is_closed = self.0.outputs.iter().all(OutputPipe::is_closed);
        let output = if is_closed { ApplicationOutput::Closed } else { ApplicationOutput::Open };
        self.0.streams[0].lock().report_application_output(output);
    }

    fn finish(self: Box<Self>) {
        self.0.finish_streams();
    }
}

/// Creates the stdout and stderr of the application. They are a source unless the gate is off.
pub fn create_application_pipes(gate: &Gate) -> io::Result<([OutputPipe; 2], [PipeWriter; 2])> {
    if !gate.is_enabled() {
        let (stdout, stdout_writer) = OutputPipe::new(|_| {})?;
        let (stderr, stderr_writer) = OutputPipe::new(|_| {})?;
        return Ok(([stdout, stderr], [stdout_writer, stderr_writer]));
    }
    let (pipes, writers) = ProcessPipes::new(gate, APPLICATION_SOURCE_NAME)?;
    let outputs = pipes.outputs.clone();
    gate.add_source(ApplicationSource(pipes));
    Ok((outputs, writers))
}

struct CommandSource {
    pipes: ProcessPipes,
    process: Arc<Process>,
    redactor: Arc<Redactor>,
}

impl LogSource for CommandSource {
    fn drain(&mut self) {
        self.pipes.drain_outputs();
    }

    fn check_liveness(&mut self) {
        let [stdout, stderr] = &self.pipes.outputs;
        if self.process.get_exit_status().is_some() || stdout.is_closed() {
            let termination = self.process.get_exit_status().map_or("ended".into(), |status| status.to_string());
            let stderr_excerpt = stderr.format_excerpt("its stderr", &self.redactor);
            let predicate = format!("broke off: it {termination}, but must stream until it is stopped{stderr_excerpt}");
            self.pipes.streams[0].lock().report_gap(&predicate);
        }
    }

    fn finish(self: Box<Self>) {
        self.pipes.finish_streams();
    }
}

/// A running `gate.command`.
pub struct LogCommand {
    gate: Gate,
    pub process: Arc<Process>,
    stdout: OutputPipe,
}

impl LogCommand {
    /// A command that cannot start makes the gate incomplete.
    pub fn start_command(gate: &Gate, launcher: &Launcher, argv: &[String], redactor: Arc<Redactor>) -> Option<Self> {
        let try_start = || {
            let (pipes, [stdout_writer, stderr_writer]) = ProcessPipes::new(gate, COMMAND_SOURCE_NAME)?;
            let process = Arc::new(launcher.spawn_process(argv, ProcessRole::Plain, stdout_writer, stderr_writer)?);
            let command = Self { gate: gate.clone(), process: process.clone(), stdout: pipes.outputs[0].clone() };
            gate.add_source(CommandSource { pipes, process, redactor });
            io::Result::Ok(command)
        };
        try_start().inspect_err(|error| gate.add_gap(format!("{COMMAND_SOURCE_NAME} cannot run: {error}"))).ok()
    }

    pub async fn wait_until_attached<F: Future>(&self, send_markers: impl Fn() -> F) {
        let started_at = Instant::now();
        while self.is_silent() && started_at.elapsed() < ATTACH_TIMEOUT {
            sleep(started_at.elapsed().clamp(MIN_ATTACH_POLL_INTERVAL, MAX_ATTACH_POLL_INTERVAL)).await;
            send_markers().await;
        }
    }

    /// Call it after the opening markers.
    pub fn report_silence(&self) {
        if self.is_silent() {
            self.gate.mark_silent_at_opening(COMMAND_SOURCE_NAME);
        }
    }

    /// Its stderr may have messages of its own, so only a marker counts there.
    fn is_silent(&self) -> bool {
        self.process.get_exit_status().is_none()
            && self.stdout.is_empty()
            && !self.gate.has_shown_marker(COMMAND_SOURCE_NAME)
    }
}
