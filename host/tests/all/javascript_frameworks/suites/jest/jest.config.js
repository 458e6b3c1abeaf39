module.exports = async () => ({
  collectCoverageFrom: ["configured/lib/*.js"],
  transform: {},
  testEnvironment: "node",
  testTimeout: 4000,
  clearMocks: true,
  globals: { RELEASE: "beta" },
  moduleNameMapper: { "^@lib/(.*)$": "<rootDir>/configured/lib/$1", "\\.css$": "<rootDir>/counter.js" },
  setupFiles: ["./configured/environment.js"],
  setupFilesAfterEnv: ["<rootDir>/configured/matchers.js"],
});
