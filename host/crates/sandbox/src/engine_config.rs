//! The settings that affect compiled code. The build script that precompiles the JavaScript engine includes this file.

use wasmtime::Config;

pub fn create_compiler_config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).concurrency_support(false);
    // Only debuggers read these, and they slow down the compilation and the loading of every component.
    config.native_unwind_info(false).generate_address_map(false);
    config
}
