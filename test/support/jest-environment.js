// Jest gives each test file a sandbox, and loads every module into it anew. For the compiler and its libraries that takes
// longer than most tests do, and their code never gets warm. So Node itself loads the built compiler, once for each
// worker, and jest-transform.js leads the tests' imports to it. The compiler's modules thus outlive a test file.
const { TestEnvironment } = require("jest-environment-node");

/** Tests and the compiler must mean the same by these, for `instanceof` and for a mocked clock. */
const SHARED_GLOBALS = { Date, Map, Set, Uint8Array };

module.exports = class extends TestEnvironment {
  variablesBefore = { ...process.env };

  constructor(config, context) {
    super(config, context);
    Object.assign(this.global, SHARED_GLOBALS, { requireOutsideSandbox: require });
    // The compiler would not see an object that a test put in its place.
    Object.defineProperty(this.global.process, "env", { value: process.env, writable: false });
    this.fakeTimersModern.useFakeTimers = () => {
      throw new Error('Fake timers would not reach the compiler. To set its clock, use jest.spyOn(Date, "now").');
    };
  }

  /** The next file finds no mock and no variable of this one's. */
  async teardown() {
    this.moduleMocker.restoreAllMocks();
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, this.variablesBefore);
    await super.teardown();
  }
};
