import { Blob, File } from "../blob.js";
import { defineInterface, definePairIterators, requireArguments, toWellFormedString } from "../webidl.js";

/** @typedef {[string, string | File]} FormEntry */

/** @type {(form: FormData) => FormEntry[]} */
export let listFormEntries;

/** @type {(method: string, args: unknown[]) => FormEntry} */
function createEntry(method, args) {
  requireArguments(`FormData.${method}`, args.length, 2);
  const [name, value, filename] = args;
  const key = toWellFormedString(name);
  if (value instanceof File && filename === undefined) return [key, value];
  if (value instanceof Blob) {
    const options = { type: value.type, lastModified: value instanceof File ? value.lastModified : undefined };
    return [key, new File([value], filename ?? "blob", options)];
  }
  if (filename !== undefined) throw new TypeError(`FormData.${method}: a value with a filename must be a Blob`);
  return [key, toWellFormedString(value)];
}

export class FormData {
  /** @type {FormEntry[]} */
  #entries = [];

  static {
    listFormEntries = (form) => form.#entries;
    definePairIterators(this, listFormEntries);
  }

  /** @param {unknown} [form] */
  constructor(form = undefined) {
    if (form !== undefined) throw new TypeError("FormData constructor: it takes no argument; use append()");
  }

  /** @param {unknown[]} args The name, the value and a filename. */
  append(...args) {
    this.#entries.push(createEntry("append", args));
  }

  /** @param {unknown[]} args The name, the value and a filename. */
  set(...args) {
    const entry = createEntry("set", args);
    const firstIndex = this.#entries.findIndex(([name]) => name === entry[0]);
    this.delete(entry[0]);
    this.#entries.splice(firstIndex < 0 ? this.#entries.length : firstIndex, 0, entry);
  }

  /** @param {unknown} name */
  delete(name) {
    this.#entries = this.#entries.filter(([key]) => key !== toWellFormedString(name));
  }

  /** @param {unknown} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    return this.#entries.filter(([key]) => key === toWellFormedString(name)).map(([, value]) => value);
  }

  /** @param {unknown} name */
  has(name) {
    return this.getAll(name).length > 0;
  }
}

defineInterface(FormData, (form) =>
  Object.fromEntries(
    listFormEntries(form).map(([name]) => {
      const values = form.getAll(name);
      return [name, values.length > 1 ? values : values[0]];
    }),
  ));
