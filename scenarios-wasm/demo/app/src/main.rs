//! The shop that the demo suite tests: tenants place orders, and an operator manages tenants.

mod adapter;
mod admin;
mod api;
mod log;
mod server;
mod shipping;
mod shop;

use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, bail};

const USAGE: &str = "usage: shop serve TOKEN_FILE API_ADDRESS ADMIN_ADDRESS LOG_FILE
       shop adapter TOKEN_FILE

With DEMO_FAULT=1, shipping an order logs a fatal line and still answers correctly.";

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve", token_file, api_address, admin_address, log_file] => {
            let shop = Arc::new(shop::Shop {
                admin_token: read_token(token_file)?,
                log: log::Log::open(log_file.as_ref())?,
                ledger_is_broken: env::var("DEMO_FAULT").is_ok_and(|value| !matches!(&*value, "" | "0")),
                http: http_client()?,
                tenants: Default::default(),
            });
            let api = server::serve(api_address, shop.clone(), api::route);
            tokio::try_join!(api, server::serve(admin_address, shop, admin::route)).map(drop)
        }
        ["adapter", token_file] => adapter::serve(read_token(token_file)?, http_client()?),
        _ => bail!(USAGE),
    }
}

fn read_token(file: &str) -> Result<String> {
    Ok(fs::read_to_string(file).with_context(|| format!("cannot read {file}"))?.trim().into())
}

fn http_client() -> Result<reqwest::Client> {
    Ok(reqwest::Client::builder().no_proxy().build()?)
}
