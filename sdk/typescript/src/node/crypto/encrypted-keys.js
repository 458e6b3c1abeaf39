// PKCS#8 keys that are encrypted with a passphrase: PBES2 of RFC 8018, with PBKDF2 and AES-CBC.

import { generateRandomBytes } from "../../globals/random.js";
import { toByteView } from "../buffer/bytes.js";
import { createError } from "../errors.js";
import { throwUnsupported } from "../unsupported.js";
import { addPadding, applyAes, BLOCK_BYTES, removePadding } from "./aes.js";
import * as der from "./der.js";
import { callPrimitive, createCryptoError } from "./host.js";

const { encodeElement, encodeOid, encodeSequence, getContents, TAGS } = der;

export const ENCRYPTED_KEY_LABEL = "ENCRYPTED PRIVATE KEY";

const PBES2_OID = "2a864886f70d01050d";
const PBKDF2_OID = "2a864886f70d01050c";
/** OpenSSL's default. */
const ITERATION_COUNT = 2048;

/** @type {Record<string, string>} */
const HMAC_OIDS = {
  sha1: "2a864886f70d0207",
  sha256: "2a864886f70d0209",
  sha384: "2a864886f70d020a",
  sha512: "2a864886f70d020b",
};

/** @type {Record<string, string>} */
const CIPHER_OIDS = {
  "aes-128-cbc": "608648016503040102",
  "aes-192-cbc": "608648016503040116",
  "aes-256-cbc": "60864801650304012a",
};

/**
 * Returns the key in `oids` of an AlgorithmIdentifier, and its parameters.
 * @type {(element: der.Element, oids: Record<string, string>) => [string, der.Element]}
 */
function parseIdentifier(element, oids) {
  const [identifier, parameters] = der.parseSequence(element.encoding);
  const oid = getContents(identifier, TAGS.oid).toHex();
  const name = Object.keys(oids).find((name) => oids[name] === oid);
  return [name ?? throwUnsupported(`private keys that are encrypted with the object identifier 0x${oid}`), parameters];
}

/** @type {(passphrase: unknown, cipher: string, digest: string, salt: Uint8Array, iterations: number) => Uint8Array} */
function deriveKey(passphrase, cipher, digest, salt, iterations) {
  if (passphrase === undefined) {
    throw createError(TypeError, "ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key");
  }
  const password = toByteView(passphrase, "passphrase");
  return callPrimitive((host) =>
    host.derivePbkdf2(digest, password, salt, iterations, Number(cipher.split("-")[1]) / 8)
  );
}

/** @type {(encryptedKey: Uint8Array, passphrase: unknown) => Uint8Array} */
export function decryptPkcs8(encryptedKey, passphrase) {
  const [algorithm, ciphertext] = der.parseSequence(encryptedKey);
  const [derivation, encryption] = der.parseSequence(parseIdentifier(algorithm, { PBES2_OID })[1].encoding);
  const [salt, count, ...rest] = der.parseSequence(parseIdentifier(derivation, { PBKDF2_OID })[1].encoding);
  const hmac = rest.find(({ tag }) => tag === TAGS.sequence);
  const digest = hmac ? parseIdentifier(hmac, HMAC_OIDS)[0] : "sha1";
  const iterations = Math.min(parseInt(getContents(count, TAGS.integer).toHex(), 16), 2 ** 31 - 1);
  const [cipher, iv] = parseIdentifier(encryption, CIPHER_OIDS);
  const key = deriveKey(passphrase, cipher, digest, getContents(salt, TAGS.octetString), iterations);
  const plaintext = removePadding(applyAes("cbc", false, key, iv.contents, ciphertext.contents));
  if (!plaintext) throw createCryptoError("ERR_OSSL_BAD_DECRYPT", "error:1C800064:Provider routines::bad decrypt");
  return plaintext;
}

/** @type {(privateKey: Uint8Array, cipherName: string, passphrase: unknown) => Uint8Array} */
export function encryptPkcs8(privateKey, cipherName, passphrase) {
  const cipher = cipherName.toLowerCase().replace(/^aes(\d+)$/, "aes-$1-cbc");
  if (!Object.hasOwn(CIPHER_OIDS, cipher)) throwUnsupported(`encrypting a private key with ${cipherName}`);
  const salt = generateRandomBytes(BLOCK_BYTES);
  const iv = generateRandomBytes(BLOCK_BYTES);
  const key = deriveKey(passphrase, cipher, "sha256", salt, ITERATION_COUNT);
  const derivationParameters = encodeSequence(
    encodeElement(TAGS.octetString, salt),
    der.encodeInteger(Uint8Array.of(ITERATION_COUNT >> 8, ITERATION_COUNT)),
    encodeSequence(encodeOid(HMAC_OIDS.sha256), encodeElement(TAGS.null)),
  );
  const parameters = encodeSequence(
    encodeSequence(encodeOid(PBKDF2_OID), derivationParameters),
    encodeSequence(encodeOid(CIPHER_OIDS[cipher]), encodeElement(TAGS.octetString, iv)),
  );
  const ciphertext = applyAes("cbc", true, key, iv, addPadding(privateKey));
  return encodeSequence(encodeSequence(encodeOid(PBES2_OID), parameters), encodeElement(TAGS.octetString, ciphertext));
}
