// Google's clients fetch through import(), which works under jest only if they and what they import are compiled too.
const IMPORTED_DYNAMICALLY = "teeny-request|gaxios|node-fetch|fetch-blob|formdata-polyfill|data-uri-to-buffer";

module.exports = {
  roots: ["<rootDir>/test"],
  testMatch: ["**/*.test.ts"],
  transform: {
    [`\\.ts$|node_modules.(${IMPORTED_DYNAMICALLY}).+\\.js$`]: ["@swc/jest", { jsc: { target: "es2023" } }],
  },
  transformIgnorePatterns: [`/node_modules/(?!(${IMPORTED_DYNAMICALLY})/)`],
  // Source imports name the built file; here they lead to the TypeScript one.
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": ["$1.js", "$1.ts"] },
  setupFiles: ["<rootDir>/test/support/environment.ts"],
  // Only a guard against hanging: speed is measured in bench/.
  testTimeout: 120_000,
  // Looking up a global inside jest's sandbox is slow, and the compiler's inner loops use these.
  sandboxInjectedGlobals: ["Array", "BigInt", "JSON", "Map", "Math", "Number", "Object", "Set", "String"],
  // Each test file leaves its modules behind, and a worker with a large heap spends its time collecting garbage.
  workerIdleMemoryLimit: "600MB",
  // Left to itself, jest would use one worker on two cores.
  maxWorkers: "100%",
};
