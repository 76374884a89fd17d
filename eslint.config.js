const js = require("@eslint/js");
const globals = require("globals");
const typescript = require("typescript-eslint");
const boundaries = require("./scripts/boundaries.js");

const COMMAND_IN_TEXT =
  "/sqlxc (run|plan|query|show|history|rollback|migrate|invalidate|export|profile|rules)\\b|[Rr]un with --/";

module.exports = typescript.config(
  { ignores: ["**/dist", "**/.sqlxc", "test/**/projects"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: ["**/*.ts"], extends: [typescript.configs.strict] },
  {
    files: ["compiler/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { sqlxc: { rules: { boundaries } } },
    rules: {
      "sqlxc/boundaries": "error",
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/consistent-type-imports": ["error", { disallowTypeAnnotations: false }],
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-unsafe-assignment": "error",
      "@typescript-eslint/no-unsafe-member-access": "error",
      "@typescript-eslint/no-unsafe-return": "error",
      eqeqeq: "error",
    },
  },
  {
    files: ["compiler/**/*.ts"],
    // The text of these belongs to no one command line.
    ignores: ["compiler/base/catalogue.ts", "compiler/cli/init.ts", "compiler/page/browser/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: `Literal[value=${COMMAND_IN_TEXT}], TemplateElement[value.raw=${COMMAND_IN_TEXT}]`,
          message: "Write a suggested command with suggest() of base/suggest.ts, so that it keeps the user's --env.",
        },
      ],
    },
  },
  { files: ["test/**/*.ts"], rules: { "@typescript-eslint/no-non-null-assertion": "off" } },
  { files: ["**/{includes,definitions,assertions}/**/*.js"], languageOptions: { globals: { dataform: "readonly" } } },
);
