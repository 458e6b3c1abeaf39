// Resolves the steps of a locator to elements.
// deno-lint-ignore-file no-unused-vars -- locator.rs concatenates this file with others into one function

function findElements(steps) {
  let elements = [document];
  for (const step of steps) {
    const [[kind, value]] = Object.entries(step);
    elements = STEP_RESOLVERS[kind](elements, value);
  }
  return steps.length ? elements : [document.documentElement].filter(Boolean);
}

const STEP_RESOLVERS = {
  css: (scopes, selector) => queryDescendants(scopes, selector),

  text(scopes, text) {
    const candidates = queryDescendants(scopes, ":not(html, head, head *, script, style, noscript, template)");
    const hasText = (element) => normalizeText(getRenderedText(element)).includes(normalizeText(text));
    const matches = candidates.filter((element) => hasText(element) && isRendered(element));
    const parents = new Set(matches.map((element) => element.parentElement));
    const innermost = matches.filter((element) => !parents.has(element));
    return filterByText(preferVisible(innermost), text, (element) => [getRenderedText(element)]);
  },

  role(scopes, [requestedRole, name]) {
    const role = normalizeRole(requestedRole);
    const isKnown = Object.hasOwn(SELECTORS_BY_ROLE, role) || NAMED_BY_CONTENT.has(role) || OTHER_ROLES.test(role);
    if (!isKnown) throw new Error(`ARIA has no role "${role}"`);
    const isExposed = (element) => isVisible(getLayoutElement(element)) && !element.closest("[aria-hidden=true]");
    const elements = queryDescendants(scopes, "*").filter((element) => hasRole(element, role) && isExposed(element));
    return name === null ? elements : filterByText(elements, name, (element) => [getAccessibleName(element, role)]);
  },

  label(scopes, label) {
    const controls = queryDescendants(
      scopes,
      "input, textarea, select, [contenteditable], [role=textbox], [role=combobox]",
    );
    const getNames = (element) => [...listLabels(element), element.getAttribute("placeholder")].filter(isNotBlank);
    return filterByText(controls, label, getNames);
  },

  nth: (elements, index) => [elements.at(index)].filter((element) => element instanceof Element),
};

/** Returns the descendants of `scopes` that match `selector`, including those in open shadow trees. */
function queryDescendants(scopes, selector) {
  const elements = new Set();
  const searchTree = (root) => {
    for (const element of root.querySelectorAll(selector)) elements.add(element);
    for (const host of [root, ...root.querySelectorAll("*")]) if (host.shadowRoot) searchTree(host.shadowRoot);
  };
  scopes.forEach(searchTree);
  return [...elements];
}

/** Returns the elements with a text that equals `expectedText`, or else those with a text that contains it. */
function filterByText(elements, expectedText, getTexts) {
  const needle = normalizeText(expectedText);
  const texts = elements.map((element) => getTexts(element).map(normalizeText));
  const partialMatches = elements.filter((_, index) => texts[index].some((text) => text.includes(needle)));
  const exactMatches = elements.filter((_, index) => texts[index].includes(needle));
  // A hidden exact match must not take precedence over a visible partial match.
  return exactMatches.some(isVisible) || (exactMatches.length && !partialMatches.some(isVisible))
    ? exactMatches
    : partialMatches;
}

function preferVisible(elements) {
  const visible = elements.filter(isVisible);
  return visible.length ? visible : elements;
}

function isVisible(element) {
  if (getComputedStyle(element).display === "contents") {
    return [...element.children].some(isVisible) || hasVisibleText(element);
  }
  if (!isRendered(element)) return false;
  const { width, height } = element.getBoundingClientRect();
  // An element without a size, such as a toast's container, is visible if a child overflows it.
  return (width > 0 && height > 0) ||
    (getComputedStyle(element).overflow === "visible" && [...element.children].some(isVisible));
}

/**
 * Returns whether no style hides `element`, which may still be empty.
 * For an element that is not rendered, `innerText` returns the source text.
 */
function isRendered(element) {
  if (getComputedStyle(element).display === "contents") return isVisible(element);
  return getLayoutElement(element).checkVisibility({ visibilityProperty: true });
}

/** Returns the element that has the layout box. The options of a closed `select` have none. */
function getLayoutElement(element) {
  return element.matches("option:not([hidden])") && element.closest("select") || element;
}

/** Returns whether a text node of `element` is rendered, although `element` has no layout box. */
function hasVisibleText(element) {
  const hasWidth = (node) => {
    const range = new Range();
    range.selectNode(node);
    return range.getBoundingClientRect().width > 0;
  };
  const texts = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
  return getComputedStyle(element).visibility === "visible" && texts.some(hasWidth);
}

function getRenderedText(element) {
  return (getButtonText(element) ?? element.innerText ?? element.textContent).trim();
}

/** Returns the rendered text, followed by the text of its shadow trees, which `innerText` omits. */
function getTextWithShadowTrees(element) {
  const hosts = [element, ...queryDescendants([element], "*")].filter((host) => host.shadowRoot && isRendered(host));
  const getNodeText = (node) =>
    node instanceof Text ? node.data.trim() : node instanceof Element && isRendered(node) && getRenderedText(node);
  const shadowTexts = hosts.flatMap((host) => [...host.shadowRoot.childNodes].map(getNodeText));
  return [getRenderedText(element), ...shadowTexts].filter(Boolean).join("\n");
}

function normalizeText(text) {
  return text.replace(/\s+/g, " ").trim().toLowerCase();
}
