import { createPrivateKey, KeyObject } from "node:crypto";
import keys from "./keys.json" with { type: "json" };
import { combine } from "./outcomes.mjs";

const { subtle } = crypto;
const MESSAGE = Buffer.from("message");
const createBytes = (length) => Buffer.alloc(length, "0123456789abcdefghi");
const parsePem = (pem) => Buffer.from(pem.replace(/-----.*-----/g, ""), "base64");
const describeKey = ({ type, extractable, algorithm, usages }) => ({ type, extractable, algorithm, usages: usages.toSorted() });
const importSecret = (algorithm, usages, length = 32) => subtle.importKey("raw", createBytes(length), algorithm, false, usages);
const importPrivate = (name, algorithm, usages) => subtle.importKey("pkcs8", parsePem(keys[name].privatePem), algorithm, true, usages);
const importPublic = (pem, algorithm, usages) => subtle.importKey("spki", parsePem(pem), algorithm, true, usages);

const HMAC = { name: "HMAC", hash: "SHA-256" };
const SIGNATURES = [
  ["RSA", { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" }, "signature"],
  ["RSA", { name: "rsa-pss", hash: { name: "sha-256" }, saltLength: 20 }, "pssSignature"],
  ["P-256", { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" }, "rawSignature"],
  ["P-521", { name: "ECDSA", namedCurve: "P-521", hash: "SHA-512" }, "rawSignature"],
  ["Ed25519", { name: "Ed25519" }, "signature"],
];
const CIPHERS = [
  { name: "AES-GCM", iv: createBytes(12), additionalData: MESSAGE },
  { name: "AES-GCM", iv: createBytes(16), tagLength: 96 },
  { name: "AES-GCM", iv: createBytes(12), tagLength: 8 },
  { name: "AES-GCM" },
  { name: "AES-CBC", iv: createBytes(16) },
  { name: "AES-CBC", iv: createBytes(15) },
  { name: "AES-CTR", counter: Buffer.alloc(16, 0xff), length: 4 },
  { name: "AES-CTR", counter: createBytes(16), length: 1 },
];

export default [
  ...combine((hash, data) => subtle.digest(hash, data), ["SHA-1", "sha-256", { name: "SHA-512" }, "MD5"], [MESSAGE, "text"]),
  ...combine(async (algorithm, usages, length) => describeKey(await importSecret(algorithm, usages, length)), [HMAC, "HMAC", "AES-GCM", "PBKDF2", "unknown"], [["verify", "sign"], ["encrypt"], ["deriveBits"], []], [16, 5]),
  async () => {
    const key = await importSecret(HMAC, ["sign", "verify"]);
    const signature = await subtle.sign("HMAC", key, MESSAGE);
    const results = await Promise.all([signature, signature.slice(1), createBytes(32)].map((bytes) => subtle.verify("HMAC", key, bytes, MESSAGE)));
    return [signature, results, String(key), key instanceof CryptoKey, KeyObject.from(await subtle.generateKey(HMAC, true, ["sign"])).symmetricKeySize];
  },
  async () => subtle.sign("HMAC", await importSecret(HMAC, ["verify"]), MESSAGE),
  async () => subtle.sign("Ed25519", await importSecret(HMAC, ["sign"]), MESSAGE),
  async () => subtle.exportKey("raw", await importSecret(HMAC, ["sign"])),
  ...combine(async (fields) => subtle.exportKey("jwk", await subtle.importKey("jwk", { kty: "oct", k: "a2V5", ...fields }, HMAC, true, ["sign"])), [{}, { alg: "HS512" }, { use: "enc" }, { key_ops: ["verify"] }, { ext: false }, { kty: "RSA" }]),
  ...combine(async ([name, algorithm, field]) => {
    const privateKey = await importPrivate(name, algorithm, ["sign"]);
    const publicKey = await importPublic(keys[name].publicPem, algorithm, ["verify"]);
    const signatures = [Buffer.from(keys[name][field], "hex"), await subtle.sign(algorithm, privateKey, MESSAGE), await subtle.sign(algorithm, privateKey, createBytes(1)), createBytes(3)];
    const jwk = await subtle.exportKey("jwk", privateKey);
    const pkcs8 = await subtle.exportKey("pkcs8", await subtle.importKey("jwk", jwk, algorithm, true, ["sign"]));
    return [describeKey(privateKey), jwk, pkcs8, await Promise.all(signatures.map((signature) => subtle.verify(algorithm, publicKey, signature, MESSAGE)))];
  }, SIGNATURES),
  ...combine(async ([name, algorithm], format) => subtle.exportKey(format, await importPublic(keys[name].publicPem, algorithm, [])), SIGNATURES, ["raw", "spki", "jwk"]),
  ...combine((name, usage) => importPrivate(name, SIGNATURES[2][1], [usage]).then(describeKey), ["P-256", "P-384", "RSA"], ["sign", "verify"]),
  () => subtle.importKey("raw", Buffer.alloc(65, 4), SIGNATURES[2][1], true, ["verify"]),
  ...combine(async ([, algorithm]) => {
    const { publicKey, privateKey } = await subtle.generateKey({ ...algorithm, modulusLength: 2048, publicExponent: Uint8Array.of(1, 0, 1) }, false, ["sign", "verify"]);
    return [describeKey(publicKey), describeKey(privateKey), await subtle.verify(algorithm, publicKey, await subtle.sign(algorithm, privateKey, MESSAGE), MESSAGE)];
  }, SIGNATURES.slice(1)),
  ...combine(async (algorithm, keyLength) => {
    const key = await importSecret(algorithm.name, ["encrypt", "decrypt"], keyLength);
    const ciphertext = await subtle.encrypt(algorithm, key, createBytes(40));
    const corrupted = new Uint8Array(ciphertext).map((byte) => byte ^ 1);
    return [ciphertext, await subtle.decrypt(algorithm, key, ciphertext), await subtle.decrypt(algorithm, key, corrupted).catch((error) => error)];
  }, CIPHERS, [16, 24, 32]),
  ...combine(async (algorithm, keyLength) => {
    const wrappingKey = await importSecret(algorithm.name, ["wrapKey", "unwrapKey"], keyLength);
    const wrapped = await subtle.wrapKey("raw", await subtle.importKey("raw", createBytes(32), HMAC, true, ["sign"]), wrappingKey, algorithm);
    const unwrap = (bytes) => subtle.unwrapKey("raw", bytes, wrappingKey, algorithm, "AES-CBC", true, ["encrypt"]);
    return [wrapped, await subtle.exportKey("jwk", await unwrap(wrapped)), await unwrap(createBytes(40)).catch((error) => error)];
  }, [{ name: "AES-KW" }, CIPHERS[0]], [16, 24]),
  ...combine(async (name, length) => subtle.deriveBits({ name, hash: "SHA-384", salt: MESSAGE, info: MESSAGE, iterations: 10 }, await importSecret(name, ["deriveBits"]), length), ["PBKDF2", "HKDF"], [0, 256, 7, null]),
  ...combine(async ([name, algorithm], length) => {
    const parameters = { ...algorithm, public: await importPublic(keys[name].peerPem, algorithm, []) };
    const privateKey = await importPrivate(name, algorithm, ["deriveBits", "deriveKey"]);
    const derivedKey = await subtle.deriveKey(parameters, privateKey, { name: "AES-GCM", length: 128 }, true, ["encrypt"]);
    return [await subtle.deriveBits(parameters, privateKey, length), await subtle.exportKey("raw", derivedKey)];
  }, [["P-384", { name: "ECDH", namedCurve: "P-384" }], ["X25519", { name: "X25519" }]], [null, 12, 1024]),
  ...combine(async (label) => {
    const algorithm = { name: "RSA-OAEP", hash: "SHA-256", label };
    return subtle.decrypt(algorithm, await importPrivate("RSA", algorithm, ["decrypt"]), Buffer.from(keys.RSA.ciphertext, "hex"));
  }, [undefined, MESSAGE]),
  () => describeKey(createPrivateKey(keys.Ed25519.privatePem).toCryptoKey("Ed25519", false, ["sign"])),
];
