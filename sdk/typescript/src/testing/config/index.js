// Evaluates the configuration file of a test file.

import { describeType } from "../../conversions.js";
import { waitUntilSettled } from "../../runtime/completion.js";
import { getDirectory } from "../../runtime/module-paths.js";
import { setResolutionOptions } from "../../runtime/module-resolution.js";
import { loadModule } from "../../runtime/modules.js";
import { parseJestConfig } from "./jest.js";
import { createDefaultConfig } from "./options.js";
import { parseVitestConfig } from "./vitest.js";

/**
 * @param {string | null} path
 * @returns {import("./options.js").FileConfig}
 */
export function loadConfig(path) {
  const defaultConfig = createDefaultConfig("/project");
  if (path === null) return defaultConfig;
  setResolutionOptions(defaultConfig.resolution);
  const source = path.replace(/^\/project\//, "");
  const exports = loadModule(path);
  const exported = path.endsWith("/package.json") ? exports.jest : exports?.__esModule ? exports.default : exports;
  const options = waitUntilSettled(
    typeof exported === "function" ? exported({ mode: "test", command: "serve" }) : exported,
  );
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`${source} must export an object of options, not ${describeType(options)}`);
  }
  const isVitest = /vite[^/]*$/.test(path) || "test" in options;
  return (isVitest ? parseVitestConfig : parseJestConfig)(options, getDirectory(path), source);
}
