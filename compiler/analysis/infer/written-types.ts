import { typeOfName } from "../../googlesql/analysis/type-names.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";
import { kindsOf } from "./kinds.js";
import type { TypeSolver, TypeVariable } from "./type-variable.js";

/** The type that SQL spells out. A name that is no type leaves it open. */
export function typeOfNode(node: syntax.TypeNode, types: TypeSolver): TypeVariable {
  switch (node.kind) {
    case "named":
      return types.of(typeOfName(node.name));
    case "array":
      return types.array(typeOfNode(node.element, types));
    case "range":
      return types.fresh(kindsOf("RANGE"));
    case "struct":
      return types.struct(
        node.fields.map(({ name, type }) => ({ name: name?.name ?? "", type: typeOfNode(type, types) })),
      );
  }
}
