import { captureResult, captureResults, sleep } from "./harness.mjs";

const encode = (text) => new TextEncoder().encode(text);
const collect = (stream) => Array.fromAsync(stream);

export const cases = {
  async "pulling follows the high-water mark"() {
    const sizes = [];
    const stream = new ReadableStream({ pull: (controller) => controller.enqueue(sizes.push(controller.desiredSize)) }, { highWaterMark: 3 });
    await sleep(1);
    const first = await stream.getReader().read();
    await sleep(1);
    return [sizes, first.value, stream.locked];
  },
  async "a closed stream"() {
    let controller;
    const reader = new ReadableStream({ start: (it) => void (controller = it) }).getReader();
    controller.enqueue("a");
    controller.close();
    const errors = await captureResults(() => controller.enqueue("b"), () => controller.close());
    return [errors, (await reader.read()).value, (await reader.read()).done, await reader.closed, controller.desiredSize];
  },
  async "an errored stream"() {
    const reader = new ReadableStream({ pull: () => Promise.reject("broken") }).getReader();
    return captureResults(() => reader.read(), () => reader.closed);
  },
  async "locks"() {
    const stream = new ReadableStream();
    const reader = stream.getReader();
    const pending = captureResult(() => reader.read());
    const errors = await captureResults(() => stream.getReader(), () => stream.cancel(), () => stream.tee());
    reader.releaseLock();
    return [errors, await pending, await captureResults(() => reader.read(), () => reader.closed), stream.locked];
  },
  async "invalid arguments"() {
    return captureResults(
      () => new ReadableStream({ type: "other" }),
      () => new ReadableStream({}, { highWaterMark: -1 }),
      () => new ReadableStream({ pull: 1 }),
      () => new ReadableStream().getReader({ mode: "byob" }),
      () => new ReadableStream().pipeTo({}),
      () => ReadableStream.from(1),
      () => new WritableStream({ type: "bytes" }),
    );
  },
  async "leaving a loop cancels the stream"() {
    const calls = [];
    const create = () => new ReadableStream({ pull: (controller) => controller.enqueue(1), cancel: () => void calls.push("cancel") });
    const stream = create();
    for await (const _ of stream) break;
    for await (const _ of create().values({ preventCancel: true })) break;
    return [calls, stream.locked];
  },
  async "tee"() {
    const [left, right] = ReadableStream.from(["a", Promise.resolve("b")]).tee();
    let reason;
    const branches = new ReadableStream({ cancel: (it) => void (reason = it) }).tee();
    await Promise.all([branches[1].cancel("second"), branches[0].cancel("first")]);
    const broken = new ReadableStream({ pull: (controller) => controller.error("broken") }).tee();
    return [await collect(left), await collect(right), reason, await captureResults(...broken.map((it) => () => collect(it)))];
  },
  async "BYOB reads"() {
    const reader = new Blob(["abcde"]).stream().getReader({ mode: "byob" });
    const results = [];
    for (let index = 0; index < 4; index++) results.push(await reader.read(new Uint8Array(2)));
    const pull = ({ byobRequest }) => {
      byobRequest.view[0] = byobRequest.view.length;
      byobRequest.respond(1);
    };
    const allocated = await new ReadableStream({ type: "bytes", autoAllocateChunkSize: 7, pull }).getReader().read();
    const atLeast = await new ReadableStream({ type: "bytes", pull }).getReader({ mode: "byob" }).read(new Uint8Array(4), { min: 3 });
    return [results.map(({ done, value }) => [done, value]), allocated.value, atLeast.value];
  },
  async "writes are sequential and have backpressure"() {
    const calls = [];
    const sink = { write: async (chunk) => calls.push(`begin ${chunk}`, await sleep(1)), close: () => void calls.push("close") };
    const writer = new WritableStream(sink, new CountQueuingStrategy({ highWaterMark: 2 })).getWriter();
    writer.write(1);
    writer.write(2);
    calls.push(writer.desiredSize);
    await writer.ready;
    calls.push(writer.desiredSize);
    await writer.close();
    return [calls, await captureResults(() => writer.write(3), () => writer.close(), () => writer.closed)];
  },
  async "aborting waits for the current write"() {
    const calls = [];
    const sink = { write: (_, { signal }) => sleep(2).then(() => calls.push(signal.reason)), abort: (reason) => void calls.push(`abort ${reason}`) };
    const writer = new WritableStream(sink).getWriter();
    await sleep(0);
    const results = await captureResults(() => writer.write(1), () => writer.write(2), () => writer.abort("stop"), () => writer.closed);
    return [calls, results, writer.desiredSize];
  },
  async "a failed write"() {
    const writer = new WritableStream({ write: () => Promise.reject("full") }).getWriter();
    return captureResults(() => writer.write(1), () => writer.write(2), () => writer.close(), () => writer.closed);
  },
  async "a pipe through transforms"() {
    const double = new TransformStream({
      start: (controller) => controller.enqueue("start"),
      transform: async (chunk, controller) => controller.enqueue(chunk * 2, await sleep(1)),
      flush: (controller) => controller.enqueue("flush"),
    });
    const chunks = [];
    const sink = new WritableStream({ write: (chunk) => void chunks.push(chunk), close: () => void chunks.push("close") });
    await ReadableStream.from([1, 2, 3]).pipeThrough(double).pipeThrough(new TransformStream()).pipeTo(sink);
    return [chunks, sink.locked];
  },
  async "a pipe propagates errors"() {
    const calls = [];
    const createSource = (pull) => new ReadableStream({ pull, cancel: (reason) => void calls.push(["cancel", reason]) });
    const createSink = (write) => new WritableStream({ write, abort: (reason) => void calls.push(["abort", reason]) });
    const fail = (reason) => () => Promise.reject(reason);
    const controller = new AbortController();
    setTimeout(() => controller.abort("signal"), 1);
    return [
      await captureResult(() => createSource().pipeTo(createSink(), controller)),
      await captureResult(() => createSource(fail("source")).pipeTo(createSink())),
      await captureResult(() => createSource(fail("kept")).pipeTo(createSink(), { preventAbort: true })),
      await captureResult(() => createSource((it) => it.enqueue(1)).pipeTo(createSink(fail("sink")))),
      await captureResult(() => collect(ReadableStream.from([1]).pipeThrough(new TransformStream({ transform: fail("transform") })))),
      calls,
    ];
  },
  async "terminating and cancelling a transform"() {
    const terminate = new TransformStream({ transform: (chunk, controller) => chunk > 1 ? controller.terminate() : controller.enqueue(chunk) });
    const calls = [];
    const cancelled = new TransformStream({ cancel: (reason) => void calls.push(reason) });
    await cancelled.readable.cancel("done");
    return [await collect(ReadableStream.from([1, 2, 3]).pipeThrough(terminate)), calls, await captureResult(() => cancelled.writable.getWriter().write(1))];
  },
  async "text streams"() {
    const bytes = encode("\ufeffa€😀");
    const decoded = await collect(ReadableStream.from(Array.from(bytes, (byte) => Uint8Array.of(byte))).pipeThrough(new TextDecoderStream()));
    const encoded = await collect(ReadableStream.from(["a\ud83d", "\ude00", "", "\ud83d"]).pipeThrough(new TextEncoderStream()));
    const truncated = () => collect(ReadableStream.from([bytes.subarray(0, 5)]).pipeThrough(new TextDecoderStream("utf-8", { fatal: true })));
    return [decoded, encoded, await captureResult(truncated), new TextEncoder().encodeInto("a€😀", new Uint8Array(6))];
  },
};
