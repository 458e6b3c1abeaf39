import { check, context } from "tapgate";

export default function () {
  const url = new URL("../b c?x=1&x=2#top", "https://User@Example.org:443/a/z/");
  check.equal([url.href, url.origin], ["https://User@example.org/a/b%20c?x=1&x=2#top", "https://example.org"]);
  url.searchParams.set("x", "é &");
  url.port = "8443";
  check.equal(String(url), "https://User@example.org:8443/a/b%20c?x=%C3%A9+%26#top");
  url.search = "y=1";
  check.equal([...url.searchParams], [["y", "1"]]);
  check.equal([URL.canParse("nowhere"), String(new URLSearchParams({ b: 2, a: "1 1" }))], [false, "b=2&a=1+1"]);

  const euro = new TextEncoder().encode("€!");
  check.equal([...euro], [0xe2, 0x82, 0xac, 0x21]);
  const decoder = new TextDecoder();
  check.equal([decoder.decode(euro.subarray(0, 2), { stream: true }), decoder.decode(euro.subarray(2))], ["", "€!"]);
  check.equal(new TextDecoder("latin1").decode(Uint8Array.of(0xe9)), "é");
  check.equal(atob(btoa("tea")), "tea");

  const original = { when: new Date(5), tags: new Set([1]), bytes: euro, index: new Map([["a", [1]]]) };
  const copy = structuredClone(original);
  check.equal(copy, original);
  check.ok(copy.index.get("a") !== original.index.get("a"));

  check.matches(crypto.randomUUID(), /^[0-9A-F]{8}-[0-9A-F]{4}-4[0-9A-F]{3}-[89AB][0-9A-F]{3}-[0-9A-F]{12}$/i);
  check.less(Math.abs(Date.now() / context.param("now") - 1), 0.001, "the clock is today's");
  check.equal(new Function("a", "return a + 1")(1), 2);
  check.equal(JSON.stringify({ id: 2n ** 70n }), '{"id":1180591620717411303424}');
  check.ok(true, "half a pair: \ud83d");
  console.log("%s costs", "tea", { price: [1n, undefined] });
  context.writeOut("random", [Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint32Array(2))].join(" "));
}
