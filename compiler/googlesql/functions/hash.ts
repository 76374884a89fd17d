import { overloads, scalar, type FunctionTable } from "./definition.js";

const INPUT_TYPES = ["STRING", "BYTES"];
const DIGEST = overloads("(value #) -> BYTES", INPUT_TYPES);

export const HASH_FUNCTIONS: FunctionTable = {
  FARM_FINGERPRINT: scalar("Gives FarmHash's 64-bit fingerprint.", overloads("(value #) -> INT64", INPUT_TYPES)),
  MD5: scalar("Gives the MD5 hash, in 16 bytes.", DIGEST),
  SHA1: scalar("Gives the SHA-1 hash, in 20 bytes.", DIGEST),
  SHA256: scalar("Gives the SHA-256 hash, in 32 bytes.", DIGEST),
  SHA512: scalar("Gives the SHA-512 hash, in 64 bytes.", DIGEST),
  GENERATE_UUID: { ...scalar("Gives a random UUID, in lower case.", "() -> STRING"), varies: "random" },
};
