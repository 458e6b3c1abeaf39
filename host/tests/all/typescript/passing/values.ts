import { check, context, select, sign } from "tapgate";

const lookalikes = () => [
  ...[undefined, null, Infinity, -Infinity, 0, "0", "", false, 2n ** 53n, 2n ** 53n + 1n, {}, [], [undefined]],
  ...[[null], { a: undefined }, { a: null }, new Map(), new Map([[1, 2]]), new Set(), new Set([1]), new Date(0)],
  ...[new Date(1), new Date(0).toJSON(), Uint8Array.of(1), Int16Array.of(1), [1], { 0: 1 }, /a/, /b/],
  ...[new Error("a"), new Error("b"), new URL("http://a.test"), new URL("http://b.test")],
];

class Point {
  constructor(public x: number) {}
  get double() {
    return this.x * 2;
  }
}

class Sealed {
  kind = "sealed";
  #count = 0;
  increment() {
    this.#count++;
  }
}

export default function () {
  // The literal `undefined` permits the ones inside `right`.
  lookalikes().forEach((left, i) =>
    lookalikes().forEach((right, j) =>
      i === j ? check.equal([left, undefined], [right, undefined]) : check.notEqual([left], [right], `${i} against ${j}`)
    )
  );
  check.ok([true]);
  check.ok([0, false]);
  check.equal(new Point(1), new Point(1));
  check.subset(new Sealed(), { kind: "sealed" });
  const order = { id: 1, lines: [{ sku: "tea", n: 100 }, { sku: "jam", n: 29 }] };
  const results = [
    check.subset(order, { id: 1 }),
    check.sameItems([1, 2], [2, 1]),
    check.contains(order.lines, { sku: "jam" }),
    check.lacks("tea", "jam"),
    check.less(29, 100) && check.atMost(1, 1) && check.atLeast(1, 1) && check.greater(100, 29),
    check.sorted([3, 2], "descending", { descending: true }),
    check.matches("a/b\nC", /^c$/im) && check.matches("a/b", /a\/b/),
    check.jsonEqual('{"a":1,"b":2}', '{ "b": 2, "a": 1.0 }'),
    check.jsonPath(order, "$.lines[0].sku", "tea"),
    check.schema(order, { type: "object", required: ["id"] }),
  ];
  check.ok(results.every((passed) => passed === true));
  check.equal(select(order, "$.lines[*].n"), [100, 29]);

  context.writeOut("notes.txt", "one\ntwo\n");
  check.fileExists("notes.txt");
  check.fileAbsent("other.txt");
  check.fileMatches("notes.txt", /^two$/);
  check.equal(context.readOut("notes.txt").length, 8);
  check.equal([context.param("absent"), context.variant, context.reference.length], [undefined, undefined, 16]);
  check.matches(context.unique("org"), /^org-[0-9a-f]{10}$/);

  check.equal(sign.digest("sha1", "abc"), "a9993e364706816aba3e25717850c26c9cd0d89d");
  check.ok(sign.verifyHmac("sha256", "key", "body", sign.hmac("sha256", "key", "body")));
  check.subset(sign.verifyJwt("HS256", "key", sign.jwt("HS256", "key", { sub: "ann" })), { sub: "ann" });
}
