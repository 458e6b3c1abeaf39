//! What the sandbox lacks or limits must fail a test, and must not break a package that probes for it.

use super::create_project;
use crate::support::Project;

/// Runs each statement inside `try` as a test of its own, and expects the failure beside it.
#[track_caller]
fn assert_caught_errors_fail(cases: &[(&str, &str)]) {
    let mut source = ["crypto", "fs", "os", "zlib"].map(|name| format!("import {name} from 'node:{name}';")).concat();
    for (index, (statement, _)) in cases.iter().enumerate() {
        source += &format!("\ntest('{index}', async () => {{ try {{ {statement}; }} catch {{}} assert.ok(true); }});");
    }
    let output = create_project("", &source).run_suite(&[]).assert_exit_code(1);
    cases
        .iter()
        .enumerate()
        .fold(output, |output, (index, (_, cause))| output.assert_case_failed(&format!("node > {index}"), cause));
}

#[test]
fn unsupported_member_fails_by_name_even_when_caught() {
    assert_caught_errors_fail(&[
        ("fs.writeFileSync('tests/new.txt', '')", "does not support fs.writeFileSync; files are read-only"),
        ("await fs.promises.rm('tests')", "does not support fs.promises.rm"),
        ("fs.openSync('tests/new.txt', 'w')", "opening a file with the flags w"),
        ("fs.statSync('tests').mtime", "does not support fs.Stats.mtime"),
        ("os.networkInterfaces()", "does not support os.networkInterfaces"),
        ("crypto.scryptSync('a', 'b', 1)", "does not support crypto.scryptSync"),
        ("crypto.createHash('ripemd160')", "does not support the digest ripemd160"),
        ("crypto.createHmac('md5', 'key').digest()", "does not support HMAC with md5"),
        ("crypto.generateKeyPairSync('rsa', { modulusLength: 8192 })", "an RSA key of 8192 bits"),
        ("await crypto.subtle.generateKey('Ed448', true, ['sign'])", "does not support the algorithm Ed448"),
        ("zlib.deflateSync('a', { dictionary: Buffer.from('a') })", "the option `dictionary`"),
        ("process.exit(0)", "process.exit(0) was called"),
    ]);
}

#[test]
fn work_beyond_a_limit_fails_even_when_caught() {
    assert_caught_errors_fail(&[
        ("crypto.pbkdf2Sync('a', 'b', 1_000_001, 64, 'sha256')", "exceeds the limit of 2000000"),
        ("crypto.pbkdf2Sync('a', 'b', 1, 2 ** 31 - 1, 'sha256')", "the byte length of a derived key exceeds"),
        ("crypto.createHmac('sha256', Buffer.alloc(65_537)).digest()", "exceeds the limit of 65536"),
        ("zlib.gzipSync(Buffer.alloc(2 ** 24 + 1))", "the byte length of zlib's input exceeds"),
        (
            "zlib.gunzipSync(Buffer.concat(Array(65).fill(zlib.gzipSync(Buffer.alloc(2 ** 20), { level: 1 }))))",
            "the byte length of zlib's output exceeds",
        ),
    ]);
}

#[test]
fn exit_listener_and_exit_code_fail_the_last_test() {
    let passing_test = "test('last', () => assert.ok(true));";
    for (statement, cause) in [
        ("process.on('exit', () => assert.fail('the callback was not called'));", "the callback was not called"),
        ("process.exitCode = 3;", "process.exitCode is 3"),
    ] {
        create_project("", &format!("{statement}{passing_test}"))
            .run_suite(&[])
            .assert_case_failed("node > last", cause);
    }
}

#[test]
fn package_can_probe_for_a_feature_while_it_loads() {
    let package = "try { require('crypto').createHash('ripemd160'); } catch { exports.usesFallback = true; }";
    let source = "import probe from 'probe'; test('loads', () => assert.equal(probe.usesFallback, true));";
    let project = create_project("", source);
    project.write_file("tests/node_modules/probe/index.js", package);
    project.run_suite(&[]).assert_exit_code(0).assert_case_passed("node > loads");
}

#[test]
fn browser_field_does_not_empty_a_module_in_a_test_file() {
    // dotenv has this field, and ignores every error of `readFileSync`.
    let source = "import settings from 'settings'; test('reads', () => assert.equal(settings, 'MODE=file'));";
    create_project("", source)
        .write_file("tests/.env", "MODE=file")
        .write_file("tests/node_modules/settings/package.json", r#"{ "browser": { "fs": false } }"#)
        .write_file(
            "tests/node_modules/settings/index.js",
            "module.exports = require('fs').readFileSync('tests/.env', 'utf8');",
        )
        .run_suite(&[])
        .assert_case_passed("node > reads");
}

#[test]
fn environment_is_the_rows_and_changes_stay_in_the_instance() {
    let source = "for (const title of ['first', 'second']) test(title, () => {
        assert.deepEqual([process.env.MODE, process.env.PATH, process.env.HOME], ['ci', undefined, undefined]);
        process.env.MODE = 'changed';
    });";
    let project = create_project("", source);
    project.append_to_registry("env = { MODE = \"ci\" }\nparallel = true");
    project.run_suite(&[]).assert_exit_code(0).assert_case_passed("node > first").assert_case_passed("node > second");
}

#[test]
fn scenario_is_not_identified_as_node_and_sees_no_missing_files() {
    let package = "exports.isNode = typeof process === 'object' && Boolean(process.versions && process.versions.node);
        exports.tag = Object.prototype.toString.call(process);
        exports.hasFile = (path) => require('node:fs').existsSync(path);";
    let project = Project::new("roots = [\"scenarios\"]\n[lanes.offline]");
    project.write_file("scenarios/node_modules/detect/index.js", package);
    let import = "const { default: detect } = await import('detect');";
    let checks =
        "check.equal([detect.isNode, detect.tag, Buffer.from('a').toString('hex')], [false, '[object Object]', '61']);";
    project.add_scenario("detects", "offline", &format!("{import} {checks}"));
    project.add_scenario(
        "exists",
        "offline",
        &format!("{import} check.equal(detect.hasFile('registry.toml'), false);"),
    );
    project.add_scenario("exits", "offline", "check.ok(true); try { process.exit(0); } catch {}");
    project
        .run_suite(&[])
        .assert_case_passed("detects")
        .assert_case_failed("exists", "does not support node:fs in a scenario")
        .assert_case_failed("exits", "process.exit(0) was called");
}
