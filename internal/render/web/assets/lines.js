// @ts-check
// Turns the runs' curves into the lines of the overlay: smoothed, coloured by a parameter, or averaged over seeds.

/** @typedef {(number | null)[]} Values */
/** @typedef {{id: string, label: string, point: Record<string, string>, state: string, diverged: boolean, steps: number[], values: Values}} Curve */
/** @typedef {{label: string, ids: string[], colour: string, dashed: boolean, diverged: boolean, steps: number[], values: Values, band?: Values[]}} Line */
/** @typedef {{metrics: string[], smoothing: number, colourBy: string, averaged: boolean}} View */

const palette = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/**
 * @param {number} i
 * @param {number} count
 * @returns {string}
 */
function colour(i, count) {
  return count <= palette.length ? palette[i] : `oklch(62% 0.15 ${260 - (260 * i) / (count - 1)})`;
}

/**
 * @param {Values} values
 * @param {number} keep the share of the average that each point leaves
 * @returns {Values} a moving average, with no bias toward zero at the start
 */
function smoothed(values, keep) {
  let sum = 0;
  let weight = 0;
  return values.map((y) => {
    if (y == null) return null;
    sum = keep * sum + y;
    weight = keep * weight + 1;
    return sum / weight;
  });
}

/**
 * @param {Curve} curve
 * @param {number} step
 * @param {number} next the place of its first point from that step on
 * @returns {number} its value there, between two points, or NaN outside it
 */
function valueAt({ steps, values }, step, next) {
  if (steps[next] === step) return values[next] ?? NaN;
  const share = (step - steps[next - 1]) / (steps[next] - steps[next - 1]);
  return (1 - share) * (values[next - 1] ?? NaN) + share * (values[next] ?? NaN);
}

/**
 * @param {Curve[]} curves
 * @returns {{steps: number[], values: Values, band: Values[]}} their mean, least and largest value, as far as all of them reach
 */
function average(curves) {
  const steps = curves[0].steps;
  const places = curves.map(() => 0);
  const samples = steps.map((step) =>
    curves.map((curve, k) => {
      while (curve.steps[places[k]] < step) places[k]++;
      return valueAt(curve, step, places[k]);
    }),
  );
  const each = (/** @type {(sample: number[]) => number} */ of) => samples.map(of).map((y) => (Number.isNaN(y) ? null : y));
  const values = each((sample) => sample.reduce((a, b) => a + b) / sample.length);
  return { steps, values, band: [each((sample) => Math.max(...sample)), each((sample) => Math.min(...sample))] };
}

/**
 * @param {Curve} curve
 * @param {string[]} names
 * @returns {string}
 */
function describe(curve, names) {
  return names.map((name) => `${name} = ${curve.point[name]}`).join(", ");
}

/**
 * @param {Curve[][]} byMetric
 * @param {View} view
 * @returns {Line[]}
 */
export function linesOf(byMetric, view) {
  const setting = (/** @type {Curve} */ curve) => describe(curve, Object.keys(curve.point).filter((name) => name !== "seed"));
  const lineOf = (/** @type {Curve} */ curve) => (view.averaged ? setting(curve) || "all" : curve.id);
  const hueOf = (/** @type {Curve} */ curve) => (view.colourBy ? describe(curve, [view.colourBy]) : lineOf(curve));
  const hues = [...new Set(byMetric[0].map(hueOf))];
  return byMetric.flatMap((curves, m) => {
    const smooth = curves.map((curve) => ({ ...curve, values: smoothed(curve.values, view.smoothing) }));
    return [...new Set(smooth.map(lineOf))].map((key) => {
      const members = smooth.filter((curve) => lineOf(curve) === key);
      const [first] = members;
      const own = first.state === "done" ? first.label : `${first.label} (${first.state})`;
      const started = members.filter((curve) => curve.steps.length > 0);
      return {
        label: (view.averaged ? key : own) + (byMetric.length > 1 ? `: ${view.metrics[m]}` : ""),
        ids: (started.length > 0 ? started : members).map((curve) => curve.id),
        colour: colour(hues.indexOf(hueOf(first)), hues.length),
        dashed: m > 0,
        diverged: members.some((curve) => curve.diverged),
        ...(started.length > 1 ? average(started) : { steps: (started[0] ?? first).steps, values: (started[0] ?? first).values }),
      };
    });
  });
}
