//! The server side of the SOCKS5 handshake (RFC 1928), for the CONNECT command only.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const VERSION: u8 = 5;
const METHOD_NO_AUTHENTICATION: u8 = 0;
const COMMAND_CONNECT: u8 = 1;
const ADDRESS_IPV4: u8 = 1;
const ADDRESS_DOMAIN_NAME: u8 = 3;
const ADDRESS_IPV6: u8 = 4;

#[derive(Clone, Copy)]
pub enum ReplyCode {
    Succeeded = 0,
    NotAllowed = 2,
    HostUnreachable = 4,
}

/// Negotiates the authentication method, and returns the `host:port` that the client requests.
pub async fn accept_request(client: &mut TcpStream) -> io::Result<String> {
    let _version = client.read_u8().await?;
    let _methods = read_length_prefixed(client).await?;
    client.write_all(&[VERSION, METHOD_NO_AUTHENTICATION]).await?;
    read_destination(client).await
}

pub async fn send_reply(client: &mut TcpStream, code: ReplyCode) -> io::Result<()> {
    client.write_all(&[VERSION, code as u8, 0, ADDRESS_IPV4, 0, 0, 0, 0, 0, 0]).await
}

async fn read_destination(client: &mut (impl AsyncRead + Unpin)) -> io::Result<String> {
    let [VERSION, COMMAND_CONNECT, _, address_type] = read_array(client).await? else {
        return Err(io::ErrorKind::Unsupported.into());
    };
    let host = match address_type {
        ADDRESS_IPV4 => Ipv4Addr::from(read_array::<4>(client).await?).to_string(),
        ADDRESS_IPV6 => Ipv6Addr::from(read_array::<16>(client).await?).to_string(),
        ADDRESS_DOMAIN_NAME => String::from_utf8_lossy(&read_length_prefixed(client).await?).into_owned(),
        _ => return Err(io::ErrorKind::Unsupported.into()),
    };
    let port = client.read_u16().await?;
    Ok(if host.parse::<Ipv6Addr>().is_ok() { format!("[{host}]:{port}") } else { format!("{host}:{port}") })
}

async fn read_array<const N: usize>(client: &mut (impl AsyncRead + Unpin)) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn read_length_prefixed(client: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn reads_each_address_type() {
        let parse_request = async |mut bytes: &[u8]| read_destination(&mut bytes).await.unwrap();
        assert_eq!(parse_request(b"\x05\x01\x00\x01\x7f\x00\x00\x01\x00\x50").await, "127.0.0.1:80");
        assert_eq!(parse_request(b"\x05\x01\x00\x03\x03app\x1f\x90").await, "app:8080");
        assert_eq!(parse_request(b"\x05\x01\x00\x03\x03::1\x00\x50").await, "[::1]:80");
    }

    #[tokio::test]
    async fn rejects_the_bind_and_udp_associate_commands() {
        for command in [2, 3] {
            assert!(read_destination(&mut &[5, command, 0, 1, 127, 0, 0, 1, 0, 80][..]).await.is_err());
        }
    }
}
