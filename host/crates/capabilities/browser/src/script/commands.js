// The commands that locator.rs sends, and their retry loop.
// deno-lint-ignore-file no-unused-vars -- locator.rs concatenates this file with others into one function

/** Thrown by a command that may succeed later. */
class RetryableError extends Error {}

/** Styles and layout can change without a DOM mutation, so a wait also ends after this interval. */
const POLL_INTERVAL_MS = 100;

/** Retries a command for up to `timeoutMs`, and returns the JSON of a `CommandResponse`. */
async function runCommand({ steps, command, argument, timeoutMs }) {
  const deadline = performance.now() + timeoutMs;
  const toWellFormed = (_, value) => typeof value === "string" ? value.toWellFormed() : value;
  for (;;) {
    try {
      if (document.readyState === "loading") throw new RetryableError("the document is still loading");
      const value = await COMMANDS[command](findElements(steps), argument) ?? null;
      return JSON.stringify({ completed: value }, toWellFormed);
    } catch (error) {
      if (!(error instanceof RetryableError)) return JSON.stringify({ invalid: error.message }, toWellFormed);
      if (performance.now() >= deadline) return JSON.stringify({ pending: error.message }, toWellFormed);
    }
    await waitForMutation();
  }
}

const COMMANDS = {
  getTitle: () => document.title,
  countElements: (elements) => elements.length,
  getTexts: (elements) => elements.filter(isRendered).map(readVisibleText),
  isVisible: (elements) => elements.some(isVisible),
  getText: (elements) => readVisibleText(requireSingleElement(elements)),
  getAttribute: (elements, name) => requireSingleElement(elements).getAttribute(name),
  getValue: (elements) =>
    requireControl(requireSingleElement(elements), "input, textarea, select, output", "a form control").value,
  findHoverPoint: (elements) => findClickPoint(requireVisible(requireSingleElement(elements))),
  findClickPoint: (elements) => findClickPoint(requireActionable(getClickTarget(requireSingleElement(elements)))),
  focusElement: (elements) => focusElement(requireActionable(requireSingleElement(elements))),

  waitForVisibility(elements, isExpectedVisible) {
    if (elements.some(isVisible) === isExpectedVisible) return;
    if (!isExpectedVisible) throw new RetryableError("it is still visible");
    throw new RetryableError(elements.length ? "it is not visible" : "nothing matches");
  },

  isChecked(elements) {
    const selector = "input:is([type=checkbox], [type=radio]), [aria-checked]";
    const element = requireControl(requireSingleElement(elements), selector, "a checkbox or a radio button");
    return element.checked ?? element.ariaChecked === "true";
  },

  /** Returns whether the host must still type `text` over the selection. A field such as a date is set here. */
  prepareFill(elements, text) {
    const nonTextTypes = "[type=checkbox], [type=radio], [type=file], [type=button], [type=submit], [type=reset]";
    const selector = `input:not(${nonTextTypes}), textarea, :read-write`;
    const element = requireActionable(requireControl(requireSingleElement(elements), selector, "a text field"));
    if (element.readOnly) throw new RetryableError("it is read-only");
    focusElement(element);
    if (element.type === "number" && Number.isNaN(Number(text))) throw new Error("it takes only a number");
    if (["color", "date", "datetime-local", "month", "range", "time", "week"].includes(element.type)) {
      element.value = text;
      if (element.value !== text) throw new Error(`a ${element.type} field does not take this value`);
      dispatchChangeEvents(element);
      return false;
    }
    if (element.select) element.select();
    else getSelection().selectAllChildren(element);
    return true;
  },

  waitForOption: (elements, choice) => void findOption(elements, choice),

  selectOption(elements, choice) {
    const option = findOption(elements, choice);
    const select = option.closest("select");
    select.selectedIndex = option.index;
    dispatchChangeEvents(select);
  },
};

function requireSingleElement(elements) {
  const preferred = preferVisible(elements);
  if (preferred.length === 1) return preferred[0];
  if (preferred.length === 0) throw new RetryableError("nothing matches");
  const examples = preferred.slice(0, 5).map(describeElement).join(", ");
  throw new RetryableError(`${preferred.length} elements match (${examples}); narrow it, or pick one with nth`);
}

/** Returns `element` or the control that it labels, whichever matches `selector`. */
function requireControl(element, selector, description) {
  const control = [element, element.closest("label")?.control].find((candidate) => candidate?.matches(selector));
  if (!control) throw new Error(`${describeElement(element)} is not ${description}`);
  return control;
}

/** A styled checkbox hides its input, so its visible label is clicked. */
function getClickTarget(element) {
  return isVisible(element) || element.disabled ? element : [...element.labels ?? []].find(isVisible) ?? element;
}

function readVisibleText(element) {
  if (!isRendered(element)) throw new RetryableError("it is not visible");
  if (element.matches("input, textarea") && getButtonText(element) === undefined) {
    throw new Error(`${describeElement(element)} has a value and no text; read its value instead`);
  }
  return getTextWithShadowTrees(element);
}

function requireVisible(element) {
  if (!isVisible(element)) throw new RetryableError("it is not visible");
  return element;
}

function requireActionable(element) {
  const isDisabled = element.matches(":disabled, button:disabled *") || element.closest("[aria-disabled=true]");
  if (isDisabled) throw new RetryableError("it is disabled");
  return requireVisible(element);
}

function focusElement(element) {
  element.focus();
  // Without the focus, key events would go to another element.
  if (!element.matches(":focus-within, html, body")) throw new RetryableError("it does not take the focus");
}

function findOption(elements, choice) {
  const select = requireActionable(requireControl(requireSingleElement(elements), "select", "a select"));
  const options = [...select.options].filter((option) => !option.disabled);
  const option = options.find(({ value }) => value === choice) ??
    options.find(({ label }) => normalizeText(label) === normalizeText(choice));
  if (!option) throw new RetryableError(`it has no option "${choice}"`);
  return option;
}

/** Returns a viewport point that hits `element`, once its bounds are stable between two frames. */
async function findClickPoint(element) {
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const getBounds = () => JSON.stringify(element.getBoundingClientRect());
  await waitForFrame();
  const initialBounds = getBounds();
  await waitForFrame();
  if (getBounds() !== initialBounds || !element.isConnected) throw new RetryableError("it keeps moving");
  const box = [...element.getClientRects()].find(({ width, height }) => width && height);
  if (!box) throw new RetryableError("it is not visible");
  const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
  const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  const hit = element.getRootNode().elementFromPoint(x, y);
  const isHit = hit && (element.contains(hit) || hit.closest("label")?.control === element ||
    hit === element.closest("button, a") || hit === element.getRootNode().host);
  if (!isHit) throw new RetryableError(hit ? `${describeElement(hit)} covers it` : "it is outside the window");
  return { x, y };
}

function dispatchChangeEvents(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
}

/** A long attribute is omitted and not truncated, because the redactor does not recognize a fragment of a secret. */
function describeElement(element) {
  const attributes = ["id", "class"].map((name) => [name, element.getAttribute(name)]);
  const shortAttributes = attributes.filter(([, value]) => value && value.length < 80);
  return `<${element.localName}${shortAttributes.map(([name, value]) => ` ${name}="${value}"`).join("")}>`;
}

function waitForFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, POLL_INTERVAL_MS);
  });
}

async function waitForMutation() {
  let observer;
  await new Promise((resolve) => {
    observer = new MutationObserver(() => waitForFrame().then(resolve));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    document.addEventListener("readystatechange", resolve, { once: true });
    setTimeout(resolve, POLL_INTERVAL_MS);
  });
  observer.disconnect();
}
