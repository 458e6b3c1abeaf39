// The DOM library types the web globals of the sandbox, such as `fetch` and `URL`, and the functions that
// `page.evaluate` runs in a page. A global that only a page has, such as `document`, throws in the sandbox.

/// <reference lib="dom" />
/// <reference lib="dom.iterable" />

export {};
