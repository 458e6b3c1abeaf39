// The "tapgate" module.

export { browser } from "./browser.js";
export { check, must } from "./check.js";
export { docker } from "./docker.js";
export { TapgateError } from "./failure.js";
export { app, context, judge, log, select } from "./case.js";
export { http } from "./http.js";
export { inbox } from "./inbox.js";
export { vi } from "./mock/index.js";
export { sign } from "./sign.js";
export { step } from "./step.js";
export {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  expect,
  it,
  onTestFailed,
  onTestFinished,
  suite,
  test,
} from "./testing/tapgate.js";
