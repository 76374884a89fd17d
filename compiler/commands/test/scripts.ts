import { excerpt, joinSql, type Sql } from "../../base/sql.js";
import { effectsOf } from "../../googlesql/statements/script-effects.js";
import { parseScript, tokenize, type Token } from "../../googlesql/syntax/index.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { scriptOf } from "../../lower/script.js";
import type { Body } from "../../model/action.js";

/** Each input's query, by its quoted placeholder. */
export type Inputs = ReadonlyMap<string, Sql>;

export function withInputs(sql: Sql, inputs: Inputs): Sql {
  const pieces: (Sql | string)[] = [];
  let start = 0;
  const tokens = tokenize(sql.text);
  for (const [index, token] of tokens.entries()) {
    const input = inputs.get(token.text);
    if (!input || tokens[index - 1]?.key === "AS" || token.start < start) continue;
    pieces.push(excerpt(sql, { start, end: token.start }), "(", input, "\n)");
    start = endOfCall(tokens, index);
  }
  return joinSql([...pieces, excerpt(sql, { start, end: sql.text.length })]);
}

/** An input for a function stands for the whole call, whatever its arguments. */
function endOfCall(tokens: readonly Token[], name: number): number {
  let depth = 0;
  let last = name;
  while (last + 1 < tokens.length && (depth > 0 || (last === name && tokens[name + 1]?.key === "("))) {
    const key = tokens[++last]?.key;
    depth += key === "(" ? 1 : key === ")" ? -1 : 0;
  }
  return tokens[last]?.end ?? 0;
}

/** The body with its inputs in place, and without the operations whose effects would outlast the test. */
export function testedBody({ preOperations, query, postOperations }: Body, inputs: Inputs): Body {
  const contained = (operations: readonly Sql[]): Sql[] => {
    const script = withInputs(scriptOf(operations), inputs);
    return parseScript(script)
      .tree.filter(staysInScript)
      .map(({ range }) => excerpt(script, range))
      .filter(({ text }) => !setsDefaultDataset(text));
  };
  return {
    preOperations: contained(preOperations),
    query: withInputs(query, inputs),
    postOperations: contained(postOperations),
  };
}

/** After that, a name with no dataset could be a lasting table's. */
function setsDefaultDataset(statement: string): boolean {
  const tokens = tokenize(statement);
  return tokens.some(({ text }, index) => text.toLowerCase() === "@@dataset_id" && tokens[index - 1]?.key === "SET");
}

const REACH_OUTSIDE: ReadonlySet<string> = new Set(["alter", "drop"]);

function staysInScript(statement: Statement): boolean {
  const { statements, changes, opaque } = effectsOf([statement]);
  return (
    changes.length === 0 &&
    opaque.every(({ kind }) => kind === "set") &&
    !statements.some((one) => REACH_OUTSIDE.has(one.kind) || ("temporary" in one && !one.temporary))
  );
}
