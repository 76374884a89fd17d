import type { PlainValue } from "../../base/plain-value.js";
import { grouped } from "../../base/wording.js";
import { isNumber } from "../../googlesql/analysis/type-rules.js";
import type { Counts, Description, Leaf, Measures } from "./column-query.js";
import { binsOf, histogramQueries, scaleOf, spreadSql, type Spread } from "./histogram.js";
import type { Finding } from "./profile.js";

const CODE_WORDS: ReadonlySet<string> = new Set(["id", "code", "sku", "zip", "postcode", "phone"]);

export interface TypedCounts extends Counts {
  readonly least?: PlainValue;
  readonly greatest?: PlainValue;
  readonly spread?: Spread;
}

/** For a column of any type but STRING. */
export function typedMeasures({ type }: Leaf): Measures {
  const scale = scaleOf(type);
  const isPresent = "value IS NOT NULL";
  if (!scale) return { isPresent, columns: [], queries: [], results: [] };
  const value = "IF(place IS NULL, NULL, value)";
  return {
    isPresent,
    columns: [`${scale.position} AS place`],
    queries: [histogramQueries("place")],
    results: [`MIN(${value}) AS least`, `MAX(${value}) AS greatest`, `${spreadSql("place")} AS spread`],
  };
}

export function describeTyped({ name, type }: Leaf, counts: TypedCounts): Description {
  const { present, least, greatest, spread, top } = counts;
  const scale = scaleOf(type);
  if (!scale || !spread) return { mismatched: 0, findings: [] };
  const mismatched = Number(present) - Number(spread.span.measured);
  const findings: Finding[] = [];
  if (mismatched > 0) {
    const message = `${name} is NaN, infinite or too large to add up in ${grouped(mismatched)} of the rows.`;
    findings.push({ kind: "mismatched", column: name, message, examples: [] });
  }
  if (spread.span.measured === null) return { mismatched, findings };
  if (isNumber(type) && spread.span.whole && isNamedAsCode(name)) {
    const message = `${name} is a number, but by its name it is a code. As a STRING it would keep any leading zeros.`;
    findings.push({ kind: "code", column: name, message, examples: [] });
  }
  if (type.kind === "INT64" && [least, greatest, ...top.map(({ value }) => value)].every(isDayNumber)) {
    const message = `${name} is a number, but looks like dates written as yyyymmdd. It could be a DATE.`;
    findings.push({ kind: "code", column: name, message, examples: [] });
  }
  return {
    mismatched,
    minimum: least,
    maximum: greatest,
    mean: isNumber(type) ? spread.span.mean : undefined,
    histogram: { of: "values", bins: binsOf(spread, scale.label) },
    findings,
  };
}

const isDayNumber = (value: unknown): boolean =>
  /^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$/.test(String(value));

/** By its last word: `visitId`, `zip_code` and `productSKU`, but not `paid`. */
export function isNamedAsCode(name: string): boolean {
  const words = name.split(/[\W_]+|(?<=[a-z])(?=[A-Z])/);
  return CODE_WORDS.has(words.at(-1)?.toLowerCase() ?? "");
}
