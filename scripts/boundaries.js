// An ESLint rule for what each folder of compiler/ must not know. docs/architecture.md gives the reasons.
const { dirname, join, relative, resolve, sep } = require("node:path");

// The stages in the order that data flows. A folder imports only from those before it.
const STAGES = [
  ["base"],
  ["googlesql"],
  ["model"],
  ["dataform"],
  ["lower"],
  ["translate"],
  ["duckdb"],
  ["load"],
  ["analysis"],
  ["synthetic"],
  ["environment"],
  ["warehouse"],
  ["run"],
  ["terminal"],
  ["commands"],
  ["format", "lsp"],
  ["page"],
  ["library", "cli"],
  ["index.ts"],
];
const ORDER = STAGES.flat();
const WITHOUT_IO = ["model", "googlesql", "lower", "translate", "environment"];
const IO = /^(node:(fs|net|https?|child_process)(\/|$)|@duckdb\/|@google-cloud\/)/;
const ENGINES = ["local", "bigquery"];

const COMPILER = join(__dirname, "..", "compiler");
const pathOf = (file) => relative(COMPILER, file).split(sep).join("/");
const stageOf = (path) => path.split("/")[0].replace(/\.js$/, ".ts");

/** A `kind` tells the variants of our own types apart, and one of those may well be called "local". */
const isKind = (node) => (node.property ?? node).name === "kind";

module.exports = {
  meta: {
    messages: {
      order: "{{stage}} imports only from the stages before it.",
      io: "{{stage}} does no I/O: take what it needs as an argument.",
      engineImport: "Open an engine through warehouse/index.ts.",
      engineName: "Only warehouse/ knows which engine it has: ask for a capability.",
      unlisted: "Add {{stage}} to the stages in scripts/boundaries.js.",
    },
  },

  create(context) {
    const stage = stageOf(pathOf(context.filename));
    const report = (node, messageId) => context.report({ node, messageId, data: { stage } });
    if (!ORDER.includes(stage)) return { Program: (node) => report(node, "unlisted") };

    function checkImport({ source }) {
      if (typeof source?.value !== "string") return;
      if (WITHOUT_IO.includes(stage) && IO.test(source.value)) report(source, "io");
      if (!source.value.startsWith(".")) return;
      const path = pathOf(resolve(dirname(context.filename), source.value));
      if (ORDER.indexOf(stageOf(path)) > ORDER.indexOf(stage)) report(source, "order");
      if (stage !== "warehouse" && ENGINES.some((name) => path.startsWith(`warehouse/${name}/`))) {
        report(source, "engineImport");
      }
    }

    function checkComparison(subject, value) {
      if (stage !== "warehouse" && ENGINES.includes(value?.value) && !isKind(subject)) report(value, "engineName");
    }

    return {
      "ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration": checkImport,
      "BinaryExpression[operator=/^[!=]==?$/]"({ left, right }) {
        checkComparison(left, right);
        checkComparison(right, left);
      },
      SwitchCase: ({ parent, test }) => checkComparison(parent.discriminant, test),
    };
  },
};
