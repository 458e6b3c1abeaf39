import { defineConstants, defineInterface } from "./webidl.js";

/** The name and the constant of each legacy code, from 1. An obsolete code has no name. */
const LEGACY_CODES = [
  ["IndexSizeError", "INDEX_SIZE_ERR"],
  [undefined, "DOMSTRING_SIZE_ERR"],
  ["HierarchyRequestError", "HIERARCHY_REQUEST_ERR"],
  ["WrongDocumentError", "WRONG_DOCUMENT_ERR"],
  ["InvalidCharacterError", "INVALID_CHARACTER_ERR"],
  [undefined, "NO_DATA_ALLOWED_ERR"],
  ["NoModificationAllowedError", "NO_MODIFICATION_ALLOWED_ERR"],
  ["NotFoundError", "NOT_FOUND_ERR"],
  ["NotSupportedError", "NOT_SUPPORTED_ERR"],
  ["InUseAttributeError", "INUSE_ATTRIBUTE_ERR"],
  ["InvalidStateError", "INVALID_STATE_ERR"],
  ["SyntaxError", "SYNTAX_ERR"],
  ["InvalidModificationError", "INVALID_MODIFICATION_ERR"],
  ["NamespaceError", "NAMESPACE_ERR"],
  ["InvalidAccessError", "INVALID_ACCESS_ERR"],
  [undefined, "VALIDATION_ERR"],
  ["TypeMismatchError", "TYPE_MISMATCH_ERR"],
  ["SecurityError", "SECURITY_ERR"],
  ["NetworkError", "NETWORK_ERR"],
  ["AbortError", "ABORT_ERR"],
  ["URLMismatchError", "URL_MISMATCH_ERR"],
  ["QuotaExceededError", "QUOTA_EXCEEDED_ERR"],
  ["TimeoutError", "TIMEOUT_ERR"],
  ["InvalidNodeTypeError", "INVALID_NODE_TYPE_ERR"],
  ["DataCloneError", "DATA_CLONE_ERR"],
];

export class DOMException extends Error {
  #message;
  #name;

  /** @param {string | { name?: string, cause?: unknown }} options The name, or an object that contains it. */
  constructor(message = "", options = "Error") {
    const hasOptions = typeof options === "object" && options !== null;
    super(undefined, hasOptions ? options : undefined);
    this.#message = `${message}`;
    this.#name = `${hasOptions ? options.name ?? "Error" : options}`;
  }

  /** @override */
  get name() {
    return this.#name;
  }

  /** @override */
  get message() {
    return this.#message;
  }

  get code() {
    return LEGACY_CODES.findIndex(([name]) => name === this.#name) + 1;
  }
}

defineInterface(DOMException);
defineConstants(DOMException, Object.fromEntries(LEGACY_CODES.map(([, constant], index) => [constant, index + 1])));
