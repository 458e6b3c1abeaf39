import Stream, { Duplex, finished, PassThrough, pipeline, Readable, Transform, Writable } from "node:stream";
import consumers from "node:stream/consumers";
import promises from "node:stream/promises";
import { setImmediate as waitForImmediate } from "node:timers/promises";
import { inherits } from "node:util";
import zlib from "node:zlib";
import { combine } from "./outcomes.mjs";

const EVENTS = ["end", "finish", "close", "error", "drain"];

/** Returns the order of what `action` logs, and of the events of each stream that it passes to `watch`. */
const trace = (action) => async () => {
  const entries = [];
  const log = (...values) => void entries.push(values);
  const watch = (stream, label = "") => EVENTS.reduce((_, name) => stream.on(name, (error) => log(label + name, error)), stream);
  await waitForImmediate();
  await action(log, watch);
  for (let turn = 0; turn < 20; turn++) await waitForImmediate();
  return entries;
};
const createSource = (chunks, options) => new Readable({ ...options, read() { this.push(chunks.shift() ?? null); } });
const createSink = (log, options) => new Writable({ ...options, write: (chunk, _, done) => setImmediate(done, log(chunk)) });
const createUpperCaser = () => new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()), flush: (done) => done(null, "!") });
function abortSoon() {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 1);
  return controller.signal;
}
const GZIP = Buffer.from("H4sIAAAAAAAAA8tIzcnJBwCGphA2BQAAAA==", "base64");

