import EventEmitter, { errorMonitor, on, once } from "node:events";
import os from "node:os";
import { performance } from "node:perf_hooks";
import timers from "node:timers";
import { setImmediate as waitForImmediate, setInterval as iterateInterval, setTimeout as sleep } from "node:timers/promises";

/** Returns what `action` logs with its first argument, once its callbacks have run. */
const trace = (action) => async () => {
  const entries = [];
  await action((...values) => void entries.push(values), new EventEmitter());
  for (let turn = 0; turn < 5; turn++) await waitForImmediate();
  return entries;
};

export default [
  trace((log, emitter) => {
    emitter.on("newListener", (name) => log("new", name)).on("removeListener", (name) => log("removed", name));
    emitter.on("a", (value) => log(1, value)).once("a", () => log(2)).prependListener("a", () => log(0));
    log(emitter.listenerCount("a"), emitter.emit("a", "x"), emitter.emit("a"), emitter.emit("b"), emitter.eventNames());
    log(emitter.removeAllListeners().eventNames(), emitter._eventsCount);
  }),
  trace((log, emitter) => {
    emitter.once("a", log).on("a", () => emitter.off("a", log)).on("a", log);
    log(emitter.listeners("a")[0] === log, emitter.rawListeners("a")[0].listener === log, emitter.listenerCount("a", log));
    emitter.emit("a", 1);
    emitter.emit("a", 2);
  }),
  () => new EventEmitter().emit("error", new RangeError()),
  () => new EventEmitter().emit("error", "text"),
  () => new EventEmitter().on("a", 1),
  () => new EventEmitter().setMaxListeners(-1),
  trace((log, emitter) => emitter.on(errorMonitor, log).on("error", log).emit("error", 1)),
  trace((log) => new EventEmitter({ captureRejections: true }).on("error", log).on("a", async () => { throw 1; }).emit("a")),
  trace((log) => {
    function Legacy() {}
    Object.setPrototypeOf(Legacy.prototype, EventEmitter.prototype);
    new Legacy().on("a", log).emit("a", 1);
    log(new Legacy().emit("a", 2), new Legacy().getMaxListeners());
  }),
  trace(async (log, emitter) => {
    setImmediate(() => emitter.emit("a", 1, 2));
    log(await once(emitter, "a"), emitter.eventNames());
    setImmediate(() => emitter.emit("error", new RangeError()));
    await once(emitter, "a").catch(log);
    await once(emitter, "a", { signal: AbortSignal.abort() }).catch(log);
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    log((await once(controller.signal, "abort"))[0].type);
  }),
  trace(async (log, emitter) => {
    setImmediate(() => ["a", "a", "end", "a"].forEach((name, index) => emitter.emit(name, index)));
    for await (const args of on(emitter, "a", { close: ["end"] })) log(args);
    log(emitter.eventNames());
  }),
  trace((log) =>
    setImmediate(() => {
      setImmediate(log, "immediate");
      clearImmediate(setImmediate(log, "cleared"));
      Promise.resolve("microtask").then(log);
      process.nextTick(log, "tick", 1);
    })
  ),
  () => Promise.all([sleep(1, "a"), waitForImmediate("b")]),
  () => sleep(60_000, "a", { signal: AbortSignal.timeout(1) }),
  trace(async (log) => {
    let count = 0;
    for await (const value of iterateInterval(1, "tick")) if (log(value) ?? ++count === 2) break;
  }),
  () => [timers.setTimeout === setTimeout, global === globalThis, performance === globalThis.performance, String(process)],
  () => {
    process.env.PROBE = 1;
    return [process.env.PROBE, delete process.env.PROBE, "PROBE" in process.env, { ...process.env }.MODE];
  },
  () => [process.hrtime(process.hrtime())[0], typeof process.hrtime.bigint(), process.version === `v${process.versions.node}`],
  () => [process.getBuiltinModule("os") === os, process.getBuiltinModule("node:os") === os, process.getBuiltinModule("unknown")],
  () => process.nextTick(1),
  trace((log) => process.once("warning", ({ name, code, message }) => log(name, code, message)).emitWarning("m", { type: "T", code: "C" })),
  () => [os.EOL, os.constants.signals.SIGTERM, os.constants.signals.SIGSYS, os.constants.errno.EROFS, os.constants.errno.ELOOP],
];
