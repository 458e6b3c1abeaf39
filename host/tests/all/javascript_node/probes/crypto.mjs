import crypto from "node:crypto";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import keys from "./keys.json" with { type: "json" };
import { combine } from "./outcomes.mjs";

const MESSAGE = Buffer.from("message");
const SIGNING_KEYS = ["RSA", "P-256", "P-384", "P-521", "secp256k1", "Ed25519"];
const PSS = { padding: crypto.constants.RSA_PKCS1_PSS_PADDING };
const createBytes = (length) => Buffer.alloc(length, "0123456789abcdefghi");
const fromHex = (digits) => Buffer.from(digits, "hex");

function encryptAndDecrypt(mode, bits, ivLength, length) {
  const args = [`aes-${bits}-${mode}`, createBytes(bits / 8), Buffer.alloc(ivLength, 0xff)];
  const cipher = crypto.createCipheriv(...args);
  const decipher = crypto.createDecipheriv(...args);
  if (mode === "gcm") [cipher, decipher].forEach((stream) => stream.setAAD(MESSAGE));
  const parts = [cipher.update(createBytes(length)), cipher.update("é", "utf8"), cipher.final()];
  if (mode === "gcm") decipher.setAuthTag(cipher.getAuthTag());
  return [parts, mode === "gcm" && cipher.getAuthTag(), decipher.update(Buffer.concat(parts), null, "utf8"), decipher.final("utf8")];
}

