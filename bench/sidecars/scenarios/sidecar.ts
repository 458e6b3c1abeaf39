import { check, context, docker } from "tapgate";

export default function () {
  const greeting = `case ${context.variant}`;
  const web = docker.start({
    image: "tapgate-test/web",
    name: "web",
    env: { GREETING: greeting },
    ready: { log: "listening" },
  });
  const fetched = docker.run({
    image: "tapgate-test/busybox",
    command: ["wget", "-qO-", "http://web:8080/"],
  });
  check.equal(fetched.stdout, `${greeting}\n`, "a second container reaches it");
  check.equal(
    web.http(8080).get("/").text(),
    `${greeting}\n`,
    "the test reaches it",
  );
}
