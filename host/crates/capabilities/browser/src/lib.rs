//! The `browser` interface: headless Chromium for scenarios.
//!
//! One Chromium process serves a run. Each case has its own browser context, whose only route to the
//! network is a proxy that enforces the lane's grants. Chromium can resolve no name but that of the
//! proxy, so a connection that bypasses the proxy fails.

mod bindings;
mod capability;
mod chromium;
mod console;
mod context;
mod executable;
mod handles;
mod keys;
mod locator;
mod locator_operations;
mod navigation;
mod page;
mod page_errors;
mod page_operations;
mod process;
mod protocol;
mod proxy;
mod proxy_operations;
mod screenshot;
mod selector;
mod session;
mod settings;
mod shared_browser;
mod socks;
mod tab;
mod targets;
mod traffic;

pub use capability::BrowserCapability;
