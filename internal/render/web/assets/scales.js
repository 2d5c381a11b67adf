// @ts-check
// The ranges, ticks and labels of the overlay's axes. uPlot's own never end for tiny or nearly equal values, which converged curves have.

const wantedTicks = 6;

/**
 * @param {number | null | undefined} x
 * @param {number} digits
 * @returns {string}
 */
export function spell(x, digits) {
  if (x == null) return "";
  const rounded = Number(x.toPrecision(digits));
  return x !== 0 && (Math.abs(x) < 1e-3 || Math.abs(x) >= 1e7) ? rounded.toExponential() : String(rounded);
}

/**
 * @param {{min: number, max: number}} scale
 * @returns {number} the digits that tell the values on a scale apart
 */
export function digitsFor({ min, max }) {
  const shared = Math.ceil(Math.log10(Math.max(-min, max) / (max - min)));
  return Math.min(15, Math.max(6, shared + 3 || 0));
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} least the smallest distance between ticks
 * @returns {number[]} round numbers from low to high
 */
function evenTicks(low, high, least) {
  const rough = Math.max((high - low) / wantedTicks, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough / 1.5) ?? 10);
  return Array.from({ length: 2 * wantedTicks }, (_, i) => (Math.ceil(low / step) + i) * step).filter((tick) => tick <= high);
}

/**
 * @param {boolean} log
 * @param {number} margin the share of the range that is left free at each end
 * @returns {{scale: object, axis: object}} options of uPlot
 */
export function scaling(log, margin) {
  /** @type {(plot: unknown, min: number | null, max: number) => (number | null)[]} */
  const range = (_, min, max) => {
    if (min == null) return [null, null];
    if (log) {
      const factor = min === max ? 2 : 10 ** (margin * (Math.log10(max) - Math.log10(min)));
      return [Math.max(min / factor, Number.MIN_VALUE), Math.min(max * factor, Number.MAX_VALUE)];
    }
    const room = min === max ? Math.abs(min) / 2 || 1 : margin * (max - min);
    return [min - room, Math.min(max + room, Number.MAX_VALUE)];
  };
  /** @type {(plot: unknown, axis: number, min: number, max: number) => number[]} */
  const splits = (_, __, min, max) => {
    if (!log || max < 10 * min) return evenTicks(min, max, 0);
    if (max > 1000 * min) return evenTicks(Math.log10(min), Math.log10(max), 1).map((power) => 10 ** power);
    const first = Math.floor(Math.log10(min));
    return [0, 1, 2, 3].flatMap((i) => [1, 2, 5].map((factor) => factor * 10 ** (first + i))).filter((tick) => min <= tick && tick <= max);
  };
  /** @type {(plot: any, ticks: number[], axis: number) => string[]} */
  const values = (plot, ticks, axis) => ticks.map((tick) => spell(tick, digitsFor(plot.scales[plot.axes[axis].scale])));
  // uPlot draws no axis unless one of its increments fits, and splits has no use for them.
  const incrs = [Infinity];
  return { scale: { time: false, distr: log ? 3 : 1, range }, axis: { splits, values, incrs, filter: (/** @type {unknown} */ _, /** @type {number[]} */ ticks) => ticks } };
}
