import path from "node:path";
import querystring from "node:querystring";
import url from "node:url";
import { combine, getMessage } from "./outcomes.mjs";

const PATHS = ["", ".", "..", "/", "//", "//a", "/a", "a", "a/", "/a/b.tar.gz", "../a/./b/..//", "/../a", ".env", "a.", "a//b", "/a/b//"];
const URLS = [
  "http://user:p%40ss@EXAMPLE.com:8080/a/b?x=1&y=2#top",
  "https://example.com",
  "https://example.com?q",
  "http://[::1]:80/x",
  "http://bücher.de/ä ö?{x}",
  "/a/b?c=d e",
  "/a/b?c=d'",
  "//host/path",
  "a/b/../c",
  "?only=query",
  "#hash",
  "",
  " http://a\\b\\c?d\\e ",
  "mailto:ann@example.com",
  "file:///etc/hosts",
  "postgres://u:p@db:5432/shop?ssl=true",
  "data:text/plain;base64,aGk=",
  "javascript:alert('a b')",
  "localhost:3000/x",
  "http://example.com:/x",
  "http://example.com:port/",
];
const REFERENCES = ["g", "./g", "g/", "/g", "//g", "?y", "#s", "", ".", "..", "../../../g", "https://other/", "g?y#s", "http://x/./a/../b"];

export default [
  ...combine((name, value) => path[name](value), ["normalize", "dirname", "basename", "extname", "parse", "isAbsolute"], [...PATHS, 1]),
  ...combine((left, right) => [path.join(left, right), path.resolve("/x/y", left, right)], PATHS, PATHS),
  ...combine((from, to) => path.relative(`/r/${from}`, `/r/${to}`), PATHS, PATHS),
  ...combine(path.basename, ["a.js", "/x/a.js/", ".js", "/x/.js"], [".js", "a.js", "s", 1]),
  ...combine(path.format, [{ root: "/", name: "a", ext: "js" }, { dir: "/", base: "a" }, { root: "/", dir: "/", base: "a" }, {}, null]),
  () => [path.resolve() === process.cwd(), path.join(), path.posix === path, path.sep, path.delimiter],
  () => getMessage(() => path.join("a", undefined)),
  ...combine(url.parse, [...URLS, 1], [false, true], [false, true]),
  ...combine(url.resolve, ["http://u@a/b/c/d;p?q#f", "http://a", "/one/two", "one/two"], REFERENCES),
  ...combine(url.format, [
    { protocol: "https", hostname: "::1", port: 1, pathname: "a#b", query: { a: [1, 2] }, hash: "h" },
    { host: "a", auth: "a b:c", search: "x#" },
    { protocol: "redis:", slashes: true, host: "a" },
    { protocol: "file", pathname: "/a" },
    new URL("http://u:p@a/b?c#d"),
    null,
  ]),
  () => url.format(new URL("http://u:p@a/b?c#d"), { auth: false, search: false, fragment: false }),
  ...combine(url.fileURLToPath, ["file:///a%20b/c", "file://host/a", "http://a/", "file:///a%2Fb", new URL("file:///é"), 1]),
  ...combine((value) => url.pathToFileURL(value).href, ["/a b/c#d?e%f/", "/é\\[x]~^|", "/"]),
  ...combine((value) => url.urlToHttpOptions(new URL(value)), URLS.slice(0, 4)),
  ...combine(url.domainToASCII, ["español.com", "a b"]),
  ...combine(querystring.parse, ["a=1&b=2&a=3&a=4", "a&=b&&c=d=e", "a+b=%C3%A9%zz+%E9", "__proto__=1", "", 1]),
  () => [querystring.parse("a:1;b:2;c:3", ";", ":", { maxKeys: 2 }), querystring.parse("a=%41+", null, null, { decodeURIComponent: String })],
  ...combine(querystring.stringify, [{ a: [1, "é &"], b: null, c: {}, d: NaN, e: true, f: 1n, g: [], "h!*": "'()" }, { a: "\ud800" }, null]),
];
