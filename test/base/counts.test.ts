import { expect, test } from "@jest/globals";
import { counted } from "../../compiler/base/wording.js";

test.each([
  [0, "0 rows"],
  [1, "1 row"],
  [999, "999 rows"],
  [1_067_371, "1,067,371 rows"],
  [-100_000, "-100,000 rows"],
])("%d is written %s", (count, expected) => {
  expect(counted(count, "row")).toBe(expected);
});
