// ARIA roles and accessible names, for commonly tested elements.
// Chromium's own `computedRole` rebuilds the accessibility tree for each element, which takes seconds on a simple page.
// deno-lint-ignore-file no-unused-vars -- locator.rs concatenates this file with others into one function

const SELECTORS_BY_ROLE = {
  article: "article",
  banner: "header:not(:is(article, aside, main, nav, section) *)",
  blockquote: "blockquote",
  button: "button, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])",
  caption: "caption",
  cell: "td",
  checkbox: "input[type=checkbox]",
  code: "code",
  columnheader: "th:not([scope=row])",
  combobox: "select:not([multiple]), input[list]",
  complementary: "aside",
  contentinfo: "footer:not(:is(article, aside, main, nav, section) *)",
  definition: "dd",
  deletion: "del, s",
  dialog: "dialog",
  emphasis: "em",
  figure: "figure",
  form: "form",
  gridcell: ":is([role=grid], [role=treegrid]) td",
  group: "fieldset, details, optgroup",
  heading: "h1, h2, h3, h4, h5, h6",
  img: "img:not([alt=''])",
  insertion: "ins",
  link: ":is(a, area)[href]",
  list: "ul, ol, menu",
  listbox: "select[multiple]",
  listitem: "li",
  main: "main",
  mark: "mark",
  math: "math",
  meter: "meter",
  navigation: "nav",
  option: "option",
  paragraph: "p",
  progressbar: "progress",
  radio: "input[type=radio]",
  region: "section:is([aria-label], [aria-labelledby])",
  row: "tr",
  rowgroup: "thead, tbody, tfoot",
  rowheader: "th[scope=row]",
  search: "search",
  searchbox: "input[type=search]:not([list])",
  separator: "hr",
  slider: "input[type=range]",
  spinbutton: "input[type=number]",
  status: "output",
  strong: "strong",
  subscript: "sub",
  superscript: "sup",
  table: "table",
  term: "dfn, dt",
  textbox: "textarea, input:is(:not([type]), [type=text], [type=email], [type=tel], [type=url], [type=password])",
  time: "time",
};

const NAMED_BY_CONTENT = new Set(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row"
    .split(" ").concat("rowheader", "switch", "tab", "tooltip", "treeitem"),
);

// An unknown role is an error. A misspelled one would match nothing, and so pass every check for absence.
const OTHER_ROLES = new RegExp(
  "^(alert|alertdialog|application|directory|document|feed|generic|grid|log|marquee|menu|menubar|none|note|" +
    "radiogroup|scrollbar|tablist|tabpanel|timer|toolbar|tree|treegrid|(doc|graphics)-[a-z]+)$",
);

/** Maps the ARIA synonyms `image` and `presentation` to `img` and `none`. */
function normalizeRole(role) {
  return role === "image" ? "img" : role === "presentation" ? "none" : role;
}

function hasRole(element, role) {
  const declared = normalizeRole(element.getAttribute("role")?.trim().split(/\s+/)[0]);
  return declared
    ? declared === role
    : Object.hasOwn(SELECTORS_BY_ROLE, role) && element.matches(SELECTORS_BY_ROLE[role]);
}

/** Returns the text that a screen reader announces for `node`, without that of the control that it labels. */
function getAccessibleText(node, labeledControl) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node === labeledControl || node.nodeType !== Node.ELEMENT_NODE || node.ariaHidden === "true") return "";
  const { display } = getComputedStyle(node);
  if (display === "none") return "";
  const text = node.ariaLabel || node.getAttribute("alt") || getChildrenAccessibleText(node, labeledControl);
  return display === "inline" && node.localName !== "br" ? text : ` ${text} `;
}

function getChildrenAccessibleText(element, labeledControl) {
  const assigned = element.assignedNodes?.() ?? [];
  const nodes = assigned.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
  return nodes.map((node) => getAccessibleText(node, labeledControl)).join("");
}

/** Returns the label texts of `element`, in order of precedence. */
function listLabels(element) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const referencedLabels = ids.map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
  const nativeLabels = [...element.labels ?? []].map((label) => getChildrenAccessibleText(label, element));
  return [
    referencedLabels.map((label) => getChildrenAccessibleText(label)).join(" "),
    element.ariaLabel,
    ...nativeLabels,
  ].filter(isNotBlank);
}

function getAccessibleName(element, role) {
  const caption = element.querySelector(":scope > :is(legend, caption, figcaption)");
  return listLabels(element)[0] ?? [
    getButtonText(element),
    element.getAttribute("alt"),
    caption && getChildrenAccessibleText(caption),
    NAMED_BY_CONTENT.has(role) && getChildrenAccessibleText(element),
    element.getAttribute("title"),
    element.getAttribute("placeholder"),
  ].find(isNotBlank) ?? "";
}

function getButtonText(element) {
  if (!element.matches("input:is([type=button], [type=submit], [type=reset])")) return undefined;
  return element.value || { submit: "Submit", reset: "Reset" }[element.type];
}

function isNotBlank(text) {
  return Boolean(text && text.trim());
}
