//! The host's side of one relay container.

use std::collections::{HashMap, HashSet};
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytes::{Bytes, BytesMut};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;

use super::dns;
use super::frame::{Frame, FrameKind, encode_frame, encode_socket_address};
use crate::attachment::Attachment;
use crate::error::{EngineError, EngineErrorKind};

// These three constants match those in `relay.c`.
const CHUNK_BYTES: usize = 32 << 10;
const MAX_CONNECTIONS: usize = 512;
/// The size of a `sockaddr_in`.
const ADDRESS_BYTES: usize = 16;

const QUEUE_CAPACITY: usize = 8192;
const MAX_FRAMES_PER_WRITE: usize = 16;

pub struct Relay {
    outgoing_frames: mpsc::Sender<Vec<u8>>,
    /// By connection id. It is `None` once the relay has exited.
    routes: Mutex<Option<HashMap<u32, Route>>>,
    last_connection_id: AtomicU32,
    hostnames: Mutex<HashSet<String>>,
}

struct Route {
    data_sender: mpsc::Sender<Bytes>,
    ready_sender: mpsc::Sender<()>,
}

pub struct RelayConnection {
    relay: Arc<Relay>,
    id: u32,
    data_receiver: mpsc::Receiver<Bytes>,
    ready_receiver: mpsc::Receiver<()>,
}

impl Relay {
    /// Spawns a task that serves the streams of a relay container until it exits.
    pub fn new(attachment: Attachment) -> Arc<Self> {
        let (outgoing_frames, frame_receiver) = mpsc::channel(QUEUE_CAPACITY);
        let relay = Arc::new(Self {
            outgoing_frames,
            routes: Mutex::new(Some(HashMap::new())),
            last_connection_id: AtomicU32::new(0),
            hostnames: Mutex::default(),
        });
        tokio::spawn(relay.clone().serve_streams(attachment, frame_receiver));
        relay
    }

    /// Listens for DNS queries on the loopback interface, which is the default of an unconfigured resolver.
    pub async fn start_dns_server(self: &Arc<Self>) -> Result<(), EngineError> {
        let listener = self.open_socket(FrameKind::Listen, (Ipv4Addr::LOCALHOST, 53).into()).await?;
        listener
            .map(drop)
            .ok_or_else(|| EngineErrorKind::Failed.with_message("the pod's relay cannot listen on port 53"))
    }

    /// Makes `hostname` resolve to the loopback address.
    pub fn add_hostname(&self, hostname: &str) {
        self.hostnames.lock().insert(hostname.into());
    }

    /// Returns `None` if the connection is refused.
    pub async fn open_connection(
        self: &Arc<Self>,
        address: SocketAddr,
    ) -> Result<Option<RelayConnection>, EngineError> {
        self.open_socket(FrameKind::Open, address).await
    }

    async fn serve_streams(self: Arc<Self>, attachment: Attachment, mut frame_receiver: mpsc::Receiver<Vec<u8>>) {
        let Attachment { mut output, mut input } = attachment;
        let writer = async {
            let mut batch = Vec::new();
            while frame_receiver.recv_many(&mut batch, MAX_FRAMES_PER_WRITE).await > 0 {
                input.write_all(&std::mem::take(&mut batch).concat()).await?;
                input.flush().await?;
            }
            io::Result::Ok(())
        };
        let reader = async {
            let mut buffer = BytesMut::new();
            while let Ok(Some(chunk)) = output.read_chunk().await {
                // Standard error comes from the container runtime or an init process, and contains no frames.
                if chunk.stream_index == 0 {
                    buffer.extend_from_slice(&chunk.bytes);
                    while let Some(frame) = Frame::split_from(&mut buffer) {
                        self.dispatch_frame(frame);
                    }
                }
            }
        };
        tokio::select! { _ = writer => {}, () = reader => {} }
        self.routes.lock().take();
    }

