import util from "node:util";
import { combine } from "./outcomes.mjs";

const range = (length, map = (index) => index) => Array.from({ length }, (_, index) => map(index));
const circular = { name: "a", list: [] };
circular.list.push(circular, { circular });
class Point {
  x = 1;
}
const withoutStack = (error) => Object.assign(error, { stack: `${error.name}: ${error.message}` });

const VALUES = [
  ...[undefined, null, -0, 1234567.12345, 10n ** 10n, true, Symbol("s"), "it's", "'\"", "'\"`\n\x1b\ud800\x85", "ab\n".repeat(40)],
  ...[[], {}, [1, , , 4, ,], Object.assign([1], { key: 2 }), range(7), range(26, (index) => 3 ** index), range(120), new Array(200)],
  ...[range(30, (index) => `item ${index}`), range(8, (id) => ({ id })), [[[[[1]]]]], { a: { b: { c: { d: 1 }, e: {} } } }],
  { "a-b": 1, $c: 2, _d: 3, 4: 5, [Symbol("e")]: 6, get f() { return 7; }, set g(_) {} },
  { text: "x".repeat(70), nested: { list: ["y".repeat(40), "z".repeat(40)] } },
  ...[circular, new Point(), Object.create(null), Object.assign(Object.create(null), { a: 1 }), Object.create({ inherited: 1 })],
  ...[Point, class extends Point {}, function named() {}, () => {}, function* generate() {}, Object.assign(() => {}, { a: 1 })],
  ...[new Map(), new Map([["k", { v: 1 }], [{}, 2]]), new Set([1, "a"]), new WeakSet(), new (class List extends Array {})(2).fill(0)],
  ...[new Date(0), new Date(NaN), new Number(1), new String("ab"), Object(1n), Object(Symbol("b"))],
  ...[Buffer.from("abc"), Buffer.alloc(52), new Uint8Array(3), new Float64Array(0), new Uint16Array(120), new ArrayBuffer(2)],
  ...[withoutStack(new TypeError("bad")), { error: withoutStack(Object.assign(new Error("x", { cause: 1 }), { code: "E" })) }],
  ...[{ [util.inspect.custom]: (depth) => `depth ${depth}` }, [{ [util.inspect.custom]: () => ({ a: 1 }) }]],
  ...[{ [Symbol.toStringTag]: "Tag" }, Math, (function () { return arguments; })(1)],
];
const OPTIONS = [
  undefined,
  { depth: 0 },
  { depth: null, sorted: true },
  { compact: false },
  { compact: true, breakLength: Infinity },
  { breakLength: 30, maxArrayLength: 2, maxStringLength: 3 },
  { getters: true, numericSeparator: true },
];
const TYPE_SAMPLES = [new Date(), /a/, new Map(), new WeakMap(), new Set().keys(), new Error(), Promise.resolve(), Buffer.alloc(1)];
TYPE_SAMPLES.push(new DataView(new ArrayBuffer(1)), new ArrayBuffer(1), Object(1n), Object.create(Date.prototype), function* () {}, 1, null);

export default [
  ...combine(util.inspect, VALUES, OPTIONS),
  () => util.inspect([/a/g, { a: Object.assign(/b/, { c: 1 }) }]),
  () => util.inspect({ a: [1, "b", null, undefined, Symbol("c"), new Date(0)], d() {} }, { colors: true }),
  () => util.inspect(new RangeError("first line")).split("\n").slice(0, 2).map((line) => line.slice(0, 7)),
  ...combine(util.format, ["%s", "%d", "%i", "%f", "%j", "%O", "%c|%%|%x", "%s %s", 1], ["1.5", -0, null, [1, [2]], { a: { b: 1 } }, new Point()]),
  () => [util.format("%%"), util.format(), util.format("%s %d", 1n, 2n), util.format("%j", circular), util.format("%s", { toString: () => "t" })],
  ...combine((value) => Object.keys(util.types).filter((name) => name !== "isProxy" && util.types[name](value)).sort(), TYPE_SAMPLES),
  ...combine(util.parseEnv, [
    "A=1\r\n# comment\nexport B = two words # note\nC='x#y'\nD=\"a\\nb\"\nE=`m\nn`\nF=\nA=3",
    "no assignment\nG=a=b\nH=\"unterminated\nI= 'padded' \n=x",
    1,
  ]),
  ...combine(util.isDeepStrictEqual, [[1], Buffer.from([1])], [[1], ["1"], Uint8Array.of(1), Buffer.from([1])]),
  () => util.promisify((value, callback) => callback(null, value, 2))(1),
  () => util.promisify((callback) => callback(new RangeError()))(),
  () => util.promisify(setTimeout)(1, "value"),
  () => util.promisify(1),
  () => new Promise((resolve) => util.callbackify(() => Promise.reject(null))(resolve)),
  () => {
    function Child() {}
    util.inherits(Child, Point);
    return [Child.super_ === Point, new Child() instanceof Point, new (util.deprecate(Point, "old"))().x];
  },
  () => [util.stripVTControlCharacters("\x1b[1;31ma\x1b[0m"), util.styleText(["bold", "red"], "a", { validateStream: false })],
  () => [util.styleText("red", "a"), util.toUSVString("\ud800"), util.getSystemErrorName(-2), util.debuglog("x").enabled],
  () => util.styleText("unknown", "a"),
];
