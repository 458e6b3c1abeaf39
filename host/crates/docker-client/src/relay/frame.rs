//! The wire format of the relay.
//!
//! A frame is a connection id (32 bits), the payload's length (16 bits) and a [`FrameKind`] (16 bits),
//! all little-endian, followed by the payload. Each side sends one `Data` frame per connection and then
//! waits for `Ready`, so a stalled connection blocks no other and buffers are bounded.

use std::net::SocketAddr;

use bytes::{Buf, Bytes, BytesMut};

const HEADER_BYTES: usize = 8;

#[derive(Debug, Clone, Copy)]
pub enum FrameKind {
    /// Connect to the socket address in the payload.
    Open,
    Data,
    /// The socket is connected or listening, or the last `Data` frame was delivered.
    Ready,
    Close,
    /// Receive datagrams at the socket address in the payload.
    Listen,
    /// The payload is the peer's `sockaddr_in`, followed by the datagram.
    Datagram,
}

pub struct Frame {
    pub connection_id: u32,
    kind: u16,
    pub payload: Bytes,
}

impl Frame {
    /// Removes the first frame from `buffer`, or returns `None` if that frame is incomplete.
    pub fn split_from(buffer: &mut BytesMut) -> Option<Self> {
        let mut header = buffer.get(..HEADER_BYTES)?;
        let connection_id = header.get_u32_le();
        let frame_length = HEADER_BYTES + usize::from(header.get_u16_le());
        let kind = header.get_u16_le();
        if buffer.len() < frame_length {
            return None;
        }
        Some(Self { connection_id, kind, payload: buffer.split_to(frame_length).freeze().slice(HEADER_BYTES..) })
    }

    pub fn has_kind(&self, kind: FrameKind) -> bool {
        self.kind == kind as u16
    }
}

pub fn encode_frame(kind: FrameKind, connection_id: u32, payload: &[u8]) -> Vec<u8> {
    let length = payload.len() as u16;
    [&connection_id.to_le_bytes()[..], &length.to_le_bytes(), &(kind as u16).to_le_bytes(), payload].concat()
}

/// Returns a `sockaddr_in` or a `sockaddr_in6` in the layout of Linux.
pub fn encode_socket_address(address: SocketAddr) -> Vec<u8> {
    let port = address.port().to_be_bytes();
    match address {
        SocketAddr::V4(address) => [&[2, 0][..], &port, &address.ip().octets(), &[0; 8]].concat(),
        SocketAddr::V6(address) => [&[10, 0][..], &port, &[0; 4], &address.ip().octets(), &[0; 4]].concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_decoded_only_when_it_is_complete() {
        let encoded = encode_frame(FrameKind::Data, 7, b"abc");
        for length in 0..encoded.len() {
            assert!(Frame::split_from(&mut BytesMut::from(&encoded[..length])).is_none());
        }
        let mut buffer = BytesMut::from(&[&encoded[..], b"next"].concat()[..]);
        let frame = Frame::split_from(&mut buffer).unwrap();
        assert!(frame.has_kind(FrameKind::Data));
        assert_eq!(frame.connection_id, 7);
        assert_eq!(&frame.payload[..], b"abc");
        assert_eq!(&buffer[..], b"next");
    }
}
