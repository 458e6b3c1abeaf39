import { guardMethods } from "./arguments.js";
import { toText } from "./conversions.js";
import { disposeWithOwner } from "./handles.js";
import { parseJson } from "./json.js";

/** @typedef {import("tapgate:scenario/http@0.1.1").Response} ResponseHandle */
/** @typedef {import("tapgate:scenario/inbox@0.1.1").Delivery} DeliveryHandle */

/** The headers and body of a response or a delivery. They are copied from the host on demand. */
export class Message {
  #handle;

  /** @param {ResponseHandle | DeliveryHandle} handle */
  constructor(handle) {
    this.#handle = handle;
    disposeWithOwner(this, handle);
  }

  /** @param {string} name */
  header(name) {
    return this.#handle.header(toText(name, "a header's name"));
  }

  text() {
    return this.#handle.text();
  }

  bytes() {
    return this.#handle.bytes();
  }

  json() {
    return parseJsonBody(this.#handle.text());
  }
}

guardMethods(Message.prototype);

/**
 * @param {string} body
 * @param {(text: string) => any} parse
 */
export function parseJsonBody(body, parse = parseJson) {
  try {
    return parse(body);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // The report shows the body. The parser's excerpt could contain part of a secret, which is not redacted.
    throw new SyntaxError(`the body is not JSON${body ? "" : ": it is empty"}`);
  }
}
