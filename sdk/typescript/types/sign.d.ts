export type DigestAlgorithm = "sha1" | "sha256" | "sha384" | "sha512";
export type JwtAlgorithm = `${"HS" | "RS" | "PS"}${256 | 384 | 512}` | "ES256" | "ES384" | "EdDSA";

/** Digests and signatures. A key is text, or the placeholder of a secret whose `in` lists `sign`. */
export const sign: {
  /** In hexadecimal. */
  digest(algorithm: DigestAlgorithm, message: string | Uint8Array): string;
  /** In hexadecimal. */
  hmac(algorithm: DigestAlgorithm, key: string, message: string | Uint8Array): string;
  /** Whether a hexadecimal or base64 signature is the message's HMAC. This is not a check. */
  verifyHmac(algorithm: DigestAlgorithm, key: string, message: string | Uint8Array, signature: string): boolean;
  /** The key is the shared secret for the `HS` algorithms, and otherwise a PEM private key. */
  jwt(algorithm: JwtAlgorithm, key: string, claims: object): string;
  /** The claims. Throws on a wrong signature or algorithm, or outside the token's `nbf` and `exp`. */
  verifyJwt<T = any>(algorithm: JwtAlgorithm, key: string, token: string): T;
};
