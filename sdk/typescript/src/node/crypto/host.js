// Calls the host's primitives, and creates the errors that Node.js takes from OpenSSL.

import node from "tapgate:javascript/node";
import { callHost, TapgateError } from "../../failure.js";
import { throwUnsupported } from "../unsupported.js";

/** @type {(code: string, message: string, errorClass?: ErrorConstructor) => Error} */
export const createCryptoError = (code, message, errorClass = Error) =>
  Object.assign(new errorClass(message), { code });

/** @type {<T>(primitive: (bindings: typeof node) => T) => T} */
export function callPrimitive(primitive) {
  try {
    return callHost(() => primitive(node));
  } catch (error) {
    if (error instanceof TapgateError && error.code === "not-found") throwUnsupported(error.message);
    if (error instanceof TapgateError && error.code === "invalid") {
      throw createCryptoError("ERR_CRYPTO_OPERATION_FAILED", error.message);
    }
    throw error;
  }
}

/**
 * Whether the error reports a limitation or a denial of the sandbox, which must not be mistaken for invalid input.
 * @param {any} error
 */
export function isSandboxError(error) {
  return error instanceof TapgateError || error?.code === "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM";
}
