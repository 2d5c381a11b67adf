// @ts-check
// Draws the chosen runs' curves over each other, with uPlot.

import { digitsFor, scaling, spell } from "./scales.js";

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
let [loaded, axes, layout, zoomed] = ["", "", "", false];

/**
 * @param {number} i
 * @returns {string}
 */
function colour(i) {
  return curves.length <= palette.length ? palette[i] : `oklch(62% 0.15 ${260 - (260 * i) / (curves.length - 1)})`;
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
    const last = curve.values.findLastIndex((y) => y != null);
    const x = plot.valToPos(curve.steps[Math.max(last, 0)] ?? plot.scales.x.min, "x", true);
    const y = Math.max(plot.bbox.top + size, last < 0 ? 0 : plot.valToPos(curve.values[last], "y", true));
    Object.assign(plot.ctx, { strokeStyle: colour(i), lineWidth: 2.5 * devicePixelRatio });
    plot.ctx.stroke(new Path2D(`M${x - size} ${y - size} l${2 * size} ${2 * size} m0 ${-2 * size} l${-2 * size} ${2 * size}`));
  });
}

/**
 * @param {any} plot
 * @param {number | null} y
 * @param {number} _
 * @param {number} nearest the place of the curve's point that is nearest to the pointer
 * @returns {string} the value, with its step if that is not the one pointed at
 */
function hovered(plot, y, _, nearest) {
  const elsewhere = y != null && nearest !== plot.cursor.idx;
  return spell(y, digitsFor(plot.scales.y)) + (elsewhere ? ` at step ${plot.data[0][nearest]}` : "");
}

/**
 * @param {string[]} labels
 * @returns {object}
 */
function options(labels) {
  const style = getComputedStyle(holder);
  const rule = { stroke: style.getPropertyValue("--rule") };
  const look = { stroke: style.color, grid: rule, ticks: rule };
  const [x, y] = [scaling(logX.checked, 0), scaling(logY.checked, 0.05)];
  const size = (/** @type {unknown} */ _, /** @type {string[] | null} */ ticks) => 24 + 7 * Math.max(6, ...(ticks ?? []).map((tick) => tick.length));
  return {
    width: holder.clientWidth,
    height: 420,
    scales: { x: x.scale, y: y.scale },
    axes: [{ ...look, ...x.axis, label: "step" }, { ...look, ...y.axis, label: metric.value, size }],
    series: [
      { label: "step", value: (/** @type {unknown} */ _, /** @type {number | null} */ step) => step ?? "" },
      ...labels.map((label, i) => ({ label, stroke: colour(i), width: 1.5, value: hovered, show: chart?.series[i + 1].show ?? true })),
    ],
    cursor: { drag: { x: true, y: true, uni: 30 }, focus: { prox: 20 } },
    hooks: { draw: [drawCrosses], setSelect: [() => (zoomed = true)] },
  };
}

function draw() {
  const labels = curves.map((curve) => (curve.state === "done" ? curve.label : `${curve.label} (${curve.state})`));
  const data = uPlot.join(curves.map(drawable));
  const wantedAxes = JSON.stringify([metric.value, logX.checked, logY.checked]);
  const wantedLayout = JSON.stringify([wantedAxes, labels, holder.clientWidth]);
  if (wantedLayout === layout) {
    chart.setData(data, !zoomed);
    chart.redraw(false);
    return;
  }
  const previous = chart;
  chart = new uPlot(options(labels), data, holder);
  zoomed &&= wantedAxes === axes;
  for (const name of zoomed ? ["x", "y"] : []) chart.setScale(name, { min: previous.scales[name].min, max: previous.scales[name].max });
  previous?.destroy();
  [axes, layout] = [wantedAxes, wantedLayout];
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
