// The test functions of the "tapgate" module.

import { createDeclarations } from "./declarations.js";
import { FLAVORS } from "./flavors.js";

export { expect, onTestFailed, onTestFinished } from "./vitest-context.js";

export const { afterAll, afterEach, beforeAll, beforeEach, describe, it, test } = createDeclarations(FLAVORS.tapgate);
export const suite = describe;
