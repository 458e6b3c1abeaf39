// The entry module of the engine component. Everything except the exported functions is evaluated once, when
// tapgate is built.

import { BUILTIN_MODULES } from "./builtins.js";
import { describeBuiltins as describeModules } from "./builtin-description.js";
import { describeType } from "./conversions.js";
import { enterScenarioMode, finishScenarioAssertions } from "./expect/state.js";
import { recordError, recordFailure, TapgateError } from "./failure.js";
import { installGlobals } from "./globals/install.js";
import { installNodeGlobals } from "./node/index.js";
import { finishProcess } from "./node/process.js";
import { finishScenario, waitUntilSettled } from "./runtime/completion.js";
import { registerBuiltins } from "./runtime/module-exports.js";
import { registerBundle } from "./runtime/module-resolution.js";
import { loadModule } from "./runtime/modules.js";
import { describeInvalidResult } from "./step.js";
import { FRAMEWORK_GLOBALS, runTestFiles } from "./testing/index.js";

installGlobals();
installNodeGlobals();
registerBuiltins(BUILTIN_MODULES);

/** @param {string} bundle */
export function run(bundle) {
  enterScenarioMode();
  try {
    const scenario = loadModule(registerBundle(bundle)).default;
    if (typeof scenario !== "function") {
      throw new TypeError(`the default export is ${describeType(scenario)}, not a function`);
    }
    const returned = waitUntilSettled(scenario());
    finishScenario();
    finishProcess();
    finishScenarioAssertions();
    // The `false` may be the result of a failed check. The code `stopped` adds no second failure in that case.
    if (returned === false) throw new TapgateError("stopped", "the scenario returned false");
    const description = describeInvalidResult(returned);
    if (description) recordFailure(`the scenario ${description}`, returned instanceof Error ? returned : undefined);
  } catch (error) {
    recordError(error);
  }
}

/** @type {(bundle: string, files: string) => void} */
export function runTests(bundle, files) {
  try {
    registerBundle(bundle);
    runTestFiles(JSON.parse(files));
  } catch (error) {
    recordError(error);
  }
}

export function describeBuiltins() {
  return describeModules(BUILTIN_MODULES, { ...FRAMEWORK_GLOBALS.vitest, ...FRAMEWORK_GLOBALS.jest });
}
