import { editSql, excerpt, joinSql, type Edit, type Sql } from "../../base/sql.js";
import { fullName, withDefaultProject, type TableName } from "../../base/table-name.js";
import type { Compilation } from "../../dataform/compile.js";
import { isTemporary, partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { effectsOf } from "../../googlesql/statements/script-effects.js";
import { parseScript, tokenize } from "../../googlesql/syntax/index.js";
import { nodesIn, tableMentions } from "../../googlesql/syntax/table-mentions.js";
import type { CreateFunction, Path } from "../../googlesql/syntax/tree/index.js";
import { scriptOf } from "../../lower/script.js";

// A test checks the project's functions as its files define them, and not as some warehouse has them. So each one that
// a script calls is defined at its top as a temporary function, which changes nothing on any engine.

interface Definition {
  /** The one statement. */
  readonly sql: Sql;
  readonly temporaryName: string;
}

/** The query that stands in for a table that a function reads, if the test has one. */
export type InputFor = (table: TableName) => Sql | undefined;

/** The stored functions that a project's operations create. */
export class ProjectFunctions {
  private known?: ReadonlyMap<string, Definition>;

  constructor(private readonly compilation: Compilation) {}

  /** The script, made to call temporary copies of the project's functions. */
  within(script: Sql, inputFor: InputFor): Sql {
    const copies = new Map<Definition, Sql | undefined>();
    const redirected = (sql: Sql): Sql => {
      const edits = callsIn(sql).flatMap((path): Edit[] => {
        const definition = (this.known ??= this.read()).get(this.keyOf(path));
        if (!definition) return [];
        if (!copies.has(definition)) {
          // The mark ends a cycle. The copy is listed anew once it is made, so it follows those that it calls.
          copies.set(definition, undefined);
          const copy = redirected(this.temporaryCopy(definition, inputFor));
          copies.delete(definition);
          copies.set(definition, copy);
        }
        return [{ range: path.range, text: definition.temporaryName }];
      });
      return editSql(sql, edits);
    };
    const calling = redirected(script);
    if (copies.size === 0) return script;
    const definitions = [...copies.values()].flatMap((copy) => copy ?? []);
    // Variables can be declared only at the start of a script or a block.
    const declares = tokenize(script.text)[0]?.key === "DECLARE";
    return scriptOf([...definitions, declares ? joinSql(["BEGIN\n", scriptOf([calling]), "END"]) : calling]);
  }

  private read(): Map<string, Definition> {
    const definitions = new Map<string, Definition>();
    const scripts = this.compilation.graph.actions.flatMap((action) => {
      if (action.kind === "operations") return action.queries;
      return "body" in action ? [...action.body.preOperations, ...action.body.postOperations] : [];
    });
    let count = 0;
    for (const script of scripts) {
      for (const node of effectsOf(script).statements) {
        if (node.kind !== "createFunction" || node.temporary) continue;
        const temporaryName = `sqlxc_${++count}_${partsOf(node.name).at(-1)?.replace(/\W/g, "_")}`;
        definitions.set(this.keyOf(node.name), { sql: excerpt(script, node.range), temporaryName });
      }
    }
    return definitions;
  }

  private temporaryCopy({ sql, temporaryName }: Definition, inputFor: InputFor): Sql {
    const node = parseScript(sql).tree[0] as CreateFunction;
    const kind = node.body.kind === "table" ? "TABLE " : node.aggregate ? "AGGREGATE " : "";
    const head = {
      range: { start: 0, end: node.name.range.end },
      text: `CREATE TEMP ${kind}FUNCTION ${temporaryName}`,
    };
    const aliased = new Set(
      nodesIn(node).flatMap((one) => ("path" in one && "alias" in one && one.alias ? [one.path] : [])),
    );
    const standIns = tableMentions(node).flatMap(({ path }) => {
      const table = this.nameOf(path);
      const input = isTemporary(table) ? undefined : inputFor(table);
      const alias = aliased.has(path) ? "" : ` AS \`${table.name}\``;
      return input ? { range: path.range, text: joinSql(["(", input, `\n)${alias}`]) } : [];
    });
    return editSql(sql, [head, ...standIns]);
  }

  private nameOf(path: Path): TableName {
    return withDefaultProject(tableNameOf(partsOf(path)), this.compilation.settings.defaultDatabase);
  }

  private keyOf(path: Path): string {
    return fullName(this.nameOf(path));
  }
}

/** The names of the stored functions that the SQL calls. */
function callsIn(sql: Sql): Path[] {
  return effectsOf(sql).routines.flatMap(({ use, path }) => (use === "read" ? path : []));
}
