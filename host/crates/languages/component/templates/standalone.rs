use tapgate::{Result, check, json};

tapgate::scenario!(run);

fn run() -> Result {
    check::subset(json!({ "sku": "tea", "count": 2 }), json!({ "sku": "tea" }), "the order is for tea");
    Ok(())
}
