// Correctly rounded sines and arc tangents. JavaScript's own can be off in the last bit where those of BigQuery's C library
// are not, and that bit shows in a printed coordinate. A `Wide` is the sum of two floats, good for about 30 digits.

type Wide = readonly [high: number, low: number];

const QUARTER_TURN: Wide = [Math.PI / 2, 6.123233995736766e-17];
const SPLITTER = 2 ** 27 + 1;
const SERIES_TERMS = 11;

function add(a: Wide, b: Wide): Wide {
  const sum = a[0] + b[0];
  const part = sum - a[0];
  const rest = a[0] - (sum - part) + (b[0] - part) + a[1] + b[1];
  return [sum + rest, rest - (sum + rest - sum)];
}

/** The upper 26 bits, so that the product of two halves is exact. */
const upperHalf = (value: number): number => SPLITTER * value - (SPLITTER * value - value);

function multiply(a: Wide, b: Wide): Wide {
  const product = a[0] * b[0];
  const [aHigh, bHigh] = [upperHalf(a[0]), upperHalf(b[0])];
  const [aLow, bLow] = [a[0] - aHigh, b[0] - bHigh];
  const rest = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow + (a[0] * b[1] + a[1] * b[0]);
  return [product + rest, rest - (product + rest - product)];
}

const negate = ([high, low]: Wide): Wide => [-high, -low];

function reciprocal(value: number): Wide {
  const [shortfall] = add([1, 0], multiply([-1 / value, 0], [value, 0]));
  return [1 / value, shortfall / value];
}

/** The coefficients of Taylor's series in the square of the angle, the last first. Factorials up to 22 are exact. */
function seriesFrom(firstPower: number): Wide[] {
  const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));
  return Array.from({ length: SERIES_TERMS }, (_, k) =>
    reciprocal((-1) ** k * factorial(2 * k + firstPower)),
  ).reverse();
}

const [COSINE_SERIES, SINE_SERIES] = [seriesFrom(0), seriesFrom(1)];

function wideSinCos(radians: number): readonly [Wide, Wide] {
  const quarters = Math.round(radians / QUARTER_TURN[0]);
  const rest = add([radians, 0], multiply(QUARTER_TURN, [-quarters, 0]));
  const square = multiply(rest, rest);
  const sumOf = (series: readonly Wide[]): Wide => series.reduce((sum, term) => add(multiply(sum, square), term));
  const [sin, cos] = [multiply(rest, sumOf(SINE_SERIES)), sumOf(COSINE_SERIES)];
  const turned: readonly [Wide, Wide] = quarters % 2 === 0 ? [sin, cos] : [cos, negate(sin)];
  return (quarters & 2) === 0 ? turned : [negate(turned[0]), negate(turned[1])];
}

/** For an angle of at most half a turn either way. */
export function sinCos(radians: number): readonly [sin: number, cos: number] {
  const [[sin], [cos]] = wideSinCos(radians);
  return [sin, cos];
}

/** One step of Newton's method from JavaScript's answer. */
export function atan2(y: number, x: number): number {
  const guess = Math.atan2(y, x);
  if (y === 0) return guess;
  const [sin, cos] = wideSinCos(guess);
  const [across] = add(multiply([y, 0], cos), multiply([-x, 0], sin));
  return guess + across / (x * cos[0] + y * sin[0]);
}
