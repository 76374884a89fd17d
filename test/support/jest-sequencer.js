// With no timings from an earlier run, jest starts the largest files first. These are small and slow, and at the end they
// would run with the other cores idle.
const SMALL_AND_SLOW = /\b(conformance|report-cases|guides|faults|crashes|packed|extension)\.test\.ts$|test.examples/;

module.exports = class extends require("@jest/test-sequencer").default {
  sort(tests) {
    const isSlow = ({ path }) => Number(SMALL_AND_SLOW.test(path));
    return super.sort(tests).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
};
