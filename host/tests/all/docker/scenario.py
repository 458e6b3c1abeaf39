from tapgate import Error, check, docker


def run():
    shared = docker.volume()
    web = docker.start(
        "tapgate-test/web",
        name="web",
        env={"GREETING": "hi"},
        mounts={"/shared": shared},
        ready={"log": "listening", "http": {"port": 8080}, "port": 8080, "healthy": True, "command": ["true"]},
    )
    check.equal(web.exec(["tee", "/shared/a"], stdin="kept ").exit_code, 0)
    done = docker.run(
        image="tapgate-test/busybox",
        command=["/script"],
        files={"/script": docker.File("#!/bin/sh\ncat /s/a /f/note.txt | tee /out/b; wget -qO- web:8080 >&2", 0o700)},
        mounts={"/s": shared.read_only(), "/f": docker.fixtures(), "/out": docker.out()},
    )
    check.equal(
        [done.exit_code, done.stdout, done.stderr, done.file("/out/b")], [0, "kept noted", "hi\n", "kept noted"]
    )
    for misuse in (lambda: bool(done), lambda: done != 1):
        try:
            check.ok(False, f"an outcome evaluated to {misuse()}")
        except TypeError as error:
            check.contains(str(error), "exit_code")
    web.disconnect()
    web.restart()
    check.equal(web.http(8080).get("/").text(), "hi\n")
    web.stop(grace=30)
    check.equal(web.wait(timeout=30).exit_code, 0)
    try:
        web.file_bytes("/absent")
    except Error as error:
        check.equal(error.code, "not-found")
    else:
        raise AssertionError("an absent file was read")
