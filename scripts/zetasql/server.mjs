// Fivetran's build of ZetaSQL is 340 MB, so it is installed only when it is wanted, and outside the repository.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const PACKAGE = "@fivetrandevelopers/zetasql";
const VERSION = "1.13.0";
const LOOPBACK = "127.0.0.1";
const HOME = process.env.SQLXC_ZETASQL_HOME ?? join(homedir(), ".cache", "sqlxc", `zetasql-${VERSION}`);

/** BigQuery has these, which this ZetaSQL counts as unfinished, and so leaves out of its maximum. */
const MORE_FEATURES = [
  "FEATURE_CREATE_TABLE_CLONE",
  "FEATURE_CREATE_TABLE_COPY",
  "FEATURE_ALTER_COLUMN_SET_DATA_TYPE",
  "FEATURE_ALTER_TABLE_RENAME_COLUMN",
  "FEATURE_CREATE_TABLE_WITH_CONNECTION",
  "FEATURE_RANGE_TYPE",
  "FEATURE_V_1_3_ANNOTATION_FRAMEWORK",
  "FEATURE_V_1_3_COLLATION_SUPPORT",
];

function install() {
  // npm writes its lock file last, so an installation that was cut short is made again.
  if (existsSync(join(HOME, "package-lock.json"))) return;
  console.error(`Installing ${PACKAGE} in ${HOME}`);
  mkdirSync(HOME, { recursive: true });
  writeFileSync(join(HOME, "package.json"), "{}");
  const flags = ["--prefix", HOME, "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...flags, `${PACKAGE}@${VERSION}`], { cwd: HOME, stdio: ["ignore", 2, 2] });
}

async function freePort() {
  const listener = createServer().listen(0, LOOPBACK);
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** Lends `work` ZetaSQL's `parse` and `analyze`, from a server on the loopback address that ends with the work. */
export async function withZetaSql(work) {
  install();
  const load = createRequire(join(HOME, "package.json"));
  const { ZetaSQLClient } = load(PACKAGE);
  // BigQuery lacks the old syntax, with which a row access policy must name its grantees.
  const oldPolicies = load(`${PACKAGE}/lib/types/zetasql/LanguageFeature`).LanguageFeature
    .FEATURE_ALLOW_LEGACY_ROW_ACCESS_POLICY_SYNTAX;
  const binary = `remote_server${process.arch === "arm64" ? "_arm" : ""}${process.platform === "darwin" ? "" : ".so"}`;
  const port = await freePort();
  const server = spawn(join(HOME, "node_modules", PACKAGE, "lib/zetasql", binary), [LOOPBACK, String(port)], {
    stdio: "ignore",
  });
  process.once("exit", () => server.kill());
  try {
    await once(server, "spawn");
    process.env.no_grpc_proxy = ZetaSQLClient.HOST = LOOPBACK;
    ZetaSQLClient.init(port);
    const client = ZetaSQLClient.getInstance();
    if (!(await client.testConnection())) throw new Error("ZetaSQL's server did not start.");
    const { enabledLanguageFeatures } = await client.getLanguageOptions({ maximumFeatures: true });
    const languageOptions = {
      enabledLanguageFeatures: [
        ...enabledLanguageFeatures.filter((feature) => feature !== oldPolicies),
        ...MORE_FEATURES,
      ],
      productMode: "PRODUCT_EXTERNAL",
      supportedStatementKinds: [],
      reservedKeywords: ["QUALIFY"],
    };
    const parse = promisify(ZetaSQLClient.API.parse.bind(ZetaSQLClient.API));
    return await work({
      parse: (sqlStatement) => parse({ sqlStatement, allowScript: true, options: languageOptions }),
      analyze: (sqlStatement, catalog, options) =>
        client.analyze({
          sqlStatement,
          options: { ...options, languageOptions },
          simpleCatalog: { ...catalog, builtinFunctionOptions: { languageOptions } },
        }),
    });
  } finally {
    ZetaSQLClient.API?.close();
    server.kill();
  }
}
