import { join } from "node:path";
import { withTemporaryFolder } from "../../base/files.js";
import type { Checkup } from "../checkup.js";
import { LocalWarehouse } from "./index.js";

/** The local engine has no roles to lack and no service to ask, so it adds no checks of its own. */
export const LOCAL_CHECKUP: Checkup = {
  announcement: ["This builds small tables in a temporary file, and deletes it. It costs nothing."],
  checks: [],
  needsBilling: () => false,
  redact: (text) => text,
  withSpace: (work) =>
    withTemporaryFolder("doctor", async (folder) => {
      const warehouse = await LocalWarehouse.open({ path: join(folder, "doctor.duckdb") });
      await work({
        warehouse,
        dataset: { project: "doctor", dataset: "doctor" },
        examine: (id) => Promise.reject(new Error(`The local engine has no check called ${id}.`)),
        takeBytesBilled: () => 0,
      }).finally(() => warehouse.close());
    }),
};
