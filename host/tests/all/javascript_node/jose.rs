//! Debian's jose, in its builds for Web Crypto and for node:crypto, exchanges tokens with itself under Node.js.

use std::process::Command;

use super::{create_project, find_tool};

const TOKENS: &str = r#"
const SIGNATURES = ["HS256", "RS256", "PS384", "ES256", "ES512"];
const ENCRYPTIONS = { "A256KW": "A128CBC-HS256", "RSA-OAEP-256": "A256GCM", "ECDH-ES+A128KW": "A128GCM" };

export async function createTokens(jose) {
  const tokens = [];
  for (const alg of [...SIGNATURES, ...Object.keys(ENCRYPTIONS)]) {
    const secret = /^(HS|A\d)/.test(alg) && await jose.generateSecret(alg, { extractable: true });
    const { privateKey = secret, publicKey = secret } = secret || await jose.generateKeyPair(alg, { extractable: true });
    const enc = ENCRYPTIONS[alg];
    const builder = new jose[enc ? "EncryptJWT" : "SignJWT"]({ sub: alg }).setProtectedHeader({ alg, enc });
    const token = await (enc ? builder.encrypt(publicKey) : builder.sign(privateKey));
    tokens.push({ alg, token, jwk: await jose.exportJWK(enc ? privateKey : publicKey) });
  }
  return tokens;
}

export async function verifyTokens(jose, assert, tokens) {
  for (const { alg, token, jwk } of tokens) {
    const key = await jose.importJWK(jwk, alg);
    const open = ENCRYPTIONS[alg] ? jose.jwtDecrypt : jose.jwtVerify;
    assert.equal((await open(token, key)).payload.sub, alg);
    const forged = token.replace(/\.([^.])([^.]*)$/, (_, first, rest) => `.${first === "A" ? "B" : "A"}${rest}`);
    await assert.rejects(open(forged, key), { code: /_(VERIFICATION|DECRYPTION)_FAILED$/ });
  }
}
"#;

const WRITER: &str = r#"
import * as jose from "jose";
import { createTokens } from "./tokens.mjs";
console.log(JSON.stringify(await createTokens(jose)));
"#;

const SOURCE: &str = r#"
import * as web from "jose";
import * as node from "./node_modules/jose/dist/node/cjs/index.js";
import nativeTokens from "./tokens.json" with { type: "json" };
import { createTokens, verifyTokens } from "./tokens.mjs";
test("web", async () => verifyTokens(web, assert, [...nativeTokens, ...await createTokens(node)]));
test("node", async () => verifyTokens(node, assert, [...nativeTokens, ...await createTokens(web)]));
"#;

#[test]
fn jose_signs_verifies_encrypts_and_decrypts() {
    let Some(node) = find_tool("bin/node") else { return };
    let Some(package) = find_tool("node-packages/node_modules/jose") else { return };
    let project = create_project("", SOURCE);
    project.write_file("tests/tokens.mjs", TOKENS).write_file("tests/write-tokens.mjs", WRITER);
    let directory = project.resolve_path("tests/node_modules");
    std::fs::create_dir(&directory).unwrap();
    assert!(Command::new("cp").arg("-rL").arg(package).arg(directory).status().unwrap().success());
    let output = Command::new(node).arg(project.resolve_path("tests/write-tokens.mjs")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    project.write_file("tests/tokens.json", output.stdout);
    project.run_suite(&["node"]).assert_exit_code(0).assert_case_passed("node > web").assert_case_passed("node > node");
}
