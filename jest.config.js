const { availableParallelism } = require("node:os");

module.exports = {
  roots: ["<rootDir>/test"],
  testMatch: ["**/*.test.ts"],
  testEnvironment: "<rootDir>/test/support/jest-environment.js",
  transform: {
    // The page's code is left out, as it is built only into a bundle.
    "/compiler/(?!page/browser/).+\\.ts$|/node_modules/fast-check/": "<rootDir>/test/support/jest-transform.js",
    "\\.ts$": ["@swc/jest", { jsc: { target: "es2023" } }],
  },
  transformIgnorePatterns: ["/node_modules/(?!fast-check/)"],
  // Source imports name the built file; here they lead to the TypeScript one.
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": ["$1.js", "$1.ts"] },
  setupFiles: ["<rootDir>/test/support/environment.ts"],
  testSequencer: "<rootDir>/test/support/jest-sequencer.js",
  // Only a guard against hanging: speed is measured in bench/.
  testTimeout: 120_000,
  // A new worker starts cold, but one with a large heap spends its time collecting garbage.
  workerIdleMemoryLimit: "1GB",
  // The extra worker uses the time in which another waits for a retry, a lock or a browser.
  maxWorkers: availableParallelism() + 1,
};
