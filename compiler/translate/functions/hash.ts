import { createHash } from "node:crypto";
import type { Form, FormTable } from "./form.js";
import { farmFingerprint } from "./hash/farmhash.js";
import { computed, plainRoutine } from "./routines.js";

type Input = string | Uint8Array;

/** The forms of TO_HEX of a digest, which is what DuckDB's own functions give. */
export const HEX_DIGESTS: ReadonlyMap<string, Form> = new Map(
  ["MD5", "SHA1", "SHA256"].map((name) => [name, (_, value) => `${name.toLowerCase()}(${value.sql})`]),
);

export const HASH_FORMS: FormTable = {
  FARM_FINGERPRINT: computed(plainRoutine("farm_fingerprint", farmFingerprint)),
  MD5: (_, value) => `unhex(md5(${value.sql}))`,
  SHA1: (_, value) => `unhex(sha1(${value.sql}))`,
  SHA256: (_, value) => `unhex(sha256(${value.sql}))`,
  SHA512: computed(plainRoutine("sha512", (value: Input) => createHash("sha512").update(value).digest())),
  GENERATE_UUID: () => "CAST(uuidv4() AS VARCHAR)",
};
