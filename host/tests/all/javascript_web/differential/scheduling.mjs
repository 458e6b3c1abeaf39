import { captureResult, captureResults, sleep } from "./harness.mjs";

/** Returns the number of microtask turns until `start` calls its argument. */
async function countTicks(start) {
  await sleep(0);
  let tickCount = 0;
  let result;
  const countTick = () => ++tickCount < 30 && queueMicrotask(countTick);
  queueMicrotask(countTick);
  start(() => void (result = tickCount));
  await sleep(0);
  return result;
}

const thenable = { then: (resolve) => resolve(1) };
class DerivedPromise extends Promise {}

async function* generateTwo() {
  yield 1;
  yield Promise.resolve(2);
}

async function* delegate() {
  yield* generateTwo();
}

const TICK_CASES = {
  then: (done) => Promise.resolve().then(done),
  resolveThenable: (done) => Promise.resolve(thenable).then(done),
  resolveWithPromise: (done) => new Promise((resolve) => resolve(Promise.resolve())).then(done),
  returnPromise: (done) => Promise.resolve().then(() => Promise.resolve()).then(done),
  asyncValue: (done) => (async () => 1)().then(done),
  asyncPromise: (done) => (async () => Promise.resolve())().then(done),
  awaitValue: (done) => (async () => await 1)().then(done),
  awaitPromise: (done) => (async () => await Promise.resolve())().then(done),
  awaitThenable: (done) => (async () => await thenable)().then(done),
  awaitSubclass: (done) => (async () => await DerivedPromise.resolve())().then(done),
  finallyFulfilled: (done) => Promise.resolve().finally(() => {}).then(done),
  finallyRejected: (done) => Promise.reject().finally(() => {}).catch(done),
  all: (done) => Promise.all([1, Promise.resolve(), thenable]).then(done),
  allEmpty: (done) => Promise.all([]).then(done),
  allSettled: (done) => Promise.allSettled([Promise.reject(), 1]).then(done),
  any: (done) => Promise.any([Promise.reject(), 1]).then(done),
  race: (done) => Promise.race([1]).then(done),
  try: (done) => Promise.try(() => 1).then(done),
  generatorNext: (done) => generateTwo().next().then(done),
  generatorEnd: (done) => (async function* () {})().next().then(done),
  generatorResult: (done) => (async function* () { return 1; })().next().then(done),
  generatorReturn: (done) => generateTwo().return(1).then(done),
  generatorDelegate: (done) => delegate().next().then(done),
  forAwait: (done) => (async () => { for await (const _ of generateTwo()); })().then(done),
  forAwaitDelegate: (done) => (async () => { for await (const _ of delegate()); })().then(done),
  forAwaitBreak: (done) => (async () => { for await (const _ of generateTwo()) break; })().then(done),
  forAwaitArray: (done) => (async () => { for await (const _ of [1, 2]); })().then(done),
};

export const cases = {
  ...Object.fromEntries(Object.entries(TICK_CASES).map(([name, start]) => [`ticks of ${name}`, () => countTicks(start)])),
  async "a subclass of Promise"() {
    class LazyPromise extends Promise {
      constructor() {
        super((resolve) => resolve("unused"));
      }
      then(onFulfilled) {
        return Promise.resolve("overridden").then(onFulfilled);
      }
    }
    const derived = [DerivedPromise.resolve(1).then((value) => value + 1), DerivedPromise.all([1])];
    return [derived.map((promise) => promise instanceof DerivedPromise), await Promise.all(derived), await new LazyPromise()];
  },
  async "the result of a delegated synchronous generator"() {
    function* inner() {
      return yield 1;
    }
    const outer = (async function* () { return yield* inner(); })();
    return [(await outer.next()).value, (await outer.next("sent")).value];
  },
  async "a thenable that a callback returns is not started"() {
    let isStarted = false;
    setTimeout(() => ({ then: () => isStarted = true }));
    await sleep(2);
    return isStarted;
  },
  "an assigned stack": () => [Object.keys(Object.assign(new Error(), { stack: "a" })), Object.assign(new Error(), { stack: 1 }).stack, typeof new Error().stack],
  async "the order of the queues"() {
    const order = [];
    setTimeout(() => {
      setTimeout(() => order.push("timeout 1"), 1);
      setTimeout(() => order.push("timeout 0"), 0);
      setImmediate(() => order.push("immediate"));
      clearImmediate(setImmediate(() => order.push("cleared")));
      Promise.resolve().then(() => {
        process.nextTick(() => order.push("inner tick"));
        queueMicrotask(() => order.push("inner microtask"));
      });
      process.nextTick(() => order.push("tick"));
    });
    while (order.length < 6) await sleep(1);
    return order;
  },
  async "Timeout objects"() {
    let callCount = 0;
    const timeout = setTimeout(() => callCount++, 1);
    const references = [timeout.hasRef(), timeout.unref().hasRef(), timeout.ref().hasRef()];
    clearTimeout(Number(setTimeout(() => callCount += 10, 1)));
    await sleep(5);
    timeout.refresh();
    await sleep(5);
    return [references, callCount, await new Promise((resolve) => setTimeout(resolve, 2 ** 31, "overflow"))];
  },
  async "events"() {
    const target = new EventTarget();
    const controller = new AbortController();
    const calls = [];
    const record = (event) => calls.push([event.type, event.target === target, event.eventPhase, event.detail]);
    target.addEventListener("a", record);
    target.addEventListener("a", record);
    target.addEventListener("a", { handleEvent: () => calls.push("object") }, { once: true });
    target.addEventListener("a", (event) => event.preventDefault(), { signal: controller.signal });
    const results = [target.dispatchEvent(new CustomEvent("a", { detail: 1, cancelable: true }))];
    controller.abort();
    target.removeEventListener("a", record);
    target.addEventListener("a", (event) => event.stopImmediatePropagation());
    target.addEventListener("a", record);
    results.push(target.dispatchEvent(new Event("a", { cancelable: true })));
    return [calls, results, await captureResults(() => new Event(), () => target.dispatchEvent({ type: "a" }))];
  },
  async "abort signals"() {
    const controller = new AbortController();
    const combined = AbortSignal.any([AbortSignal.any([controller.signal]), new AbortController().signal]);
    const calls = [];
    controller.signal.onabort = (event) => calls.push([event.isTrusted, combined.aborted]);
    controller.abort();
    controller.abort("second");
    const timeout = AbortSignal.timeout(1);
    await sleep(10);
    const errors = await captureResults(() => new AbortSignal(), () => combined.throwIfAborted(), () => AbortSignal.timeout(-1));
    return [calls, combined.reason, combined.reason.code, timeout.reason, AbortSignal.abort(5).reason, errors, String(timeout)];
  },
  async "DOMException"() {
    const error = new DOMException("text", "NotFoundError");
    const fromAtob = await captureResult(() => { try { atob("*"); } catch (error) { return [error.name, error instanceof DOMException]; } });
    return [String(error), error.code, error instanceof Error, DOMException.TIMEOUT_ERR, new DOMException().name, Object.keys(error), fromAtob];
  },
  async "structuredClone"() {
    const error = structuredClone(new RangeError("text", { cause: { a: 1 } }));
    const buffer = new ArrayBuffer(2);
    const moved = structuredClone(buffer, { transfer: [buffer] });
    const blob = structuredClone(new Blob(["a"], { type: "a/b" }));
    return [error, error.cause, moved, buffer.byteLength, blob.type, await blob.text(), await captureResult(() => structuredClone(() => {}))];
  },
};
