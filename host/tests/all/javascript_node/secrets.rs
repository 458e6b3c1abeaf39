//! Keys that are secrets, of which the guest holds only a placeholder.

use super::create_project;

const SHARED_KEY: &str = "Jefe-with-enough-bytes";

const SECRETS: &str = r#"
secrets = ["shared", "private", "token"]
[secrets.shared]
env = "SHARED"
in = ["sign"]
[secrets.private]
env = "PRIVATE"
in = ["sign"]
[secrets.token]
env = "TOKEN"
"#;

const SOURCE: &str = r#"
import crypto from "node:crypto";
import { readFileSync } from "node:fs";
const { SHARED, PRIVATE, TOKEN, EXPECTED_HMAC } = process.env;
const message = Buffer.from("message");

test("hmac", async () => {
  assert.equal(crypto.createHmac("sha256", SHARED).update(message).digest("hex"), EXPECTED_HMAC);
  assert.equal(crypto.createHmac("sha256", crypto.createSecretKey(SHARED)).update(message).digest("hex"), EXPECTED_HMAC);
  const key = await crypto.subtle.importKey("raw", Buffer.from(SHARED), { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
  assert.ok(await crypto.subtle.verify("HMAC", key, Buffer.from(EXPECTED_HMAC, "hex"), message));
  assert.throws(() => crypto.createPrivateKey(SHARED), { code: "ERR_OSSL_UNSUPPORTED" });
});

test("signature", () => {
  const publicKey = crypto.createPublicKey(readFileSync("tests/public.pem"));
  assert.ok(crypto.verify("sha256", message, publicKey, crypto.sign("sha256", message, PRIVATE)));
  assert.ok(crypto.createPublicKey(PRIVATE).equals(publicKey));
  assert.equal(crypto.createPrivateKey(PRIVATE).asymmetricKeyType, "ec");
});

const MISUSES = {
  "without sign": () => crypto.createHmac("sha256", TOKEN).digest(),
  "public key without sign": () => crypto.createPublicKey(TOKEN),
  "longer key": () => crypto.createHmac("sha256", `prefix${SHARED}`).digest(),
  "base64": () => crypto.createHmac("sha256", Buffer.from(SHARED, "base64")).digest(),
  "hex": () => crypto.createHmac("sha256", Buffer.from(SHARED, "hex")).digest(),
  "digest": () => crypto.createHash("md5").update(SHARED.slice(0, 9)).update(SHARED.slice(9)).digest(),
  "password": () => crypto.pbkdf2Sync(SHARED, "salt", 1, 16, "sha256"),
  "export": () => crypto.createPrivateKey(PRIVATE).export({ format: "jwk" }),
};
for (const [title, action] of Object.entries(MISUSES)) test(title, () => assert.throws(action));
"#;

#[test]
fn secret_signs_only_through_the_capability() {
    let key_pair = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
    let project = create_project(SECRETS, SOURCE);
    project.write_file("tests/public.pem", key_pair.public_key_pem());
    project.append_to_registry(
        r#"[scenarios.node.env]
        SHARED = { secret = "shared" }
        PRIVATE = { secret = "private" }
        TOKEN = { secret = "token" }
        EXPECTED_HMAC = "b44f8d6bb73ffdfbe811c5ef3a324bce5d2fbaf742f661f8c404f7255e01e145""#,
    );
    let private_key = key_pair.serialize_pem();
    project
        .run_suite_with_env(&[], &[("SHARED", SHARED_KEY), ("PRIVATE", &private_key), ("TOKEN", "only-for-headers")])
        .assert_case_passed("node > hmac")
        .assert_case_passed("node > signature")
        .assert_case_failed("node > without sign", "denied: sign with the secret `token`")
        .assert_case_failed("node > public key without sign", "denied: sign with the secret `token`")
        .assert_case_failed("node > longer key", "inside a longer key")
        .assert_case_failed("node > base64", "through a hexadecimal or base64 decoder")
        .assert_case_failed("node > hex", "through a hexadecimal or base64 decoder")
        .assert_case_failed("node > digest", "in a hashed")
        .assert_case_failed("node > password", "in a key of an algorithm other than a signature")
        .assert_case_failed("node > export", "a private key that is a secret")
        .assert_output_excludes(SHARED_KEY);
}
