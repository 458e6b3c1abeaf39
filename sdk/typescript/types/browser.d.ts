/**
 * Headless Chromium. A case's pages share cookies and storage with each other and with no other case, and reach only
 * the surfaces in the lane's `browser`.
 */
export const browser: {
  /** Opens a tab on a path under one of the registry's surfaces. */
  open(surface: string, path?: string): Page;
  /** Opens a tab on a full URL. */
  openUrl(url: string): Page;
};

/**
 * Finds elements inside a page or inside other elements. Texts and names match as substrings, whatever their case and
 * spacing; where some match exactly, only those count.
 */
export interface Scope {
  byCss(selector: string): Locator;
  /** The innermost elements that show this text. */
  byText(text: string): Locator;
  /** The visible elements with this ARIA role, and this accessible name if given. */
  byRole(role: string, name?: string): Locator;
  /** The form controls with this label or placeholder. */
  byLabel(label: string): Locator;
}

/** A tab. It stays open until the case ends. */
export interface Page extends Scope {
  /** The current URL. */
  readonly url: string;
  readonly title: string;
  /** The HTTP status of the document. */
  readonly status: number;
  /** Loads a path under the surface that the page was opened on, or a full URL. */
  goto(target: string): void;
  /** Sets how many milliseconds each later call on this page waits. By default, 30 s. */
  setTimeout(milliseconds: number): void;
  /** The value of an expression in the page, once awaited, serialized as JSON. */
  evaluate<T = any>(expression: string): T;
  /** Calls a function in the page. It sees only its JSON arguments. It may return a promise, but not be `async`. */
  evaluate<T, A extends unknown[]>(script: (...args: A) => T, ...args: A): Awaited<T>;
  /** Writes a PNG of the viewport under the case's `out/`. */
  screenshot(path: string): void;
}

/**
 * A query for elements, which each call evaluates again. A call on one element waits until there is exactly one,
 * and an action until it is also visible, enabled and not covered, and then for the navigation that it starts.
 */
export interface Locator extends Scope {
  /** One of the matches, counted from 0, or from the end when negative. */
  nth(index: number): Locator;
  click(): void;
  hover(): void;
  /** Replaces the contents of an input, a text area or an editable element. */
  fill(text: string): void;
  /** Presses a key, such as `Enter`, `a` or `Control+a`. */
  press(key: string): void;
  /** Chooses the option that has this value or label. */
  select(choice: string): void;
  /** Checks a checkbox or a radio button. */
  check(): void;
  uncheck(): void;
  /** The text as rendered, trimmed. */
  text(): string;
  /** The value of a form control. */
  value(): string;
  attribute(name: string): string | null;
  isChecked(): boolean;
  /** The text of each match, without waiting for any. */
  texts(): string[];
  /** The number of matches, without waiting for any. */
  count(): number;
  /** Whether some match is visible now. */
  isVisible(): boolean;
  /** Waits until some match is visible. */
  wait(): void;
  /** Waits until no match is visible. */
  waitHidden(): void;
}
