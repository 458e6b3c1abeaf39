//! Containers in a test file, which live until its last test has ended.

use super::{BUSYBOX, create_suite, list_leftover_objects};

#[test]
fn a_container_outlives_its_test_and_its_exit_fails_one_test() {
    require_engine!();
    let project = create_suite();
    let body = format!(
        "const start = (script) => docker.start({{ image: '{BUSYBOX}', command: ['sh', '-c', script], ready: {{ log: 'up' }} }});
        let shared;
        beforeAll(() => {{ shared = start('echo up; sleep 600'); }});
        test('writes', () => expect(shared.exec(['touch', '/tmp/marker']).exitCode).toBe(0));
        test('crashes', async () => {{
          start('echo up; sleep 2; exit 3');
          await new Promise((resolve) => setTimeout(resolve, 6000));
        }});
        test('reads', () => expect(shared.exec(['ls', '/tmp/marker']).exitCode).toBe(0));"
    );
    project
        .add_test_file("t", "pod", &body)
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("t > writes")
        .assert_case_failed("t > crashes", "exited with 3")
        .assert_case_passed("t > reads");
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}
