//! The type declarations of the test functions.

use crate::support::{Project, check_prerequisite, find_program};

const SOURCE: &str = r#"import { beforeEach, describe, expect, test as base, vi } from "tapgate";
const test = base.extend<{ port: number; url: string }>({
  port: [80, { scope: "file" }],
  url: async ({ port }, use) => await use(`http://shop:${port.toFixed()}`),
});
describe.skipIf(false).each(["tea"])("%s", (name) => {
  beforeEach(({ task }) => () => vi.fn()(task.name));
  test.only("fixture", { retry: 1 }, ({ url }) => expect(url.length).toBe(name.length));
  test.each([[1, "a"]])("row", (count, text) => expect(text.repeat(count)).toBe("a"));
  test.for([1])("row", (count, { port }) => expect(count + port).toBe(81));
  // @ts-expect-error: there is no such fixture.
  test("typo", ({ prot }) => expect(prot).toBe(80));
});
"#;

#[test]
fn the_test_functions_have_types() {
    if !check_prerequisite("deno", find_program("deno").is_some()) {
        return;
    }
    let project = Project::empty();
    project.run_tapgate(&["init"]).assert_exit_code(0);
    project.write_file("deno.json", r#"{ "imports": { "tapgate": "./.tapgate/sdk/typescript/index.d.ts" } }"#);
    project.write_file("a.test.ts", SOURCE);
    let command = project.build_wrapper_command(&["deno", "check", "a.test.ts"]).spawn();
    project.wait_for_output(command.unwrap()).assert_exit_code(0);
}
