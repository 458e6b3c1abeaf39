// Converts asymmetric keys between JWK, which is their form in memory, and the DER formats.

import { concatenateBytes } from "../../globals/bytes.js";
import { NO_BYTES } from "../buffer/bytes.js";
import { decodeText, encodeText } from "../buffer/encodings.js";
import { throwUnsupported } from "../unsupported.js";
import * as der from "./der.js";
import { callPrimitive } from "./host.js";

const { encodeOid, TAGS } = der;

/** @typedef {Record<string, string>} Jwk */

const RSA_OID = "2a864886f70d010101";
const EC_OID = "2a8648ce3d0201";
const RSA_PUBLIC_FIELDS = ["n", "e"];
const RSA_PRIVATE_FIELDS = [...RSA_PUBLIC_FIELDS, "d", "p", "q", "dp", "dq", "qi"];

/**
 * `size` is the byte length of a coordinate, and `name` is OpenSSL's.
 * @type {Record<string, { kty: string, oid: string, size: number, name: string }>}
 */
export const CURVES = {
  "P-256": { kty: "EC", oid: "2a8648ce3d030107", size: 32, name: "prime256v1" },
  "P-384": { kty: "EC", oid: "2b81040022", size: 48, name: "secp384r1" },
  "P-521": { kty: "EC", oid: "2b81040023", size: 66, name: "secp521r1" },
  "secp256k1": { kty: "EC", oid: "2b8104000a", size: 32, name: "secp256k1" },
  "Ed25519": { kty: "OKP", oid: "2b6570", size: 32, name: "ed25519" },
  "X25519": { kty: "OKP", oid: "2b656e", size: 32, name: "x25519" },
};

/** @param {string} text */
export const parseField = (text) => encodeText(text, "base64url");

/** @param {Uint8Array} bytes */
export const formatField = (bytes) => decodeText(bytes, "base64url");

/** @param {number} version */
const encodeVersion = (version) => der.encodeInteger(Uint8Array.of(version));

/** @param {Jwk} jwk */
function encodeAlgorithm({ kty, crv }) {
  if (kty === "RSA") return der.encodeSequence(encodeOid(RSA_OID), der.encodeElement(TAGS.null));
  return der.encodeSequence(kty === "EC" ? encodeOid(EC_OID) : NO_BYTES, encodeOid(CURVES[crv].oid));
}

/** @param {der.Element} element */
function findCurve(element) {
  const oid = der.getContents(element, TAGS.oid).toHex();
  return Object.keys(CURVES).find((curve) => CURVES[curve].oid === oid) ??
    throwUnsupported(`keys with the object identifier 0x${oid}`);
}

/**
 * Returns the name of a curve, or "RSA".
 * @param {der.Element} element
 */
function parseAlgorithm(element) {
  const [algorithm, parameters] = der.parseSequence(element.encoding);
  const oid = der.getContents(algorithm, TAGS.oid).toHex();
  return oid === RSA_OID ? "RSA" : findCurve(oid === EC_OID ? parameters : algorithm);
}

/** @type {(jwk: Jwk, fields: string[]) => Jwk} */
const pickFields = (jwk, fields) => Object.fromEntries(fields.map((field) => [field, jwk[field]]));

/** @param {Jwk} jwk */
export function getPublicJwk(jwk) {
  return pickFields(jwk, ["kty", ...jwk.kty === "RSA" ? RSA_PUBLIC_FIELDS : ["crv", "x", ...jwk.y ? ["y"] : []]]);
}

/** @param {Jwk} jwk */
export const encodePoint = ({ x, y }) => y ? concatenateBytes([[4], parseField(x), parseField(y)]) : parseField(x);

/** @type {(crv: string, point: Uint8Array) => Jwk} */
export function parsePoint(crv, point) {
  const { kty, size } = CURVES[crv];
  if (kty === "OKP" && point.length === size) return { kty, crv, x: formatField(point) };
  if (kty === "EC" && point.length === 1 + size && point[0] >> 1 === 1) throwUnsupported("compressed EC points");
  if (kty === "EC" && point.length === 1 + 2 * size && point[0] === 4) {
    const jwk = { kty, crv, x: formatField(point.subarray(1, 1 + size)), y: formatField(point.subarray(1 + size)) };
    if (callPrimitive((host) => host.isValidPoint(crv, encodeSpki(jwk)))) return jwk;
  }
  throw new SyntaxError(`the public key is not a point of ${crv}`);
}

/** @type {(crv: string, scalar: Uint8Array) => Jwk} */
export function createCurveKey(crv, scalar) {
  const { kty, size } = CURVES[crv];
  const d = formatField(kty === "EC" ? der.padInteger(scalar, size) : scalar);
  const point = callPrimitive((host) => host.derivePublicPoint(crv, encodePkcs8({ kty, crv, d })));
  return { ...parsePoint(crv, point), d };
}

/** @param {Jwk} jwk */
export function encodePkcs1(jwk) {
  const integers = (jwk.d ? RSA_PRIVATE_FIELDS : RSA_PUBLIC_FIELDS).map((field) =>
    der.encodeInteger(parseField(jwk[field]))
  );
  return der.encodeSequence(jwk.d ? encodeVersion(0) : NO_BYTES, ...integers);
}

