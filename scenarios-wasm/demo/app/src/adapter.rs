//! The shop's adapter: JSON-RPC on stdin and stdout, a message a line.
//!
//! Every tenant's name starts with the reference of the case that made it, so cleaning up is one
//! request, also after a run that was killed.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

struct Adapter {
    admin_token: String,
    http: reqwest::Client,
    /// The surfaces' URLs, as `describe` gave them.
    surfaces: OnceLock<Value>,
    /// By tenant.
    tokens: Mutex<HashMap<String, String>>,
}

/// Blocks on stdin while the runtime's threads answer, so calls overlap.
pub fn serve(admin_token: String, http: reqwest::Client) -> Result<()> {
    let adapter = Arc::new(Adapter { admin_token, http, surfaces: OnceLock::new(), tokens: Mutex::default() });
    for line in std::io::stdin().lines() {
        let (adapter, request) = (adapter.clone(), serde_json::from_str::<Value>(&line?)?);
        tokio::spawn(async move {
            let (key, answer) = match adapter.answer(&request).await {
                Ok(result) => ("result", result),
                Err(error) => ("error", json!({ "code": -32000, "message": format!("{error:#}") })),
            };
            println!("{}", json!({ "jsonrpc": "2.0", "id": request["id"], key: answer }));
        });
    }
    Ok(())
}

impl Adapter {
    async fn answer(&self, request: &Value) -> Result<Value> {
        let params = &request["params"];
        match text(request, "method")? {
            "describe" => {
                self.surfaces.get_or_init(|| params["surfaces"].clone());
                Ok(json!({ "capabilities": ["org", "record", "read-record", "revoke"], "excluded": {} }))
            }
            "preclean" | "teardown" => {
                let reference = text(params, "reference")?;
                self.tokens.lock().retain(|tenant, _| !tenant.starts_with(reference));
                self.admin(Method::DELETE, &format!("/tenants?prefix={reference}"), Value::Null).await
            }
            "call" => self.call(text(params, "capability")?, &params["input"], text(params, "reference")?).await,
            other => bail!("no method `{other}`"),
        }
    }

    async fn call(&self, capability: &str, input: &Value, reference: &str) -> Result<Value> {
        match capability {
            "org" => {
                let name = format!("{reference}-{}", text(input, "name")?);
                let made = self.admin(Method::POST, "/tenants", json!({ "name": name })).await?;
                let token = text(&made, "token")?;
                println!("{}", json!({ "jsonrpc": "2.0", "method": "mask", "params": { "values": [token] } }));
                self.tokens.lock().insert(name.clone(), token.into());
                Ok(json!({ "name": name, "headers": { "Authorization": format!("Bearer {token}") } }))
            }
            "record" => {
                let token = self.token_of(input, reference)?;
                let made = self.send("api", &token, Method::POST, "/orders", json!({ "title": input["title"] }));
                Ok(json!({ "path": format!("/orders/{}", made.await?.context("no such path")?["id"]) }))
            }
            "read-record" => {
                let id: u64 = text(input, "path")?.trim_start_matches("/orders/").parse().context("not an order")?;
                let path = format!("/orders/{id}");
                Ok(self.send("admin", &self.admin_token, Method::GET, &path, Value::Null).await?.unwrap_or_default())
            }
            "revoke" => {
                self.token_of(input, reference)?;
                self.admin(Method::POST, &format!("/tenants/{}/revoke", text(input, "org")?), Value::Null).await
            }
            other => bail!("no capability `{other}`"),
        }
    }

    /// A case acts only for the tenants that it made.
    fn token_of(&self, input: &Value, reference: &str) -> Result<String> {
        let org = text(input, "org")?;
        let token = self.tokens.lock().get(org).filter(|_| org.starts_with(reference)).cloned();
        token.with_context(|| format!("this case made no org `{org}`"))
    }

    async fn admin(&self, method: Method, path: &str, body: Value) -> Result<Value> {
        self.send("admin", &self.admin_token, method, path, body).await?.with_context(|| format!("no {path}"))
    }

    /// None for a 404.
    async fn send(&self, surface: &str, token: &str, method: Method, path: &str, body: Value) -> Result<Option<Value>> {
        let base = text(self.surfaces.get().context("`describe` comes first")?, surface)?.trim_end_matches('/');
        let request = self.http.request(method, format!("{base}{path}")).bearer_auth(token);
        let response = request.body(body.to_string()).send().await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        Ok(Some(serde_json::from_slice(&response.error_for_status()?.bytes().await?)?))
    }
}

fn text<'a>(object: &'a Value, key: &str) -> Result<&'a str> {
    object[key].as_str().with_context(|| format!("`{key}` must be a string"))
}
