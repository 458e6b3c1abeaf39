import { isAscii, isUtf8 } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { combine, getMessage } from "./outcomes.mjs";

const ENCODINGS = [undefined, "utf8", "UTF-8", "utf16le", "latin1", "binary", "ascii", "hex", "base64", "base64url", "x"];
const TEXTS = ["", "a", "héllo €😀", "\ud800x", "\ufeffbom", "00ffAb1", "zz11", "aGk=", "aG k\n", "a-_b+/c", "aGk=aGk="];
const OFFSETS = [undefined, 0, 2, -2, 6, 99, 1.5, NaN, null];
const createSample = () => Buffer.from([0xfe, 1, 0x80, 0x61, 0xff, 0xe2, 0x82, 0xac, 0x61]);
const listMethods = (prefix) =>
  Object.keys(Buffer.prototype).filter((name) => name.startsWith(prefix) && name !== prefix).sort();

function mutate(action) {
  const buffer = createSample();
  return [action(buffer), buffer];
}

export default [
  ...combine(Buffer.from, TEXTS, ENCODINGS),
  ...combine(Buffer.byteLength, TEXTS, ENCODINGS),
  ...combine((encoding, start) => createSample().toString(encoding, start, 7), ENCODINGS, OFFSETS),
  ...combine((start, end) => createSample().slice(start, end), OFFSETS, OFFSETS),
  ...combine(Buffer.isEncoding, [...ENCODINGS, "", null, 1]),
  ...combine(Buffer.from, [[1, 256, -1, "2"], new Uint16Array([1, 258]), new String("a"), { length: 2, 0: 7 }, 1, null, {}]),
  ...combine(Buffer.from, [{ type: "Buffer", data: [1] }, { [Symbol.toPrimitive]: () => "a" }, new DataView(new ArrayBuffer(2))]),
  ...combine((...args) => Buffer.from(Uint8Array.of(1, 2, 3, 4).buffer, ...args), [undefined, 1, 5, -1], [undefined, 2, 9]),
  ...combine(Buffer.alloc, [0, 5, 2.5, -1, "1", NaN], [undefined, 257, "ab", "", Uint8Array.of(1, 2), true]),
  ...combine(Buffer.concat, [[], [Buffer.from("a"), Uint8Array.of(1)], ["a"], "a"], [undefined, 1, 4, -1]),
  ...combine(
    (method, value, offset) => createSample()[method](value, offset),
    ["indexOf", "lastIndexOf", "includes"],
    ["a", "€", "", 0x161, Uint8Array.of(1, 0x80), "missing", null],
    [...OFFSETS, "latin1"],
  ),
  ...combine((name, offset) => createSample()[name](offset, 3), listMethods("read"), [undefined, 1, 7, -1, 0.5, "1"]),
  ...combine(
    (name, value) => mutate((buffer) => buffer[name](name.includes("Big") ? BigInt(Math.trunc(value)) : value, 1, 5)),
    listMethods("write"),
    [0, 127, -129, 65_536, -1.5, 2 ** 39],
  ),
  ...combine((text, offset, encoding) => mutate((buffer) => buffer.write(text, offset, encoding)), ["a€€", "beef"], [0, 4, 9, 10], ENCODINGS),
  ...combine((value, offset) => mutate((buffer) => buffer.fill(value, offset, 7)), ["é", 3, "", Buffer.alloc(0)], [0, 3, 8, -1]),
  ...combine((...args) => mutate((buffer) => buffer.copy(buffer, ...args)), [0, 7, 20, -1], [0, 2, 20], [undefined, 1, 99]),
  ...combine((...args) => createSample().compare(Buffer.from([0xfe, 2]), ...args), [undefined, 1, 5], [undefined, 1, 3]),
  ...combine((name, length) => Buffer.from("abcdefgh").subarray(0, length)[name](), ["swap16", "swap32", "swap64"], [3, 8]),
  ...combine((input) => [isUtf8(input), isAscii(input)], [createSample(), Buffer.from("é"), new ArrayBuffer(1), "a"]),
  ...combine((encoding, size) => {
    const decoder = new StringDecoder(encoding);
    const bytes = Buffer.from("a€😀é😀", encoding === "utf16le" ? encoding : "utf8").subarray(0, -1);
    const parts = [];
    for (let start = 0; start < bytes.length; start += size) parts.push(decoder.write(bytes.subarray(start, start + size)));
    return [encoding === "utf16le" ? parts.join("") + decoder.end() : [parts, decoder.end()], decoder.encoding];
  }, ENCODINGS, [1, 2, 5]),
  () => mutate((buffer) => buffer.slice(1).fill(0)),
  () => [JSON.stringify(createSample()), `${Buffer.from("é")}`, new Buffer("a"), Buffer(2), Buffer.of(1, 2)],
  () => [createSample().map((byte) => byte + 1), createSample().filter((byte) => byte > 200), createSample().toReversed()],
  () => [Buffer.isBuffer(new Uint8Array()), createSample() instanceof Uint8Array, createSample().constructor === Buffer],
  () => [Buffer.copyBytesFrom(new Uint16Array([1, 2, 3]), 1, 1), createSample().equals(new Uint8Array(createSample()))],
  () => [Buffer.from("b"), Buffer.from("ab"), Buffer.from("a")].sort(Buffer.compare),
  () => Buffer.alloc(100_000, "é€").toString("latin1").length,
  () => getMessage(() => Buffer.from(1)),
  () => getMessage(() => Buffer.alloc("1")),
  () => getMessage(() => createSample().readInt32BE(8)),
  () => getMessage(() => createSample().writeInt8(200)),
];