/** @type {(bytes: Uint8Array) => Jwk} */
export function parsePkcs1(bytes) {
  const elements = der.parseSequence(bytes);
  const isPrivate = elements.length > RSA_PUBLIC_FIELDS.length;
  const entries = (isPrivate ? RSA_PRIVATE_FIELDS : RSA_PUBLIC_FIELDS).map((field, index) => {
    const magnitude = der.getContents(elements[index + Number(isPrivate)], TAGS.integer);
    return [field, formatField(der.trimLeadingZeros(magnitude))];
  });
  return { kty: "RSA", ...Object.fromEntries(entries) };
}

/** @param {Jwk} jwk */
export function encodeSec1(jwk, namesCurve = true) {
  const curve = namesCurve ? der.encodeElement(TAGS.explicit, encodeOid(CURVES[jwk.crv].oid)) : NO_BYTES;
  const point = jwk.x && der.encodeElement(TAGS.explicit + 1, der.encodeElement(TAGS.bitString, [0], encodePoint(jwk)));
  const scalar = der.encodeElement(TAGS.octetString, parseField(jwk.d));
  return der.encodeSequence(encodeVersion(1), scalar, curve, point || NO_BYTES);
}

/** @type {(bytes: Uint8Array, curve?: string) => Jwk} */
export function parseSec1(bytes, curve) {
  const [, scalar, parameters] = der.parseSequence(bytes);
  const crv = curve ?? findCurve(der.parseElements(der.getContents(parameters, TAGS.explicit))[0]);
  return createCurveKey(crv, der.getContents(scalar, TAGS.octetString));
}

/** @type {(jwk: Jwk) => Uint8Array} */
export function encodeSpki(jwk) {
  const key = jwk.kty === "RSA" ? encodePkcs1(getPublicJwk(jwk)) : encodePoint(jwk);
  return der.encodeSequence(encodeAlgorithm(jwk), der.encodeElement(TAGS.bitString, [0], key));
}

/** @param {Uint8Array} bytes */
export function parseSpki(bytes) {
  const [algorithmElement, keyElement] = der.parseSequence(bytes);
  const key = der.getContents(keyElement, TAGS.bitString).subarray(1);
  const algorithm = parseAlgorithm(algorithmElement);
  return algorithm === "RSA" ? getPublicJwk(parsePkcs1(key)) : parsePoint(algorithm, key);
}

/** @type {(jwk: Jwk) => Uint8Array} */
export function encodePkcs8(jwk) {
  const encodeSeed = () => der.encodeElement(TAGS.octetString, parseField(jwk.d));
  const key = jwk.kty === "RSA" ? encodePkcs1(jwk) : jwk.kty === "EC" ? encodeSec1(jwk, false) : encodeSeed();
  return der.encodeSequence(encodeVersion(0), encodeAlgorithm(jwk), der.encodeElement(TAGS.octetString, key));
}

/** @param {Uint8Array} bytes */
export function parsePkcs8(bytes) {
  const [, algorithmElement, keyElement] = der.parseSequence(bytes);
  const key = der.getContents(keyElement, TAGS.octetString);
  const algorithm = parseAlgorithm(algorithmElement);
  if (algorithm === "RSA") return parsePkcs1(key);
  if (CURVES[algorithm].kty === "EC") return parseSec1(key, algorithm);
  return createCurveKey(algorithm, der.getContents(der.parseElements(key)[0], TAGS.octetString));
}

/**
 * Returns the public key of an X.509 certificate.
 * @param {Uint8Array} bytes
 */
export function parseCertificate(bytes) {
  const fields = der.parseSequence(der.parseSequence(bytes)[0].encoding).filter(({ tag }) => tag !== TAGS.explicit);
  // It follows the serial number, the signature algorithm, the issuer, the validity and the subject.
  return parseSpki(fields[5].encoding);
}

/**
 * Validates a JWK, and returns only its key material.
 * @type {(jwk: any, isPrivate: boolean) => Jwk}
 */
export function normalizeJwk(jwk, isPrivate) {
  /** @param {string} field */
  const readField = (field) => {
    if (typeof jwk[field] !== "string") throw new SyntaxError(`the JWK has no string \`${field}\``);
    return parseField(jwk[field]);
  };
  if (jwk.kty === "RSA") {
    const fields = isPrivate ? RSA_PRIVATE_FIELDS : RSA_PUBLIC_FIELDS;
    const entries = fields.map((field) => [field, formatField(der.trimLeadingZeros(readField(field)))]);
    return { kty: "RSA", ...Object.fromEntries(entries) };
  }
  if (jwk.kty === "AKP" || ["Ed448", "X448"].includes(jwk.crv)) throwUnsupported(`${jwk.crv ?? jwk.alg} keys`);
  const curve = CURVES[jwk.crv];
  if (!curve || curve.kty !== jwk.kty) throw new SyntaxError(`there is no ${jwk.kty} curve named ${jwk.crv}`);
  const coordinates = curve.kty === "EC" ? ["x", "y"].map((field) => der.padInteger(readField(field), curve.size)) : [];
  const publicKey = parsePoint(jwk.crv, curve.kty === "EC" ? concatenateBytes([[4], ...coordinates]) : readField("x"));
  if (!isPrivate) return publicKey;
  const privateKey = createCurveKey(jwk.crv, readField("d"));
  if (privateKey.x !== publicKey.x) throw new SyntaxError("the JWK's `d` does not match its `x`");
  return privateKey;
}

/** @param {Jwk} jwk */
export function countModulusBits({ n }) {
  const modulus = parseField(n);
  return 8 * (modulus.length - 1) + 32 - Math.clz32(modulus[0]);
}
