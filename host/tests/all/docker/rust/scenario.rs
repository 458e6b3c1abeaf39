use tapgate::{Result, check, docker};

tapgate::scenario!(run);

fn run() -> Result {
    let shared = docker::volume()?;
    let web = docker::image("tapgate-test/web").name("web").mount("/shared", &shared).ready_http(8080, "/").start()?;
    check::equal(web.exec(docker::command(["tee", "/shared/a"]).stdin("kept "))?.exit_code(), 0, "it wrote");
    check::equal(web.exec(["false"])?.exit_code(), 1, "any code is an outcome");

    let script = "#!/bin/sh\ncat /s/a; wget -qO- web:8080";
    let reader = docker::image("tapgate-test/busybox").file("/script", script).mount_read_only("/s", &shared);
    check::equal(reader.command(["/script"]).run()?.stdout(), "kept hello\n", "another container reaches both");

    web.restart()?;
    check::equal(web.http(8080)?.get("/").send()?.text(), "hello\n", "the scenario reaches it");
    Ok(())
}
