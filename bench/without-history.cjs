// Preloaded to measure a run that keeps neither what it replaces nor its history. The product has no such switch.
const { LocalWarehouse } = require("../dist/warehouse/local/index.js");

const { draft } = LocalWarehouse.prototype;
LocalWarehouse.prototype.draft = function (table, purpose) {
  return draft.call(this, table, purpose && { ...purpose, runId: undefined });
};
LocalWarehouse.prototype.appendToLog = async () => {};
