//! The tenants' surface.

use std::sync::Arc;

use hyper::Response;
use serde::Deserialize;
use serde_json::json;

use crate::server::{Call, Outcome, Refusal, Reply, not_found, reply};
use crate::shipping;
use crate::shop::{Order, QUOTA, Shop, Status, Tenant, new_token};

pub fn route(shop: &Arc<Shop>, call: &Call, method: &str, path: &[&str]) -> Outcome {
    let mut tenants = shop.tenants.lock();
    let (name, tenant) = tenants
        .iter_mut()
        .find(|(_, tenant)| is_signed_in(tenant, call))
        .ok_or_else(|| Refusal(401, "sign in first".into()))?;
    if tenant.suspended {
        return Err(Refusal(403, "this tenant is suspended".into()));
    }
    match (method, path) {
        ("GET", ["me"]) => Ok(reply(200, json!({ "name": name, "quota": QUOTA }))),
        ("POST", ["session"]) => Ok(start_session(tenant)),
        ("DELETE", ["session"]) => {
            let ended = call.cookie("session").is_some_and(|session| tenant.sessions.remove(session));
            Ok(reply(200, json!({ "ended": ended })))
        }
        ("PUT", ["webhook"]) => Ok(reply(200, json!({ "url": tenant.webhook.insert(call.json()?).url }))),
        ("GET", ["orders"]) => list(tenant, call),
        ("POST", ["orders"]) => place(tenant, call),
        (_, ["orders", id, rest @ ..]) => {
            let id = id.parse().map_err(|_| not_found())?;
            let order = tenant.orders.get_mut(&id).ok_or_else(not_found)?;
            match (method, rest) {
                ("GET", []) => Ok(reply(200, order)),
                ("PATCH", []) => {
                    order.title = title(call)?;
                    Ok(reply(200, order))
                }
                ("DELETE", []) => Ok(reply(200, tenant.orders.remove(&id))),
                ("POST", ["ship"]) if order.status != Status::Open => Err(Refusal(409, "already shipped".into())),
                ("POST", ["ship"]) => {
                    order.status = Status::Packing;
                    tokio::spawn(shipping::ship(shop.clone(), name.clone(), id, call.request_id().map(String::from)));
                    Ok(reply(202, order))
                }
                _ => Err(not_found()),
            }
        }
        _ => Err(not_found()),
    }
}

fn is_signed_in(tenant: &Tenant, call: &Call) -> bool {
    call.bearer().is_some_and(|token| tenant.token.as_deref() == Some(token))
        || call.cookie("session").is_some_and(|session| tenant.sessions.contains(session))
}

fn start_session(tenant: &mut Tenant) -> Reply {
    let session = new_token();
    let cookie = format!("session={session}; Path=/; HttpOnly");
    tenant.sessions.insert(session);
    let response = Response::builder().status(303).header("location", "/me").header("set-cookie", cookie);
    response.body(Default::default()).expect("the headers are valid")
}

fn list(tenant: &Tenant, call: &Call) -> Outcome {
    let number = |name, default| match call.query(name) {
        Some(text) => text.parse::<u64>().map_err(|_| Refusal(422, format!("`{name}` is not a number"))),
        None => Ok(default),
    };
    let (after, limit) = (number("after", 0)?, number("limit", 100)?);
    let page: Vec<_> = tenant.orders.values().filter(|order| order.id > after).take(limit as usize).collect();
    Ok(reply(200, page))
}

fn place(tenant: &mut Tenant, call: &Call) -> Outcome {
    let key = call.header("idempotency-key");
    if let Some(earlier) = key.and_then(|key| tenant.orders.get(tenant.placed.get(key)?)) {
        return Ok(reply(200, earlier));
    }
    let order = Order::new(title(call)?);
    if tenant.orders.len() >= QUOTA {
        return Err(Refusal(429, format!("at most {QUOTA} orders")));
    }
    tenant.placed.extend(key.map(|key| (key.into(), order.id)));
    Ok(reply(201, tenant.orders.entry(order.id).or_insert(order)))
}

fn title(call: &Call) -> Result<String, Refusal> {
    #[derive(Deserialize)]
    struct Draft {
        title: String,
    }
    let Draft { title } = call.json()?;
    if title.trim().is_empty() { Err(Refusal(422, "`title` is empty".into())) } else { Ok(title) }
}
