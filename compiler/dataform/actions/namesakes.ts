import { NameIndex } from "../config/reference.js";
import type { Session } from "./builder.js";
import { AssertionBuilder } from "./builders.js";

/**
 * A generated assertion's name leaves out its table's project, so like-named tables in two projects would clash.
 * Those of a table outside the default project then get that project in front.
 */
export function separateNamesakes({ actions, projectConfig }: Session): void {
  const generated = actions.filter((action) => action instanceof AssertionBuilder).filter(({ parent }) => parent);
  const projectOf = ({ parent }: AssertionBuilder): string => parent?.proto.target.database ?? "";
  const foreign = generated.filter((assertion) => projectOf(assertion) !== projectConfig.defaultDatabase);
  if (foreign.length === 0) return;
  const projects = new NameIndex<string>();
  for (const assertion of generated) projects.add(assertion.proto.target, projectOf(assertion));
  for (const assertion of foreign) {
    const { target } = assertion.proto;
    if (projects.find(target).some((project) => project !== projectOf(assertion))) {
      assertion.config({ name: `${projectOf(assertion)}_${target.name}` });
    }
  }
}
