import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { constants, createGzip } from "node:zlib";
import type { Diagnostic } from "../../base/diagnostic.js";
import { withTemporaryFolder } from "../../base/files.js";
import { wrap } from "../../duckdb/connection.js";
import { withConnection } from "../../duckdb/index.js";
import { readRows } from "../../duckdb/vectors.js";
import { readFiles, type ReadRequest } from "../../load/index.js";
import type { TypedRows } from "../../load/reader.js";
import { jsonLines } from "./json-lines.js";
import { loadJob, schemaOf } from "./resources.js";
import type { Service } from "./service.js";
import type { Staging } from "./stage.js";

/** Reads the files as the local engine does, and sends BigQuery typed rows, so that it has nothing to guess. */
export function upload(
  files: Omit<ReadRequest, "projectFolder">,
  { target, stage, session }: Staging,
): Promise<readonly Diagnostic[]> {
  const { service } = target;
  return withTemporaryFolder("rows", async (folder) => {
    const path = join(folder, "rows.jsonl.gz");
    const { columns, rowCount, warnings } = await convert(
      { ...files, projectFolder: service.options.projectFolder },
      path,
      service,
    );
    stage.isMade = true;
    await stage.createEmpty(stage.table, schemaOf(columns));
    await stage.protect(session);
    if (rowCount === 0) return warnings;
    const configuration = { labels: session.labels, ...loadJob(stage.table, "WRITE_EMPTY", target.key) };
    await service.jobs.run({ configuration, isAtomic: true, owner: session.owner, upload: path });
    return warnings;
  });
}

function convert(
  request: ReadRequest,
  path: string,
  service: Service,
): Promise<Omit<TypedRows, "query"> & { rowCount: number }> {
  return withConnection(async (connection) => {
    const table = await readFiles(connection, request, async ({ query, ...read }) => {
      const rowCount = await connection.run(wrap(query, (rows) => `CREATE OR REPLACE TABLE typed_rows AS ${rows}`));
      return { ...read, rowCount };
    });
    const types = table.columns.map(({ type }) => type);
    const gzip = createGzip({ level: constants.Z_BEST_SPEED });
    const writeRows = async (): Promise<void> => {
      await connection.stream({ query: "FROM typed_rows", types, rowCount: table.rowCount }, async (chunk) => {
        service.jobs.stopIfInterrupted();
        const text = jsonLines(readRows(chunk, types), table.columns, "bigquery");
        await new Promise((written) => gzip.write(text, written));
      });
    };
    await Promise.all([pipeline(gzip, createWriteStream(path)), writeRows().finally(() => gzip.end())]);
    return table;
  });
}
