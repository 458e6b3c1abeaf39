// CryptoKey.

import { inspect, INSPECT_CUSTOM } from "../../inspect/index.js";

/** The property of a CryptoKey or a KeyObject that holds its key. It is enumerable, so that two keys can be compared. */
export const MATERIAL = Symbol("material");

/** @typedef {{ algorithm: any, extractable: boolean, usages: string[] }} KeyAttributes */

export class CryptoKey {
  #attributes;

  /**
   * @param {import("../algorithms.js").KeyMaterial} material
   * @param {KeyAttributes} attributes
   */
  constructor(material, attributes) {
    if (!attributes) throw Object.assign(new TypeError("Illegal constructor"), { code: "ERR_ILLEGAL_CONSTRUCTOR" });
    this[MATERIAL] = material;
    this.#attributes = attributes;
  }

  get type() {
    return this[MATERIAL].type;
  }

  get algorithm() {
    return this.#attributes.algorithm;
  }

  get extractable() {
    return this.#attributes.extractable;
  }

  get usages() {
    return this.#attributes.usages;
  }

  get [Symbol.toStringTag]() {
    return "CryptoKey";
  }

  [INSPECT_CUSTOM]() {
    return `CryptoKey ${inspect({ type: this.type, ...this.#attributes })}`;
  }
}
