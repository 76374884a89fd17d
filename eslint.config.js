const js = require("@eslint/js");
const globals = require("globals");
const typescript = require("typescript-eslint");

// The stages in the order that data flows. A folder imports only from earlier rows.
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
  ["warehouse"],
  ["run"],
  ["terminal"],
  ["commands"],
  ["format", "lsp"],
  ["page"],
  ["library", "cli"],
];
const ORDER = STAGES.flat();
const WITHOUT_IO = ["model", "googlesql", "lower", "translate"];

function boundariesOf(stage) {
  const later = [...ORDER.slice(ORDER.indexOf(stage) + 1), "index"];
  const imports = [
    { regex: `^(\\.\\./)+(${later.join("|")})(/|\\.js$)`, message: `${stage} imports only from the stages before it.` },
  ];
  if (WITHOUT_IO.includes(stage)) {
    imports.push({
      regex: "^(node:(fs|net|https?|child_process)(/|$)|@duckdb/|@google-cloud/)",
      message: `${stage} does no I/O: take what it needs as an argument.`,
    });
  }
  return {
    files: [`compiler/${stage}/**/*.ts`],
    rules: {
      "no-restricted-imports": ["error", { patterns: imports }],
      "no-restricted-syntax": [
        "error",
        ...imports.map(({ regex, message }) => ({
          selector: `ImportExpression[source.value=/${regex.replaceAll("/", "\\u002F")}/]`,
          message,
        })),
      ],
    },
  };
}

module.exports = typescript.config(
  { ignores: ["**/dist", "**/.sqlxc", "test/**/projects"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: ["**/*.ts"], extends: [typescript.configs.strict] },
  {
    files: ["compiler/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/consistent-type-imports": ["error", { disallowTypeAnnotations: false }],
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-unsafe-assignment": "error",
      "@typescript-eslint/no-unsafe-member-access": "error",
      "@typescript-eslint/no-unsafe-return": "error",
      eqeqeq: "error",
    },
  },
  { files: ["test/**/*.ts"], rules: { "@typescript-eslint/no-non-null-assertion": "off" } },
  { files: ["**/{includes,definitions,assertions}/**/*.js"], languageOptions: { globals: { dataform: "readonly" } } },
  ...ORDER.map(boundariesOf),
);
