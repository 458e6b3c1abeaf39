//! The application that the manual's scenarios test.

use std::process::Command;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::Page;
use crate::support::{MockResponse, Project, ReceivedRequest, Server, find_program};

pub const ADMIN_TOKEN: &str = "token-of-the-administrator";

const WEBHOOK_SENDER_SCRIPT: &str = "
import hmac, sys, urllib.request as web
url, key, body = sys.argv[1], sys.argv[2].encode(), b'{}'
signature = hmac.new(key, body, 'sha256').hexdigest()
web.build_opener(web.ProxyHandler({})).open(web.Request(url, body, {'x-signature': signature}))
";

struct Order {
    owner: Option<String>,
    body: Value,
    shipped: bool,
}

/// Starts a shop with the manual's adapter, and grants all of it to the lane `runtime`.
pub fn create_shop_project() -> Project {
    let orders = Mutex::default();
    let server = Server::start(move |request| handle_request(request, &mut orders.lock().unwrap()));
    let project = Project::new(&server.format_registry().replace("}]", "}, { surface = 'admin' }]"));
    project.append_to_registry("app = ['org']\ninbox = true\nsecrets = ['admin-token']");
    project.append_to_registry(&format!("[surfaces.admin]\nurl = '{}'", server.url));
    project.append_to_registry("[secrets.admin-token]\nenv = 'ADMIN_TOKEN'\nsurfaces = ['admin']");
    project.append_to_registry("[app]\nadapter = ['python3', 'adapter.py']");
    let adapter = Page::from_file("docs/adapters.md").blocks.into_iter().find(|block| block.language == "python");
    project.write_file("adapter.py", adapter.unwrap().text).write_file("scenarios/order.json", r#"{ "sku": "tea" }"#);
    project
}

fn handle_request(request: &ReceivedRequest, orders: &mut Vec<Order>) -> MockResponse {
    let caller = request.get_header("authorization").map(str::to_owned);
    let mut body: Value = serde_json::from_slice(&request.body).unwrap_or_default();
    match (request.method.as_str(), &request.target.split('/').skip(1).collect::<Vec<_>>()[..]) {
        ("GET", ["tenants"]) if caller == Some(format!("Bearer {ADMIN_TOKEN}")) => MockResponse::json(200, json!([])),
        ("POST", ["tenants", _, name]) => MockResponse::json(201, json!({ "token": format!("token-of-{name}") })),
        ("DELETE", ["tenants", _]) => MockResponse::json(200, json!({})),
        ("POST", ["hooks"]) => {
            let target = [&body["url"], body.get("key").unwrap_or(&body["secret"])].map(|text| text.as_str().unwrap());
            let delivered = Command::new(find_program("python3").unwrap())
                .args(["-c", WEBHOOK_SENDER_SCRIPT])
                .args(target)
                .status();
            MockResponse::new(if delivered.unwrap().success() { 201 } else { 502 }, "")
        }
        ("POST", ["orders"]) => {
            body["id"] = json!(orders.len() + 1);
            orders.push(Order { owner: caller, body: body.clone(), shipped: false });
            MockResponse::json(201, body)
        }
        (method, ["orders", id, action @ ..]) => {
            let order = orders.iter_mut().find(|order| order.body["id"] == id.parse().unwrap_or(0));
            match (method, action, order.filter(|order| order.owner == caller)) {
                ("GET", [], Some(order)) => MockResponse::json(200, order.body.clone()),
                ("POST", ["ship"], Some(order)) => {
                    MockResponse::new(if std::mem::replace(&mut order.shipped, true) { 409 } else { 200 }, "")
                }
                _ => MockResponse::new(404, ""),
            }
        }
        _ => MockResponse::new(404, ""),
    }
}
