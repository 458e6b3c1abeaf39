//! The HTTP client. It knows no WIT.
//!
//! A scenario builds a [`Request`] from a [`Client`]. [`send_request`] executes one operation for each
//! request of its redirect chain, on the connection pools of a [`Transport`], and returns a [`Response`].

mod client;
mod connection;
mod content_coding;
mod cookies;
mod credentials;
mod date;
mod destination;
mod early_response;
mod error;
mod exchange;
mod handles;
mod headers;
mod message;
mod message_reader;
pub mod missing_value;
mod operation;
mod passthrough;
mod pool;
mod prepared_request;
mod queue;
mod redirects;
mod request;
mod request_id;
mod response;
mod secrets;
mod serialization;
mod session;
mod smuggling;
mod transport;

pub use client::{Client, GetBaseUrl};
pub use date::parse_duration_until;
pub use destination::OutgoingRequest;
pub use error::{ProbeError, SendError};
pub use handles::{ClientHandle, ResponseHandle};
pub use message::Message;
pub use message_reader::EncodedMessage;
pub use pool::{ConnectionPool, ResponseBody};
pub use queue::RequestQueue;
pub use redirects::send_request;
pub use request::{MultipartPart, Request};
pub use response::Response;
pub use transport::Transport;
