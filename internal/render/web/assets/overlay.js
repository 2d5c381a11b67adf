// @ts-check
// Draws the chosen runs' curves over each other, with uPlot. The address holds the whole view.

import { linesOf } from "./lines.js";
import { digitsFor, scaling, spell } from "./scales.js";

/** @typedef {import("./lines.js").Line} Line */

/** @type {any} */
const uPlot = Reflect.get(window, "uPlot");
const holder = /** @type {HTMLElement} */ (document.getElementById("chart"));
const form = /** @type {HTMLFormElement} */ (document.getElementById("view"));

/** The curves that have come, with the metrics that they are of. */
let loaded = { metrics: /** @type {string[]} */ ([]), texts: /** @type {string[]} */ ([]) };
/** @type {Line[]} */
let lines = [];
/** @type {any} */
let chart = null;
let axes = "";
let layout = "";
let zoomed = false;

/**
 * @param {string} name
 * @returns {string} the value of a control, which is empty for a box without a tick
 */
function chosen(name) {
  return String(new FormData(form).get(name) ?? "");
}

/** @returns {string[]} */
function chosenMetrics() {
  return [...new Set([chosen("metric"), chosen("and")])].filter(Boolean);
}

/**
 * @param {number[]} steps
 * @param {(number | null)[]} values
 * @returns {[number[], (number | null)[]]} the points, less those that a log scale cannot show
 */
function drawable(steps, values) {
  const logX = chosen("logx");
  const logY = chosen("logy");
  const kept = [...steps.keys()].filter((i) => !logX || steps[i] > 0);
  return [kept.map((i) => steps[i]), kept.map((i) => (logY && Number(values[i]) <= 0 ? null : values[i]))];
}

/** @param {any} plot */
function drawCrosses(plot) {
  const size = 6 * devicePixelRatio;
  lines.forEach((line, i) => {
    if (!line.diverged || !plot.series[i + 1]?.show) return;
    const last = line.values.findLastIndex((y) => y != null);
    const x = plot.valToPos(line.steps[Math.max(last, 0)] ?? plot.scales.x.min, "x", true);
    const y = Math.max(plot.bbox.top + size, last < 0 ? 0 : plot.valToPos(line.values[last], "y", true));
    Object.assign(plot.ctx, { strokeStyle: line.colour, lineWidth: 2.5 * devicePixelRatio });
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

/** @returns {object} the options of uPlot. The edges of the bands are series that follow the lines. */
function options() {
  const rule = { stroke: () => getComputedStyle(holder).getPropertyValue("--rule") };
  const look = { stroke: () => getComputedStyle(holder).color, grid: rule, ticks: rule };
  const x = scaling(Boolean(chosen("logx")), 0);
  const y = scaling(Boolean(chosen("logy")), 0.05);
  const size = (/** @type {unknown} */ _, /** @type {string[] | null} */ ticks) => 24 + 7 * Math.max(6, ...(ticks ?? []).map((tick) => tick.length));
  const banded = lines.filter((line) => line.band);
  const edge = { class: "edge", width: 0, points: { show: false } };
  const hidden = new Set(chart?.series.filter((/** @type {any} */ s) => !s.show).map((/** @type {any} */ s) => s.label));
  return {
    width: holder.clientWidth,
    height: 420,
    scales: { x: x.scale, y: y.scale },
    axes: [{ ...look, ...x.axis, label: "step" }, { ...look, ...y.axis, label: loaded.metrics.join(", and dashed "), size }],
    series: [
      { label: "step", value: (/** @type {unknown} */ _, /** @type {number | null} */ step) => step ?? "" },
      ...lines.map(({ label, colour, dashed }) => ({ label, stroke: colour, dash: dashed ? [6, 4] : [], width: 1.5, value: hovered, show: !hidden.has(label) })),
      ...banded.flatMap(() => [{ ...edge }, { ...edge }]),
    ],
    bands: banded.map((line, k) => ({
      series: [1, 2].map((side) => lines.length + 2 * k + side),
      fill: `color-mix(in srgb, ${line.colour} 18%, transparent)`,
    })),
    cursor: { drag: { x: true, y: true, uni: 30 }, focus: { prox: 20 } },
    hooks: { draw: [drawCrosses], setSelect: [() => (zoomed = true)] },
  };
}

function linkLegend() {
  const rows = chart.root.querySelectorAll(".u-series th");
  lines.forEach(({ ids }, i) => {
    const link = document.createElement("a");
    link.href = ids.length === 1 ? `/runs/${ids[0]}` : `/compare?${new URLSearchParams(ids.map((id) => ["run", id]))}`;
    link.textContent = ids.length === 1 ? " open" : ` ${ids.length} runs`;
    link.addEventListener("click", (event) => event.stopPropagation());
    rows[i + 1].append(link);
  });
}

function draw() {
  if (loaded.metrics.length === 0) return;
  const view = { metrics: loaded.metrics, smoothing: Number(chosen("smooth")), colourBy: chosen("color"), averaged: Boolean(chosen("mean")) };
  lines = linesOf(loaded.texts.map((text) => JSON.parse(text)), view);
  const edges = lines.flatMap((line) => (line.band ?? []).map((values) => drawable(line.steps, values)));
  const data = uPlot.join([...lines.map((line) => drawable(line.steps, line.values)), ...edges]);
  const wantedAxes = JSON.stringify([loaded.metrics, chosen("logx"), chosen("logy")]);
  const wantedLayout = JSON.stringify([wantedAxes, lines.map((line) => line.label + line.colour), edges.length, holder.clientWidth]);
  if (wantedLayout === layout) {
    chart.setData(data, !zoomed);
    chart.redraw(false);
    return;
  }
  const previous = chart;
  chart = new uPlot(options(), data, holder);
  linkLegend();
  zoomed &&= wantedAxes === axes;
  for (const name of zoomed ? ["x", "y"] : []) chart.setScale(name, { min: previous.scales[name].min, max: previous.scales[name].max });
  previous?.destroy();
  axes = wantedAxes;
  layout = wantedLayout;
  Reflect.set(holder, "chart", chart);
}

/**
 * @param {string} metric
 * @returns {Promise<string>} its curves, or nothing if the server gives none
 */
async function fetchCurves(metric) {
  const query = new URLSearchParams(location.search);
  query.set("metric", metric);
  const response = await fetch(`/curves.json?${query}`).catch(() => null);
  return response?.ok ? response.text() : "";
}

/** @returns {Promise<void>} */
async function load() {
  const metrics = chosenMetrics();
  const fresh = { metrics, texts: await Promise.all(metrics.map(fetchCurves)) };
  const outdated = String(metrics) !== String(chosenMetrics());
  if (outdated || fresh.texts.includes("") || JSON.stringify(fresh) === JSON.stringify(loaded)) return;
  loaded = fresh;
  draw();
}

function remember() {
  const query = new URLSearchParams(new URLSearchParams(location.search).getAll("run").map((id) => ["run", id]));
  for (const [name, value] of new FormData(form)) {
    if (value) query.set(name, String(value));
  }
  history.replaceState(null, "", `?${query}`);
}

// It listens on the way down, so that it also hears a change that does not bubble.
form.addEventListener("change", () => {
  remember();
  draw();
  load();
}, true);
holder.addEventListener("dblclick", () => (zoomed = false));
document.addEventListener("refreshed", load);
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => chart?.redraw(false, true));
load();
