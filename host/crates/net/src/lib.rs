//! Name resolution, connections, TLS, proxies and listeners. Nothing is read from the environment.
//!
//! A scenario's connection requires an `OperationPermit`, which only the pipeline constructs, or a
//! [`ConnectionPermit`] derived from one. The host's own connections name a surface that the registry declares.

mod error;
mod listener;
mod permit;
mod resolver;
mod route;
mod stream;
mod tcp;
mod tls;
mod verifier;

pub use error::{ConnectError, PrivateAddressError, RouteError};
pub use listener::start_listener;
pub use permit::ConnectionPermit;
pub use route::Route;
pub use stream::{ByteStream, Connection, connect_unix};
pub use tcp::{connect_tcp, connect_to_surface};
