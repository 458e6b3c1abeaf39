//! The channel from the runner to the reporters.

use std::fmt;
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use crate::event::{Event, EventKind};
use crate::plan::CaseId;

/// The sending end of the stream. It blocks when the reporters fall behind, which bounds memory.
#[derive(Debug, Clone)]
pub struct EventSender {
    started_at: Instant,
    sender: SyncSender<Vec<Event>>,
}

impl EventSender {
    pub fn new(sender: SyncSender<Vec<Event>>) -> Self {
        Self { started_at: Instant::now(), sender }
    }

    pub fn create_event(&self, case: Option<CaseId>, kind: EventKind) -> Event {
        Event { kind, us: self.get_elapsed_us(), case }
    }

    pub fn get_elapsed_us(&self) -> u64 {
        self.started_at.elapsed().as_micros() as u64
    }

    /// Sends one event that belongs to no case.
    pub fn emit(&self, kind: EventKind) {
        self.send(vec![self.create_event(None, kind)]);
    }

    pub fn emit_notice(&self, message: impl fmt::Display) {
        self.emit(EventKind::Notice { message: message.to_string() });
    }

    pub fn send(&self, batch: Vec<Event>) {
        // The receiver is dropped only after `RunFinished` or a reporter error, which the reporter thread returns.
        let _ = self.sender.send(batch);
    }
}
