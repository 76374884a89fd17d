import { siteOfKey } from "../../base/diagnostic.js";
import { placeOf } from "../../base/source.js";
import {
  isRecord,
  listOf,
  oneOf,
  record,
  text,
  texts,
  wholeNumber,
  type Keys,
  type ReadKeys,
  type Shape,
  type WrittenKeys,
} from "../../base/validate.js";
import type { Chart } from "../../model/action.js";
import type { Builder } from "../actions/builder.js";

const LIMITS = {
  figure: { usual: 1, most: 1 },
  bar: { usual: 12, most: 100 },
  line: { usual: 500, most: 5000 },
} as const;

const UNIT_KEYS = {
  prefix: { shape: text, about: "What stands before each number, such as a currency's sign." },
  suffix: { shape: text, about: "What stands after each number." },
} as const satisfies Keys;

const VALUE_KEYS = {
  column: { shape: text, about: "The column to show." },
  label: { shape: text, about: "What to call it; the column's name if not set." },
  ...UNIT_KEYS,
} as const satisfies Keys;

const valueRecord = record(VALUE_KEYS);

const chartValue: Shape<ReadKeys<typeof VALUE_KEYS>, string | WrittenKeys<typeof VALUE_KEYS>> = {
  expected: "a column's name, or { column, label }",
  keys: VALUE_KEYS,
  read: (value, at) => (isRecord(value) ? valueRecord.read(value, at) : { column: text.read(value, at) }),
};

const CHART_KEYS = {
  type: { shape: oneOf("figure", "bar", "line"), about: "Figures from a table's one row, or a bar or point a row." },
  title: { shape: text, about: "The chart's heading; the table's name if not set." },
  description: { shape: text, about: "What a reader must know to read the chart rightly." },
  values: { shape: listOf(chartValue), about: "The columns to show." },
  by: { shape: texts, about: "The columns that name each bar or point." },
  orderBy: { shape: texts, about: "The columns that order the bars or points, ascending." },
  limit: { shape: wholeNumber, about: "How many bars or points to show at most." },
  position: { shape: wholeNumber, about: "The chart's place on the page, the lowest first." },
  ...UNIT_KEYS,
} as const satisfies Keys;

type WrittenChart = ReadKeys<typeof CHART_KEYS>;

const chartRecord = record(CHART_KEYS);

export const chartList = listOf<WrittenChart, WrittenKeys<typeof CHART_KEYS>>({
  ...chartRecord,
  read(value, at) {
    const chart = chartRecord.read(value, at);
    // A wrong type has been reported, and is not missing as well.
    return isRecord(value) && value.type !== undefined && !chart?.type ? undefined : chart;
  },
});

/** The charts of a table's config. Whether their columns exist is for `check`, which knows the SQL. */
export function chartsOf(table: Builder): Chart[] | undefined {
  const site = siteOfKey(table.site, ["chart"]);
  return table.options.chart?.flatMap((chart): Chart[] => {
    const problem = problemWith(chart);
    if (problem) table.report({ code: "bad-chart", message: problem }, ["chart"]);
    const { type, title, description, values = [], by = [], orderBy = [], position, prefix, suffix } = chart;
    if (problem || !type) return [];
    const shown = values.map(({ column = "", ...value }) => ({ column, label: column, prefix, suffix, ...value }));
    const limit = chart.limit ?? LIMITS[type].usual;
    return [
      { type, title, description, values: shown, by, orderBy, limit, position, place: placeOf(site.file, site.range) },
    ];
  });
}

function problemWith({ type, values, by, orderBy, limit }: WrittenChart): string | undefined {
  if (!type) return 'A chart needs a type: "figure", "bar" or "line".';
  if (!values?.length) return "A chart needs values: the columns that it shows.";
  if (values.some(({ column }) => !column)) return "Each of a chart's values needs a column.";
  if (type === "figure") {
    const isPlain = by === undefined && orderBy === undefined && limit === undefined;
    return isPlain ? undefined : "A figure shows a table's one row, so it takes no by, orderBy or limit.";
  }
  if (!by?.length) return `A ${type} chart needs by: the columns that name its rows.`;
  const { most } = LIMITS[type];
  return limit === 0 || (limit ?? 0) > most ? `A ${type} chart's limit must be from 1 to ${most}.` : undefined;
}