export default [
  trace((log, watch) => watch(createSource(["a", "b"])).on("data", log)),
  trace((log, watch) => {
    const stream = watch(createSource(["abc", "de"], { highWaterMark: 2 })).on("readable", () => {
      for (let chunk; (chunk = stream.read(2)) !== null;) log(chunk);
    });
  }),
  trace((log, watch) => watch(createSource([Buffer.from([0xe2]), Buffer.from([0x82, 0xac])]).setEncoding("utf8")).on("data", log)),
  trace((log, watch) => {
    const stream = watch(new Readable({ read() {}, highWaterMark: 2 }));
    log(stream.push("a"), stream.push("b"), stream.unshift("c"), stream.readableLength, stream.read(3), stream.readableFlowing);
    log(stream.push(null), stream.push("late"), stream.readable, stream.destroyed);
  }),
  trace((log, watch) => watch(new Readable()).resume()),
  trace((log, watch) => watch(createSource([1])).resume()),
  trace((log, watch) => {
    const stream = watch(createSink(log, { highWaterMark: 2 }));
    log(stream.write("a", () => log("written")), stream.write("b"), stream.writableLength, stream.writableNeedDrain);
    stream.once("drain", () => stream.end("c", (error) => log("ended", error)));
  }),
  trace((log, watch) => watch(createSink(log)).end("a").write("b", (error) => log("callback", error))),
  trace((log, watch) => {
    const stream = watch(new Writable({ write: (_chunk, _encoding, done) => done(new RangeError()) }));
    stream.write("a", (error) => log(1, error));
    stream.write("b", (error) => log(2, error));
  }),
  trace((log, watch) => {
    const stream = watch(new Writable({ decodeStrings: false, writev: (chunks, done) => done(log([...chunks].map(({ chunk }) => chunk))), final: (done) => setImmediate(done, log("final")) }));
    stream.cork();
    stream.write("a");
    stream.write("b", "latin1");
    stream.end();
  }),
  trace((log, watch) => watch(createSink(log, { construct: (done) => setImmediate(done, log("constructed")) })).end("a")),
  trace((log, watch) => log(watch(createSink(log, { destroy: (error, done) => done(log("destroy", error)) })).destroy(new RangeError()).errored)),
  ...combine((chunk) => new PassThrough().write(chunk), [null, 1, {}, new Uint16Array(1)]),
  trace((log, watch) => watch(createSource(["a", "b", "c"])).pipe(createUpperCaser()).pipe(createSink(() => {}, { highWaterMark: 1 })).on("finish", log)),
  trace((log, watch) => createSource(["a", "b"]).pipe(createUpperCaser()).pipe(watch(createSink(log, { highWaterMark: 1 })))),
  trace((log, watch) => watch(new Duplex({ allowHalfOpen: false, read() { this.push(null); }, write() {} })).resume()),
  trace((log, watch) => watch(new PassThrough()).end("a").on("data", log)),
  trace((log) => {
    function Legacy() { Writable.call(this, { objectMode: true }); }
    inherits(Legacy, Writable);
    Legacy.prototype._write = (chunk, _, done) => done(log(chunk));
    const source = new Stream();
    source.pipe(new Legacy()).on("finish", log);
    source.emit("data", { id: 1 });
    source.emit("end");
    log(new PassThrough() instanceof Writable, new PassThrough() instanceof Legacy, Readable() instanceof Stream);
  }),
  trace((log) => finished(new PassThrough().destroy(), log)),
  trace((log) => finished(createSource(["a"]).resume(), log)),
  trace((log) => pipeline(createSource(["a"]), createUpperCaser(), createSink(log), log)),
  trace((log) => {
    const streams = [new PassThrough(), new Transform({ transform: (_chunk, _encoding, done) => done(new RangeError()) }), createSink(log)];
    pipeline(streams, (error) => log(error, streams.map((stream) => stream.destroyed)));
    streams[0].write("a");
  }),
  () => promises.pipeline(["a", "b"], async function* (source) { for await (const chunk of source) yield chunk + chunk; }, createUpperCaser(), consumers.text),
  () => promises.pipeline(async function* () { throw new RangeError(); }, new PassThrough()),
  () => promises.pipeline(new PassThrough(), new PassThrough(), { signal: abortSoon() }),
  () => promises.finished(new PassThrough().destroy(new RangeError())),
  trace(async (log) => {
    const stream = Readable.from([1, 2, 3]);
    for await (const chunk of stream) if (log(chunk) ?? chunk === 2) break;
    log(stream.destroyed);
  }),
  () => Array.fromAsync(createSource(["a", "b", "c"])).then(Buffer.concat),
  trace((log) => {
    const stream = Readable.from((async function* () { try { while (true) yield 1; } catch (error) { log(error); } })());
    stream.once("data", () => stream.destroy(new RangeError())).on("error", log);
  }),
  () => new Readable().wrap(new PassThrough().end("a")).toArray(),
  () => consumers.text(Readable.fromWeb(Readable.toWeb(createSource(["a", "b"])))),
  trace((log) => promises.pipeline(createSource(["a"]), new WritableStream({ write: (chunk) => log([...chunk]) }))),
  trace((log) => new Blob(["a"]).stream().pipeTo(Writable.toWeb(createSink(log)))),
  () => Array.fromAsync(new PassThrough().destroy()),
  ...combine((source) => Readable.from(source).toArray(), ["ab", Buffer.from("ab"), [1, null], [Promise.resolve(1)], 1]),
  () => Readable.from([1, 2, 3, 4, 5]).map(async (value) => value * 2).filter((value) => value > 2).drop(1).flatMap((value) => [value, 0]).take(3).toArray(),
  ...combine((name) => Readable.from([1, 2, 3])[name]((left, right) => name === "reduce" ? left + right : left > 1), ["some", "every", "find", "forEach", "reduce"]),
  ...combine((name) => consumers[name](Readable.from(['["', Buffer.from('é"]')])), ["text", "json", "buffer", "arrayBuffer"]),
  ...combine((name, input) => zlib[name](input), ["gunzipSync", "unzipSync", "inflateSync"], [GZIP, GZIP.subarray(0, 15), "plain text", "", Buffer.concat([GZIP, GZIP]), 1]),
  ...combine(([compress, decompress], level) => zlib[decompress](zlib[compress]("é".repeat(50), { level })), [["gzipSync", "unzipSync"], ["deflateSync", "inflateSync"], ["deflateRawSync", "inflateRawSync"]], [undefined, 0, 9, 10]),
  () => zlib.inflateSync(zlib.deflateSync("a".repeat(100)).subarray(0, -3)),
  () => zlib.gunzipSync(GZIP, { maxOutputLength: 4 }),
  () => new Promise((resolve) => zlib.gunzip(GZIP, (...args) => resolve(args))),
  () => promises.pipeline(["a", "b"], zlib.createGzip(), zlib.createGunzip(), consumers.text),
  () => promises.pipeline(["plain text"], zlib.createGunzip(), consumers.text),
  () => [zlib.crc32("hello"), zlib.crc32("lo", zlib.crc32("hel")), zlib.crc32("a", 2 ** 32 - 2)],
];
