// Writes keys, and signatures and ciphertexts that Node.js made with them, to keys.json.

import crypto from "node:crypto";
import { writeFileSync } from "node:fs";

const TYPES = {
  "RSA": ["rsa", { modulusLength: 2048 }],
  "P-256": ["ec", { namedCurve: "P-256" }],
  "P-384": ["ec", { namedCurve: "P-384" }],
  "P-521": ["ec", { namedCurve: "P-521" }],
  "secp256k1": ["ec", { namedCurve: "secp256k1" }],
  "Ed25519": ["ed25519"],
  "X25519": ["x25519"],
};

const keys = {};
for (const [name, parameters] of Object.entries(TYPES)) {
  const { privateKey, publicKey } = crypto.generateKeyPairSync(...parameters);
  const digest = name === "Ed25519" ? null : { "P-384": "sha384", "P-521": "sha512" }[name] ?? "sha256";
  const sign = (options) => crypto.sign(digest, Buffer.from("message"), { key: privateKey, ...options }).toString("hex");
  keys[name] = {
    digest,
    privatePem: privateKey.export({ type: "pkcs8", format: "pem" }),
    encryptedPem: privateKey.export({ type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "é" }),
    publicPem: publicKey.export({ type: "spki", format: "pem" }),
    peerPem: crypto.generateKeyPairSync(...parameters).publicKey.export({ type: "spki", format: "pem" }),
    ...name !== "X25519" && { signature: sign(), rawSignature: sign({ dsaEncoding: "ieee-p1363" }) },
    ...name === "RSA" && {
      pssSignature: sign({ padding: crypto.constants.RSA_PKCS1_PSS_PADDING, saltLength: 20 }),
      ciphertext: crypto.publicEncrypt({ key: publicKey, oaepHash: "sha256" }, Buffer.from("message")).toString("hex"),
    },
  };
}
writeFileSync("keys.json", JSON.stringify(keys));
