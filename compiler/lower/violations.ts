import { quoteName } from "../base/table-name.js";
import { elementOf, nestedColumns, shownType, type Column } from "../model/schema.js";

/** A way in which a value of the right type can still break its field's rules. */
export interface Violation {
  readonly kind: "missing" | "tooLarge";
  /** Completes "In 3 rows, ...". */
  readonly fault: string;
  /** True for the rows at fault. */
  readonly condition: string;
}

/** What can be wrong with `value`, which is GoogleSQL for a value of the column. */
export function violationsOf(column: Column, value: string, parents: readonly string[] = []): Violation[] {
  const path = [...parents, column.name];
  const { type, rules } = column;
  if (type.kind === "ARRAY") {
    const element = `sqlxc_element_${path.length}`;
    return violationsOf(elementOf(column), element, parents).map((violation) => ({
      ...violation,
      condition: `EXISTS (SELECT 1 FROM UNNEST(${value}) AS ${element} WHERE ${violation.condition})`,
    }));
  }
  const violations = nestedColumns(column)
    .flatMap((field) => violationsOf(field, `${value}.${quoteName(field.name)}`, path))
    .map((violation) => ({ ...violation, condition: `(${value} IS NOT NULL AND ${violation.condition})` }));
  const excess = exceedsParameters(column, value);
  if (excess) {
    violations.unshift({
      kind: "tooLarge",
      fault: `${path.join(".")} does not fit ${shownType(column)}`,
      condition: excess,
    });
  }
  if (rules?.required) {
    violations.unshift({ kind: "missing", fault: `${path.join(".")} is NULL`, condition: `${value} IS NULL` });
  }
  return violations;
}

/** A condition that holds if the value is too long or too precise for the parameters of its scalar type. */
function exceedsParameters({ type, rules }: Column, value: string): string | undefined {
  if (!rules?.parameters) return undefined;
  const [size = 0, scale = 0] = rules.parameters;
  if (type.kind === "STRING" || type.kind === "BYTES") return `LENGTH(${value}) > ${size}`;
  const largest = `0${"9".repeat(size - scale)}.${"9".repeat(scale)}`;
  return `(ABS(${value}) > ${type.kind} '${largest}' OR TRUNC(${value}, ${scale}) != ${value})`;
}
