// The workloads of wide.py. The row's `work` says which one runs.
import { app, browser, check, context, docker, http, inbox, log, sign } from "tapgate";

const BODY_BYTES = 50_000_000;
const files = () => http.surface("files");

const works: Record<string, () => unknown> = {
  nothing: () => check.ok(true),
  bytes: () => check.equal(files().get("/text").bytes().length, BODY_BYTES),
  text: () => check.ok(files().get("/text").text().endsWith("the end")),
  upload: () => check.equal(files().post("/count", { body: new Uint8Array(BODY_BYTES) }).json(), BODY_BYTES),
  parse: () => check.equal(files().get("/orders").json().at(-1).note, "the end"),
  equal: () => check.jsonEqual(files().get("/orders").text(), files().get("/reordered").text()),
  diff: () => check.jsonEqual(files().get("/orders").text(), files().get("/changed").text()),
  checks() {
    for (let id = 0; id < 10_000; id++) check.subset({ id, sku: "tea" }, { id });
  },
  logs() {
    for (let id = 0; id < 10_000; id++) log.info(`order ${id} is paid`);
    check.ok(true);
  },
  adapter() {
    for (let id = 0; id < 1000; id++) check.equal(app.call("echo", id), id);
  },
  rules() {
    const api = http.surface("api");
    for (let id = 0; id < 1000; id++) check.status(api.get(`/item/${id}/price`), 200);
  },
  tokens() {
    for (let id = 0; id < 1000; id++) {
      check.equal(sign.verifyJwt("HS256", "key", sign.jwt("HS256", "key", { id })), { id });
    }
  },
  webhooks() {
    files().post("/notify", { body: inbox.url() });
    for (let id = 0; id < 1000; id++) {
      const delivery = inbox.receive();
      check.ok(sign.verifyHmac("sha256", "key", delivery.bytes(), delivery.header("x-signature") ?? ""));
    }
  },
  container() {
    const { stdout } = docker.run({ image: "tapgate-test/busybox", command: ["seq", "500000"] });
    check.ok(stdout.endsWith("\n500000\n"));
  },
  browser() {
    const page = browser.open("files", "/form");
    page.byLabel("Name").fill("ann");
    page.byRole("button", "Greet").click();
    check.equal(page.byRole("heading").text(), "ann");
  },
};

export default function (): void {
  works[context.param("work") as string]();
}
