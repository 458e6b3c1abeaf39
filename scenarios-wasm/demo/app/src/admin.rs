//! The operator's surface.

use std::collections::btree_map::Entry;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use crate::server::{Call, Outcome, Refusal, not_found, reply};
use crate::shop::{Shop, Tenant, new_token};

#[derive(Deserialize)]
struct NewTenant {
    name: String,
}

pub fn route(shop: &Arc<Shop>, call: &Call, method: &str, path: &[&str]) -> Outcome {
    if call.bearer() != Some(&shop.admin_token) {
        return Err(Refusal(401, "this takes the operator's token".into()));
    }
    let mut tenants = shop.tenants.lock();
    match (method, path) {
        ("POST", ["tenants"]) => match tenants.entry(call.json::<NewTenant>()?.name) {
            Entry::Occupied(_) => Err(Refusal(409, "that name is taken".into())),
            Entry::Vacant(place) => {
                let token = new_token();
                let made = reply(201, json!({ "name": place.key(), "token": token }));
                place.insert(Tenant { token: Some(token), ..Tenant::default() });
                Ok(made)
            }
        },
        ("DELETE", ["tenants"]) => {
            let prefix = call.query("prefix").ok_or_else(|| Refusal(422, "`prefix` is missing".into()))?;
            Ok(reply(200, json!({ "deleted": tenants.extract_if(.., |name, _| name.starts_with(&prefix)).count() })))
        }
        (_, ["tenants", name, action @ ..]) => {
            let tenant = tenants.get_mut(*name).ok_or_else(not_found)?;
            match (method, action) {
                ("GET", []) => {}
                ("POST", ["suspend"]) => tenant.suspended = true,
                ("POST", ["resume"]) => tenant.suspended = false,
                ("POST", ["revoke"]) => (tenant.token, tenant.sessions) = Default::default(),
                _ => return Err(not_found()),
            }
            Ok(reply(200, json!({ "name": name, "suspended": tenant.suspended, "orders": tenant.orders.len() })))
        }
        ("GET", ["orders", id]) => {
            let id = id.parse().map_err(|_| not_found())?;
            Ok(reply(200, tenants.values().find_map(|tenant| tenant.orders.get(&id)).ok_or_else(not_found)?))
        }
        _ => Err(not_found()),
    }
}
