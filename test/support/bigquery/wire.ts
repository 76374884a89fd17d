import { isoDatetime } from "../../../compiler/base/temporal/text.js";
import { valueToText } from "../../../compiler/base/value-text.js";

// How BigQuery writes schemas, rows and errors. None of this is shared with the engine under test.

const OLD_NAMES = { INT64: "INTEGER", FLOAT64: "FLOAT", BOOL: "BOOLEAN", STRUCT: "RECORD" };
const STATUSES = {
  notFound: 404,
  duplicate: 409,
  accessDenied: 403,
  billingNotEnabled: 403,
  rateLimitExceeded: 403,
  backendError: 503,
};

const STATUS_NAMES = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  409: "ALREADY_EXISTS",
};

/** A refused request, or a failed job. */
export class Refusal extends Error {
  reason;
  status;

  constructor(reason, message, status = STATUSES[reason] ?? 400) {
    super(message);
    this.reason = reason;
    this.status = status;
  }

  get proto() {
    return { reason: this.reason, message: this.message, ...(this.reason === "invalidQuery" && { location: "query" }) };
  }

  /** The body of the reply, where it is a request that is refused. */
  get body() {
    const { status: code, message, proto } = this;
    const own = { ...proto, domain: "global", ...(proto.location && { location: "q", locationType: "parameter" }) };
    return { error: { code, message, errors: [own], status: STATUS_NAMES[code] ?? "UNAVAILABLE" } };
  }
}

export function demand(condition, message, reason = "invalid") {
  if (!condition) throw new Refusal(reason, message);
}

/** `rules` are what DDL said of each column beyond its type. */
export function wireSchema(columns, rules = []) {
  return columns.map(({ name, type }, index) => {
    const single = type.kind === "ARRAY" ? type.element : type;
    const { required, parameters: [first, second] = [], fields } = rules[index] ?? {};
    const isNumber = single.kind.endsWith("NUMERIC");
    return {
      name,
      type: OLD_NAMES[single.kind] ?? single.kind,
      mode: type.kind === "ARRAY" ? "REPEATED" : required ? "REQUIRED" : "NULLABLE",
      ...(first !== undefined && { [isNumber ? "precision" : "maxLength"]: String(first) }),
      ...(second !== undefined && { scale: String(second) }),
      ...(single.kind === "STRUCT" && { fields: wireSchema(single.fields, fields) }),
      ...(single.kind === "RANGE" && { rangeElementType: { type: single.element.kind } }),
    };
  });
}

export function typeText({ type, mode, fields, rangeElementType }) {
  const members = fields?.map((field) => `\`${field.name}\` ${typeText(field)}`).join(", ");
  const modern = Object.keys(OLD_NAMES).find((name) => OLD_NAMES[name] === type) ?? type;
  const single = fields ? `STRUCT<${members}>` : rangeElementType ? `RANGE<${rangeElementType.type}>` : modern;
  return mode === "REPEATED" ? `ARRAY<${single}>` : single;
}

/** One page of rows, as the request's parameters ask. */
export function wirePage({ columns, rows }, query, pageSize) {
  const start = Number(query.pageToken ?? query.startIndex ?? 0);
  const end = start + Math.min(Number(query.maxResults ?? pageSize), pageSize);
  const isExact = query["formatOptions.useInt64Timestamp"] === "true";
  const page = rows.slice(start, end).map((row) => wireStruct(row, columns, isExact));
  return {
    totalRows: String(rows.length),
    ...(page.length > 0 && { rows: page }),
    ...(end < rows.length && { pageToken: String(end) }),
  };
}

function wireStruct(values, fields, isExact) {
  return { f: fields.map(({ type }, index) => ({ v: wireValue(values[index] ?? null, type, isExact) })) };
}

function wireValue(value, type, isExact) {
  if (type.kind === "ARRAY") return (value ?? []).map((element) => ({ v: wireValue(element, type.element, isExact) }));
  if (value === null) return null;
  switch (type.kind) {
    case "STRUCT":
      return wireStruct(value, type.fields, isExact);
    case "RANGE":
      return `[${value.map((end) => wireValue(end, type.element, isExact) ?? "UNBOUNDED").join(", ")})`;
    case "BYTES":
      return Buffer.from(value).toString("base64");
    case "TIMESTAMP":
      return isExact ? String(value) : (Number(value) / 1e6).toExponential().replace("e+", "E");
    case "DATETIME":
      return isoDatetime(value);
    case "FLOAT64":
      return String(value);
    default:
      return valueToText(value, type);
  }
}

const ROUTINE_TYPES = { table: "TABLE_VALUED_FUNCTION", aggregate: "AGGREGATE_FUNCTION" };

export function wireRoutine({ kind, parameters, returns, body }) {
  return {
    routineType: ROUTINE_TYPES[kind] ?? "SCALAR_FUNCTION",
    language: { javascript: "JAVASCRIPT", external: "PYTHON" }[kind] ?? "SQL",
    arguments: parameters.map(({ name, type }) => ({ name, dataType: type && wireType(type) })),
    returnType: kind !== "table" && returns ? wireType(returns) : undefined,
    definitionBody: body,
  };
}

function wireType({ kind, element, fields }) {
  return {
    typeKind: kind,
    ...(element && { [kind === "ARRAY" ? "arrayElementType" : "rangeElementType"]: wireType(element) }),
    ...(fields && { structType: { fields: fields.map(({ name, type }) => ({ name, type: wireType(type) })) } }),
  };
}
