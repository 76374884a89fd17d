import { SETTINGS } from "../support/command.js";

export const ORDERS = `config {
  type: "table",
  description: "One row an order.",
  columns: { amount: "Net, in £.", note: "See [here](https://example.com) <img src=x> \`\`\`" }
}
SELECT 1 AS id, 2.5 AS amount, 'é' AS note, 7 AS \`order\`,
  STRUCT('Köln' AS city, STRUCT(1.0 AS lat) AS spot) AS address, [STRUCT('a' AS sku)] AS items
`;

export const SALES = `config { type: "view" }
WITH big AS (SELECT id, amount * 2 AS doubled FROM \${ref("orders")} WHERE amount > \${dataform.projectConfig.vars.floor})
SELECT b.id, \${money.net("doubled")} AS total, doubled FROM big AS b
`;

export const MONEY = `const RATE = 0.2;
function net(column) {
  return \`\${column} * (1 - \${RATE})\`;
}
module.exports = { net, RATE };
`;

export const SHOP = {
  "workflow_settings.yaml": `${SETTINGS}vars:\n  floor: "1"\n`,
  "includes/money.js": MONEY,
  "definitions/orders.sqlx": ORDERS,
  "definitions/sales.sqlx": SALES,
  "definitions/report.sqlx": 'config { type: "view", tags: ["daily"] }\nSELECT total FROM ${ref("sales")}\n',
  "definitions/visits.sqlx": 'config { type: "declaration", schema: "web", columns: { page: "Its address." } }\n',
};
