use tapgate::{Result, check, context, http};

tapgate::scenario!(run);

fn run() -> Result {
    let api = http::surface("api")?;
    for _ in 0..context::param("steps").and_then(|steps| steps.as_u64()).unwrap_or(0) {
        let item = api.get("/item").send()?;
        check::status(&item, 200);
        check::equal(&item.json()?["name"], "tea", "it is tea");
    }
    Ok(())
}
