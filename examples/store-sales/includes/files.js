const { dataDir } = dataform.projectConfig.vars;

/** A load's files: those in the folder that the var dataDir names, or else the synthetic sample. */
const named = (pattern) => ({ from: `${dataDir || "data"}/${pattern}`, sample: !dataDir });

module.exports = { named };
