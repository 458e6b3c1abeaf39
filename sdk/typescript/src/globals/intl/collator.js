// Compares text with the host's ICU collator.

import runtime from "tapgate:javascript/runtime";
import { toWellFormedString } from "../webidl.js";
import { OptionReader, selectLocale } from "./options.js";

export class Collator {
  /** @type {import("tapgate:javascript/runtime").Collation} */
  #collation;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [options]
   */
  constructor(locales, options) {
    const reader = new OptionReader(options, "Collator");
    reader.rejectOtherValues({ usage: ["sort"], collation: ["default"] });
    this.#collation = {
      locale: selectLocale(locales, "Collator"),
      sensitivity:
        /** @type {any} */ (reader.readChoice("sensitivity", ["base", "accent", "case", "variant"]) ?? "variant"),
      caseFirst: /** @type {any} */ (reader.readChoice("caseFirst", ["upper", "lower", "false"]) ?? null),
      isNumeric: reader.readBoolean("numeric") ?? null,
      ignoresPunctuation: reader.readBoolean("ignorePunctuation") ?? null,
    };
  }

  /** @returns {(left: unknown, right: unknown) => number} */
  get compare() {
    return (left, right) => runtime.compareText(toWellFormedString(left), toWellFormedString(right), this.#collation);
  }

  resolvedOptions() {
    const { locale, sensitivity, caseFirst, isNumeric, ignoresPunctuation } = this.#collation;
    return {
      locale,
      usage: "sort",
      sensitivity,
      ignorePunctuation: Boolean(ignoresPunctuation),
      collation: "default",
      numeric: Boolean(isNumeric),
      caseFirst: caseFirst ?? "false",
    };
  }
}
