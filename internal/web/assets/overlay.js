// @ts-check
// Draws the chosen runs' curves over each other, with uPlot.

/** @typedef {{id: string, label: string, state: string, diverged: boolean, steps: number[], values: (number | null)[]}} Curve */

/** @type {any} */
const uPlot = Reflect.get(window, "uPlot");
const holder = /** @type {HTMLElement} */ (document.getElementById("chart"));
const metric = /** @type {HTMLSelectElement} */ (document.getElementById("metric"));
const [logX, logY] = ["log-x", "log-y"].map((id) => /** @type {HTMLInputElement} */ (document.getElementById(id)));
const palette = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/** @type {Curve[]} */
let curves = [];
/** @type {any} */
let chart = null;
let [loaded, layout, zoomed] = ["", "", false];

/**
 * @param {number} i
 * @returns {string}
 */
function colour(i) {
  return curves.length <= palette.length ? palette[i] : `oklch(62% 0.15 ${260 - (260 * i) / (curves.length - 1)})`;
}

/**
 * @param {number | null | undefined} x
 * @returns {string}
 */
function spell(x) {
  if (x == null) return "";
  const rounded = Number(x.toPrecision(6));
  return x !== 0 && (Math.abs(x) < 1e-3 || Math.abs(x) >= 1e7) ? rounded.toExponential() : String(rounded);
}

/**
 * @param {Curve} curve
 * @returns {[number[], (number | null)[]]} its points, less those that a log scale cannot show
 */
function drawable(curve) {
  const kept = [...curve.steps.keys()].filter((i) => !logX.checked || curve.steps[i] > 0);
  return [kept.map((i) => curve.steps[i]), kept.map((i) => (logY.checked && Number(curve.values[i]) <= 0 ? null : curve.values[i]))];
}

/** @param {any} plot */
function drawCrosses(plot) {
  const size = 6 * devicePixelRatio;
  curves.forEach((curve, i) => {
    if (!curve.diverged || !plot.series[i + 1].show) return;
    const firstGap = curve.values.indexOf(null);
    const last = (firstGap < 0 ? curve.values.length : firstGap) - 1;
    const x = plot.valToPos(curve.steps[Math.max(last, 0)] ?? plot.scales.x.min, "x", true);
    const y = Math.max(plot.bbox.top + size, last < 0 ? 0 : plot.valToPos(curve.values[last], "y", true));
    Object.assign(plot.ctx, { strokeStyle: colour(i), lineWidth: 2.5 * devicePixelRatio });
    plot.ctx.stroke(new Path2D(`M${x - size} ${y - size} l${2 * size} ${2 * size} m0 ${-2 * size} l${-2 * size} ${2 * size}`));
  });
}

/**
 * @param {string[]} labels
 * @returns {object}
 */
function options(labels) {
  const style = getComputedStyle(holder);
  const rule = { stroke: style.getPropertyValue("--rule") };
  const values = (/** @type {unknown} */ _, /** @type {number[]} */ ticks) => ticks.map(spell);
  const value = (/** @type {unknown} */ _, /** @type {number | null} */ x) => spell(x);
  const axis = { stroke: style.color, grid: rule, ticks: rule, values };
  return {
    width: holder.clientWidth,
    height: 420,
    scales: { x: { time: false, distr: logX.checked ? 3 : 1 }, y: { distr: logY.checked ? 3 : 1 } },
    axes: [{ ...axis, label: "step" }, { ...axis, label: metric.value, size: 80 }],
    series: [{ label: "step", value }, ...labels.map((label, i) => ({ label, stroke: colour(i), width: 1.5, value }))],
    cursor: { drag: { x: true, y: true, uni: 30 }, focus: { prox: 20 } },
    hooks: { draw: [drawCrosses], setSelect: [() => (zoomed = true)] },
  };
}

function draw() {
  const labels = curves.map((curve) => (curve.state === "done" ? curve.label : `${curve.label} (${curve.state})`));
  const data = uPlot.join(curves.map(drawable));
  const wanted = JSON.stringify([labels, metric.value, logX.checked, logY.checked, holder.clientWidth]);
  if (wanted === layout) {
    chart.setData(data, !zoomed);
    chart.redraw();
    return;
  }
  chart?.destroy();
  [chart, layout, zoomed] = [new uPlot(options(labels), data, holder), wanted, false];
  Reflect.set(holder, "chart", chart);
}

/** @returns {Promise<void>} */
async function load() {
  const query = new URLSearchParams(location.search);
  query.set("metric", metric.value);
  const response = await fetch(`/curves.json?${query}`);
  const text = await response.text();
  if (!response.ok || !metric.value || query.get("metric") !== metric.value || metric.value + text === loaded) return;
  [curves, loaded] = [JSON.parse(text), metric.value + text];
  draw();
}

holder.addEventListener("dblclick", () => (zoomed = false));
metric.addEventListener("change", load);
document.addEventListener("refreshed", load);
for (const box of [logX, logY]) box.addEventListener("change", () => chart && draw());
addEventListener("resize", () => chart && draw());
load();

export {};