export default [
  ...combine(
    (name, encoding) => crypto.createHash(name).update("é").update("ff", "hex").update(new Uint16Array([1])).digest(encoding),
    ["md5", "sha1", "SHA-256", "RSA-SHA256", "sha224", "sha384", "sha512", "sha512-256", "sha3-256", "sha3-512", "unknown", 1],
    [undefined, "base64url"],
  ),
  ...combine(
    (name, key) => crypto.createHmac(name, key).update(MESSAGE).digest("hex"),
    ["sha1", "sha224", "sha256", "sha512", "unknown"],
    ["", "kéy", createBytes(200), crypto.createSecretKey("6b", "hex"), undefined, crypto.createPublicKey(keys.RSA.publicPem)],
  ),
  () => {
    const hash = crypto.createHash("sha1").update("a");
    return [hash.copy().update("b").digest("hex"), hash.digest("hex"), crypto.hash("sha1", "a"), crypto.hash("md5", MESSAGE, "buffer")];
  },
  () => [crypto.createHash("sha1")].map((hash) => hash.digest() + hash.digest()),
  () => crypto.createHash("sha1").update({}),
  () => text(crypto.createHash("sha256").setEncoding("hex").end("streamed")),
  ...combine(crypto.timingSafeEqual, [MESSAGE], [Buffer.from("message"), Buffer.from("massage"), Buffer.from("m"), "message"]),
  ...combine(crypto.pbkdf2Sync, ["password"], ["salt"], [1, 100, 0], [0, 70], ["sha1", "sha512", "unknown"]),
  ...combine(promisify(crypto.hkdf), ["sha1", "sha256"], ["key"], ["", "salt"], ["info"], [42, 9000]),
  ...combine(encryptAndDecrypt, ["cbc", "ctr"], [128, 192, 256], [16, 12], [0, 14, 40]),
  ...combine(encryptAndDecrypt, ["gcm"], [128, 192, 256], [12, 16, 1, 0], [0, 40]),
  ...combine(encryptAndDecrypt, ["ecb"], [128], [0], [14, 40]),
  ...combine((name, length) => crypto.createCipheriv(name, createBytes(length), createBytes(16)) && true, ["aes256", "unknown"], [32, 31]),
  ...combine((length) => [crypto.createDecipheriv("aes128", createBytes(16), createBytes(16))].map((decipher) => [decipher.update(createBytes(length)), decipher.final()]), [0, 16, 17]),
  ...combine((length, authTagLength) => crypto.createDecipheriv("aes-128-gcm", createBytes(16), createBytes(12), { authTagLength }).setAuthTag(createBytes(length)).final(), [16, 12, 5], [undefined, 12]),
  () => crypto.createCipheriv("aes192-wrap", createBytes(24), Buffer.alloc(8, 0xa6)).update(createBytes(32)),
  ...combine(
    (name, half, type, format) => crypto[`create${half}Key`](keys[name].privatePem).export({ type, format }),
    Object.keys(keys),
    ["Private", "Public"],
    ["pkcs8", "spki", "pkcs1", "sec1"],
    ["pem", "jwk"],
  ),
  ...combine((name) => {
    const key = crypto.createPrivateKey(keys[name].privatePem.replaceAll("\n", "\r\n"));
    const fromJwk = crypto.createPrivateKey({ key: key.export({ format: "jwk" }), format: "jwk" });
    const fromDer = crypto.createPrivateKey({ key: key.export({ format: "der", type: "pkcs8" }), format: "der", type: "pkcs8" });
    const peer = crypto.createPublicKey(keys[name].peerPem);
    return [key.type, key.asymmetricKeyType, key.asymmetricKeyDetails, key.equals(fromJwk), key.equals(fromDer), peer.equals(crypto.createPublicKey(key))];
  }, Object.keys(keys)),
  ...combine(([name, type]) => crypto.createPublicKey(crypto.createPrivateKey(keys[name].privatePem).export({ type, format: "pem" })).export({ format: "jwk" }), [["RSA", "pkcs1"], ["P-256", "sec1"]]),
  ...combine((name, format) => {
    const key = crypto.createPrivateKey({ key: keys[name].encryptedPem, passphrase: "é" });
    const options = { type: "pkcs8", format, passphrase: "other" };
    const encrypted = key.export({ ...options, cipher: "aes256" });
    return crypto.createPrivateKey({ key: encrypted, ...options }).export({ format: "jwk" });
  }, ["RSA", "Ed25519"], ["pem", "der"]),
  ...combine(crypto.createPrivateKey, ["a shared secret", keys.RSA.publicPem, 1, { key: { kty: "EC", crv: "P-256", x: "AA", y: "AA", d: "AQ" }, format: "jwk" }]),
  ...combine((name, message) => {
    const { digest, publicPem, privatePem, peerPem, signature, rawSignature } = keys[name];
    const verify = (key, bytes) => crypto.verify(digest, Buffer.from(message), key, bytes);
    const ownSignature = crypto.sign(digest, MESSAGE, { key: privatePem, dsaEncoding: "ieee-p1363" });
    const rawKey = { key: publicPem, dsaEncoding: "ieee-p1363" };
    return [verify(publicPem, fromHex(signature)), verify(peerPem, fromHex(signature)), verify(rawKey, fromHex(rawSignature)), verify(rawKey, ownSignature), ownSignature.length];
  }, SIGNING_KEYS, ["message", "other"]),
  () => [crypto.createSign("RSA-SHA512").update("a").sign(keys.RSA.privatePem, "base64"), crypto.sign(null, MESSAGE, keys.Ed25519.privatePem)],
  ...combine((saltLength) => crypto.createVerify("sha256").update(MESSAGE).verify({ key: keys.RSA.publicPem, ...PSS, saltLength }, keys.RSA.pssSignature, "hex"), [undefined, 20, -1, 0]),
  ...combine((saltLength) => crypto.verify("sha384", MESSAGE, { key: keys.RSA.publicPem, ...PSS, saltLength: 48 }, crypto.sign("sha384", MESSAGE, { key: keys.RSA.privatePem, ...PSS, saltLength })), [undefined, -1]),
  () => crypto.sign("sha256", MESSAGE, crypto.createPublicKey(keys.RSA.publicPem)),
  () => [crypto.privateDecrypt({ key: keys.RSA.privatePem, oaepHash: "sha256" }, fromHex(keys.RSA.ciphertext)), crypto.privateDecrypt(keys.RSA.privatePem, crypto.publicEncrypt(keys.RSA.publicPem, MESSAGE))],
  ...combine((name) => crypto.diffieHellman({ privateKey: crypto.createPrivateKey(keys[name].privatePem), publicKey: crypto.createPublicKey(keys[name].peerPem) }), ["P-256", "P-521", "X25519"]),
  ...combine(async ([type, options]) => {
    const { privateKey, publicKey } = await promisify(crypto.generateKeyPair)(type, { ...options, publicKeyEncoding: { type: "spki", format: "pem" } });
    return [publicKey.length, privateKey.asymmetricKeyDetails, crypto.verify(null, MESSAGE, publicKey, crypto.sign(null, MESSAGE, privateKey))];
  }, [["rsa", { modulusLength: 2048 }], ["ec", { namedCurve: "prime256v1" }], ["ec", { namedCurve: "P-521" }], ["ed25519"], ["ec"]]),
  () => [crypto.randomBytes(70_000).subarray(-16).some(Boolean), crypto.randomInt(3, 4), crypto.randomFillSync(Buffer.alloc(20), 4).subarray(0, 4)],
  () => [new Set(Array.from({ length: 200 }, () => crypto.randomInt(3))).size, crypto.randomUUID()[14], crypto.randomUUIDv7()[14]],
  ...combine(crypto.randomBytes, [-1, "1", 0]),
  () => crypto.randomInt(1, 1),
  () => [crypto.generateKeySync("aes", { length: 192 }).symmetricKeySize, crypto.webcrypto === globalThis.crypto, crypto.subtle === globalThis.crypto.subtle],
];
