import { defineConfig, mergeConfig } from "vitest/config";

export default mergeConfig(
  defineConfig({ test: { globals: true, setupFiles: ["./setup.ts"], coverage: { provider: "v8" } } }),
  defineConfig({
    resolve: { alias: { "@": `${import.meta.dirname}/src` } },
    test: { env: { REGION: "north" }, testTimeout: 20, restoreMocks: true, sequence: { hooks: "list" } },
  }),
);
