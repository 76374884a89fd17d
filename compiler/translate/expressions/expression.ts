import type { SqlType, StructType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import type { Cast, Construct, Expression } from "../../googlesql/typed/expression.js";
import type { Operand } from "../functions/form.js";
import { columnName } from "../translation.js";
import { refuse, type Translator } from "../translator.js";
import { castableField, duckStruct } from "../types.js";
import { letSql } from "./bindings.js";
import { callSql } from "./branches.js";
import { callCast, literalOperand, siteOf } from "./calls.js";
import { javaScriptSql } from "./javascript.js";
import { subquerySql } from "./subqueries.js";

export function expressionSql(translator: Translator, expression: Expression): Operand {
  const { type } = expression;
  switch (expression.kind) {
    case "literal":
      return literalOperand(expression.value, type);
    case "column":
      return translator.aliases.get(expression.column.id) ?? { sql: columnName(expression.column), type };
    case "variable":
      return translator.surroundings.variable?.(expression) ?? refuse(translator, "a variable here", expression.range);
    case "call":
      return callSql(translator, expression);
    case "cast":
      return castSql(translator, expression);
    case "array":
    case "struct":
      return constructSql(translator, expression);
    case "field":
      return fieldOf(translator.expression(expression.struct), expression.index, type);
    case "subquery":
      return { sql: subquerySql(translator, expression), type };
    case "let":
      return letSql(translator, expression);
    case "javascript":
      return javaScriptSql(translator, expression);
    case "unresolved":
      return refuse(translator, "an expression that it could not analyse", expression.range);
  }
}

function castSql(translator: Translator, cast: Cast): Operand {
  const options = [cast.format, cast.timeZone].flatMap((option) => (option ? [translator.expression(option)] : []));
  return callCast(siteOf(translator, cast), [translator.expression(cast.operand), ...options], cast.safe);
}

function constructSql(translator: Translator, { kind, items, type }: Construct): Operand {
  const operands = items.map((item) => translator.expression(item));
  const constants = operands.map(({ constant }) => constant);
  if (constants.every((constant) => constant !== undefined)) return literalOperand(constants, type);
  const values = operands.map(({ sql }) => sql);
  return { sql: kind === "array" ? `list_value(${values.join(", ")})` : duckStruct(type as StructType, values), type };
}

function fieldOf(struct: Operand, index: number, type: SqlType): Operand {
  if (struct.constant === undefined) return { sql: castableField(struct.sql, index, type), type };
  return literalOperand((struct.constant as readonly Value[] | null)?.[index] ?? null, type);
}
