import { FRACTIONAL_TYPES, NUMBER_TYPES, overloads, scalar, type FunctionTable } from "./definition.js";

/** The overloads of the arithmetic operators on dates, times and intervals. */
const TEMPORAL_SIGNATURES = {
  $add: [
    "(date DATE, days INT64) -> DATE",
    "(days INT64, date DATE) -> DATE",
    "(timestamp TIMESTAMP, interval INTERVAL) -> TIMESTAMP",
    "(interval INTERVAL, timestamp TIMESTAMP) -> TIMESTAMP",
    "(datetime DATETIME, interval INTERVAL) -> DATETIME",
    "(interval INTERVAL, datetime DATETIME) -> DATETIME",
    "(left INTERVAL, right INTERVAL) -> INTERVAL",
  ],
  $subtract: [
    "(date DATE, days INT64) -> DATE",
    "(left DATE, right DATE) -> INTERVAL",
    "(left TIMESTAMP, right TIMESTAMP) -> INTERVAL",
    "(left DATETIME, right DATETIME) -> INTERVAL",
    "(left TIME, right TIME) -> INTERVAL",
    "(timestamp TIMESTAMP, interval INTERVAL) -> TIMESTAMP",
    "(datetime DATETIME, interval INTERVAL) -> DATETIME",
    "(left INTERVAL, right INTERVAL) -> INTERVAL",
  ],
  $multiply: ["(interval INTERVAL, factor INT64) -> INTERVAL", "(factor INT64, interval INTERVAL) -> INTERVAL"],
  $divide: ["(interval INTERVAL, divisor INT64) -> INTERVAL"],
  $negate: ["(interval INTERVAL) -> INTERVAL"],
};

const UNARY = overloads("(x #) -> #", NUMBER_TYPES);
const BINARY = overloads("(x #, y #) -> #", NUMBER_TYPES);
const DIVISION = overloads("(x #, y #) -> #", FRACTIONAL_TYPES);

const BIT_TYPES = ["INT64", "BYTES"];
const BITWISE = overloads("(x #, y #) -> #", BIT_TYPES);
const SHIFT = overloads("(x #, bits INT64) -> #", BIT_TYPES);

export const ARITHMETIC_FUNCTIONS: FunctionTable = {
  $add: scalar("Adds two values.", BINARY, TEMPORAL_SIGNATURES.$add),
  $subtract: scalar("Subtracts the second value from the first.", BINARY, TEMPORAL_SIGNATURES.$subtract),
  $multiply: scalar("Multiplies two values.", BINARY, TEMPORAL_SIGNATURES.$multiply),
  $divide: scalar("Divides the first value by the second, failing on zero.", DIVISION, TEMPORAL_SIGNATURES.$divide),
  $negate: scalar("Changes a value's sign.", UNARY, TEMPORAL_SIGNATURES.$negate),
  SAFE_ADD: scalar("Adds two numbers, giving NULL on overflow.", BINARY),
  SAFE_SUBTRACT: scalar("Subtracts the second number from the first, giving NULL on overflow.", BINARY),
  SAFE_MULTIPLY: scalar("Multiplies two numbers, giving NULL on overflow.", BINARY),
  SAFE_DIVIDE: scalar("Divides the first number by the second, giving NULL for zero or on overflow.", DIVISION),
  SAFE_NEGATE: scalar("Changes a number's sign, giving NULL on overflow.", UNARY),
  $bit_not: scalar("Flips every bit.", overloads("(x #) -> #", BIT_TYPES)),
  $bit_and: scalar("Keeps the bits that are set in both values.", BITWISE),
  $bit_or: scalar("Keeps the bits that are set in either value.", BITWISE),
  $bit_xor: scalar("Keeps the bits that are set in exactly one value.", BITWISE),
  $shift_left: scalar("Moves bits to the left, filling with zeros.", SHIFT),
  $shift_right: scalar("Moves bits to the right, filling with zeros whatever the sign.", SHIFT),
  BIT_COUNT: scalar("Counts the bits that are set.", overloads("(x #) -> INT64", BIT_TYPES)),
};
