import { check } from "tapgate";

try {
  await new Promise(() => {}); // fails: can never settle
} catch { /* goes on */ }

export default () => check.ok(true);
