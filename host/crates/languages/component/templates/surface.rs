use tapgate::{Result, check, http};

tapgate::scenario!(run);

fn run() -> Result {
    // If the application serves nothing at this path, change the path, or `url` in registry.toml.
    let response = http::surface("SURFACE")?.get("/PATH").send()?;
    check::status(&response, 200);
    Ok(())
}
