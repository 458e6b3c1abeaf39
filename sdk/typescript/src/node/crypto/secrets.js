// Keys that are secrets. The guest holds only a placeholder, so the `crypto` capability signs in its place.

import node from "tapgate:javascript/node";
import capability from "tapgate:scenario/crypto@0.1.1";
import { callHost } from "../../failure.js";
import { decodeText } from "../buffer/encodings.js";
import { throwUnsupported } from "../unsupported.js";
import { normalizeJwk, parseField } from "./key-formats.js";

const HMAC_DIGESTS = ["sha1", "sha256", "sha384", "sha512"];

/** @type {Record<string, string>} */
const JWS_PREFIXES = { "RSA": "RS", "RSA-PSS": "PS", "P-256": "ES", "P-384": "ES" };

/**
 * Returns the text of `key` if it contains a placeholder. The host denies one that is not the whole key.
 * @param {Uint8Array} key
 */
export const findPlaceholder = (key) => node.hasPlaceholder(key) ? decodeText(key) : undefined;

/** @type {(digest: string, placeholder: string, message: Uint8Array) => Uint8Array} */
export function computeSecretHmac(digest, placeholder, message) {
  if (!HMAC_DIGESTS.includes(digest)) throwUnsupported(`HMAC with ${digest} and a secret`);
  return Uint8Array.fromHex(callHost(() => capability.hmac(digest, placeholder, message)));
}

/**
 * Returns undefined unless the secret is a private key.
 * @param {string} placeholder
 */
export function findSecretPublicKey(placeholder) {
  const json = callHost(() => capability.derivePublicKey(placeholder));
  return json ? normalizeJwk(JSON.parse(json), false) : undefined;
}

/**
 * The capability implements the algorithms of JWS, so an ECDSA signature is in the IEEE P1363 format.
 * @type {(scheme: import("tapgate:javascript/node").SignatureScheme, placeholder: string, message: Uint8Array) => Uint8Array}
 */
export function signWithSecret({ name, digest, saltLength }, placeholder, message) {
  const digestBits = digest.match(/^sha(256|384|512)$/)?.[1];
  const hasJwsSalt = name !== "RSA-PSS" || 8 * saltLength === Number(digestBits);
  const hasJwsCurve = !name.startsWith("P-") || name === `P-${digestBits}`;
  if (name !== "Ed25519" && !(digestBits && hasJwsSalt && hasJwsCurve)) {
    throwUnsupported(`signing with a secret under ${name} and ${digest}`, "use the parameters of a JWS algorithm");
  }
  const algorithm = name === "Ed25519" ? "EdDSA" : JWS_PREFIXES[name] + digestBits;
  return parseField(callHost(() => capability.signMessage(algorithm, placeholder, message)));
}
