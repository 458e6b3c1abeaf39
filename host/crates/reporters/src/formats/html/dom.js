// DOM helpers. The page's scripts are concatenated into one module: dom.js, case.js, timeline.js, page.js.
// deno-lint-ignore-file no-unused-vars

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

const data = JSON.parse(document.getElementById("data").textContent);
data.cases.forEach((testCase, id) => (testCase.id = id));

/** Escapes control characters, and characters that reorder the text around them. */
function escapeUnprintable(text) {
  const toEscape = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;
  return text.replaceAll("\r\n", "\n").replace(/(?![\n\t])[\p{Cc}\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu, toEscape);
}

/**
 * Creates an element from a `selector` of the form `tag.class.class`. Each of `contents` is a node, an
 * object of attributes, an array of contents, or a string, which always becomes a text node.
 */
function createNode(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  const isSvg = tag === "svg" || tag === "path";
  const node = isSvg ? document.createElementNS(SVG_NAMESPACE, tag) : document.createElement(tag);
  node.classList.add(...classes);
  for (const content of contents.flat(Infinity)) {
    if (content instanceof Node) node.append(content);
    else if (typeof content === "string") node.append(escapeUnprintable(content));
    else if (content) Object.entries(content).forEach(([name, value]) => node.setAttribute(name, value));
  }
  return node;
}

/** Makes the `details` element call `renderContent` when it is first opened. */
function attachLazyContent(details, renderContent) {
  details.loadContent = () => details.children.length === 1 && details.append(renderContent());
  details.addEventListener("toggle", details.loadContent);
  return details;
}

function renderCollapsible(title, renderContent, isOpen = false) {
  const details = createNode("details.collapsible", isOpen && { open: "" }, createNode("summary", title));
  return attachLazyContent(details, renderContent);
}

/** Renders the entries of `fields` that have a value as a description list. */
function renderFields(fields) {
  const entries = Object.entries(fields).filter(([, value]) => value);
  return createNode("dl.fields", entries.map(([label, value]) => [createNode("dt", label), createNode("dd", value)]));
}

function formatDuration(microseconds) {
  if (microseconds < 1e4) return `${(microseconds / 1e3).toFixed(1)} ms`;
  if (microseconds < 1e6) return `${Math.floor(microseconds / 1e3)} ms`;
  if (microseconds < 6e7) return `${(microseconds / 1e6).toFixed(1)} s`;
  return `${Math.floor(microseconds / 6e7)} min ${Math.floor(microseconds / 1e6) % 60} s`;
}

function formatCount(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// Unlike a name, it is unique in the run.
function getCaseDirectory(testCase) {
  return testCase.directory ?? testCase.name;
}

function renderCaseLink(testCase, selector = "a", text = testCase.name) {
  return createNode(selector, { href: `#case=${encodeURIComponent(getCaseDirectory(testCase))}` }, text);
}

/** The link's target is under the run directory for any `path`. */
function renderFileLink(path, text) {
  const segments = path.split("/").filter((segment) => segment && segment !== "..");
  return createNode("a", { href: `./${segments.map(encodeURIComponent).join("/")}` }, text);
}
