// Assertions on a repository. git runs in a container, so they reach only what the lane lets it reach.
import { check, type Container } from "tapgate";

/** A remote that cannot be read is neither state, and so fails both. */
export function branchIs(
  expected: "present" | "absent",
  at: { git: Container; remote: string; branch: string },
  name: string,
): boolean {
  const ref = `refs/heads/${at.branch}`;
  const { exitCode, stdout, stderr } = at.git.exec(["git", "ls-remote", "--heads", "--", at.remote]);
  // Given a name, git itself would also list the refs that merely end with it.
  const state = stdout.split("\n").some((line) => line.split("\t")[1] === ref) ? "present" : "absent";
  return check.equal(exitCode === 0 ? state : `unreachable: ${stderr.trim()}`, expected, name);
}

// Not \p{Emoji}, which the digits, `#` and `*` also have.
const PICTURE = String.raw`[\p{Extended_Pictographic}--[©®™]]\x{FE0F}?`;
const GITMOJI = String.raw`\A(${PICTURE}(\x{200D}${PICTURE})*|:[a-z][a-z0-9_-]*:) \S`;

/** The title starts with an emoji or its `:code:`, then a space and some text. */
export function startsWithGitmoji(title: string, name: string): boolean {
  return check.matches(title, GITMOJI, name);
}