    async fn open_socket(
        self: &Arc<Self>,
        kind: FrameKind,
        address: SocketAddr,
    ) -> Result<Option<RelayConnection>, EngineError> {
        let create_exit_error =
            || EngineErrorKind::Failed.with_message("the relay to the containers' network has exited");
        let id = self.last_connection_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (data_sender, data_receiver) = mpsc::channel(1);
        let (ready_sender, ready_receiver) = mpsc::channel(1);
        match self.routes.lock().as_mut().ok_or_else(create_exit_error)? {
            routes if routes.len() < MAX_CONNECTIONS => routes.insert(id, Route { data_sender, ready_sender }),
            _ => {
                let message = format!("{MAX_CONNECTIONS} connections are open already");
                return Err(EngineErrorKind::Failed.with_message(message));
            }
        };
        let mut connection = RelayConnection { relay: self.clone(), id, data_receiver, ready_receiver };
        self.send_frame(kind, id, &encode_socket_address(address));
        match connection.ready_receiver.recv().await {
            None if self.routes.lock().is_none() => Err(create_exit_error()),
            ready => Ok(ready.map(|()| connection)),
        }
    }

    /// Each connection has only a few frames in the queue, so it is full only if the relay has stopped reading.
    fn send_frame(&self, kind: FrameKind, connection_id: u32, payload: &[u8]) {
        let _ = self.outgoing_frames.try_send(encode_frame(kind, connection_id, payload));
    }

    /// A `Close` frame, an unknown frame or a violation of flow control closes the connection.
    fn dispatch_frame(&self, frame: Frame) {
        if frame.has_kind(FrameKind::Datagram) {
            return self.respond_to_query(&frame.payload);
        }
        let mut routes = self.routes.lock();
        let Some(routes) = routes.as_mut() else { return };
        let connection_id = frame.connection_id;
        let is_open = match routes.get(&connection_id) {
            Some(route) if frame.has_kind(FrameKind::Data) => route.data_sender.try_send(frame.payload).is_ok(),
            Some(route) if frame.has_kind(FrameKind::Ready) => route.ready_sender.try_send(()).is_ok(),
            _ => false,
        };
        if !is_open {
            routes.remove(&connection_id);
        }
    }

    fn respond_to_query(&self, datagram: &[u8]) {
        // Half of the queue is reserved for connections, so that a burst of queries cannot starve them.
        if self.outgoing_frames.capacity() > QUEUE_CAPACITY / 2
            && let Some((sender, query)) = datagram.split_at_checked(ADDRESS_BYTES)
            && let Some(response) = dns::build_response(query, |name| self.hostnames.lock().contains(name))
        {
            self.send_frame(FrameKind::Datagram, 0, &[sender, &response].concat());
        }
    }
}

impl RelayConnection {
    /// Copies data in both directions until either side closes.
    pub async fn copy_bidirectional(mut self, stream: impl AsyncRead + AsyncWrite) {
        let (mut reader, mut writer) = tokio::io::split(stream);
        let Self { relay, id, data_receiver, ready_receiver } = &mut self;
        let to_container = async {
            let mut chunk = vec![0; CHUNK_BYTES];
            while let Ok(length @ 1..) = reader.read(&mut chunk).await {
                relay.send_frame(FrameKind::Data, *id, &chunk[..length]);
                if ready_receiver.recv().await.is_none() {
                    // The other direction must still deliver what the container sent before it closed.
                    std::future::pending::<()>().await;
                }
            }
        };
        let from_container = async {
            while let Some(chunk) = data_receiver.recv().await
                && writer.write_all(&chunk).await.is_ok()
            {
                relay.send_frame(FrameKind::Ready, *id, &[]);
            }
        };
        tokio::select! { () = to_container => {}, () = from_container => {} }
    }
}

impl Drop for RelayConnection {
    fn drop(&mut self) {
        if self.relay.routes.lock().as_mut().and_then(|routes| routes.remove(&self.id)).is_some() {
            self.relay.send_frame(FrameKind::Close, self.id, &[]);
        }
    }
}
