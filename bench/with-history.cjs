// Loads what without-history.cjs loads, at the same moment, so that the two differ in nothing else.
require("../dist/warehouse/local/index.js");
