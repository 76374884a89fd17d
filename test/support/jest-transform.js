// Puts a module that Node has loaded in the place of a library's file, or of the source that it was built from.
// jest-environment.js says why.
const { join, relative } = require("node:path");

exports.process = (_, path, { config: { rootDir } }) => {
  const isSource = path.endsWith(".ts");
  const built = join(rootDir, "dist", relative(join(rootDir, "compiler"), path)).replace(/\.ts$/, ".js");
  return { code: `module.exports = requireOutsideSandbox(${JSON.stringify(isSource ? built : path)});` };
};
