//! Work that goes on after the response, where no scenario would see it fail.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::hmac;
use serde_json::json;

use crate::shop::{Order, Shop, Status, Webhook};

const PACKING: Duration = Duration::from_millis(40);

pub async fn ship(shop: Arc<Shop>, tenant: String, id: u64, request_id: Option<String>) {
    tokio::time::sleep(PACKING).await;
    let Some((order, webhook)) = mark_shipped(&shop, &tenant, id) else { return };
    let log = |level, message: String| shop.log.write(level, request_id.as_deref(), &message);
    if shop.ledger_is_broken {
        log("fatal", format!("ledger write failed: order {id} shipped and will never be billed"));
    } else {
        log("info", format!("order {id} shipped and billed"));
    }
    if let Some(webhook) = webhook
        && let Err(error) = notify(&shop, webhook, &order).await
    {
        log("warn", format!("webhook for order {id} not delivered: {error}"));
    }
}

fn mark_shipped(shop: &Shop, tenant: &str, id: u64) -> Option<(Order, Option<Webhook>)> {
    let mut tenants = shop.tenants.lock();
    let tenant = tenants.get_mut(tenant)?;
    let order = tenant.orders.get_mut(&id)?;
    order.status = Status::Shipped;
    Some((order.clone(), tenant.webhook.clone()))
}

async fn notify(shop: &Shop, webhook: Webhook, order: &Order) -> reqwest::Result<()> {
    let body = json!({ "event": "shipped", "order": order }).to_string();
    let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, webhook.secret.as_bytes()), body.as_bytes());
    let request = shop.http.post(webhook.url).header("content-type", "application/json");
    request.header("x-signature", hex::encode(signature)).body(body).send().await?.error_for_status().map(drop)
}
