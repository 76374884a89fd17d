const js = require("@eslint/js");
const globals = require("globals");
const typescript = require("typescript-eslint");
const boundaries = require("./scripts/boundaries.js");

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
  { files: ["test/**/*.ts"], rules: { "@typescript-eslint/no-non-null-assertion": "off" } },
  { files: ["**/{includes,definitions,assertions}/**/*.js"], languageOptions: { globals: { dataform: "readonly" } } },
);
