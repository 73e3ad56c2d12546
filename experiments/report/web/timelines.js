// Draws the timelines that zoom. The page holds a `.scene` for each case, and in it a `.lane` for
// each collector, whose attributes list its points. Only the scene that is chosen has charts.
"use strict";

/**
 * @param {string | undefined} text Pairs of a time and a value, all separated by spaces.
 * @returns {[number, number][]}
 */
function readPoints(text) {
  const numbers = text ? text.split(" ").map(Number) : [];
  return Array.from({ length: numbers.length / 2 }, (_, i) => [numbers[2 * i], numbers[2 * i + 1]]);
}

/**
 * Each pause is as wide as it lasts, but at least a pixel.
 * @param {PlotterEvent} event
 */
function plotSpikes({ points, drawingContext: canvas, plotArea, color, dygraph }) {
  canvas.fillStyle = color;
  for (const { xval, yval, canvasx, canvasy } of points) {
    if (yval === null) continue;
    const width = Math.max(dygraph.toDomXCoord(xval + yval / 1000) - canvasx, 1);
    canvas.fillRect(canvasx, canvasy, width, plotArea.y + plotArea.h - canvasy);
  }
}

/**
 * Grey, or thousands of them would merge with the pauses.
 * @param {PlotterEvent} event
 */
function plotRings({ points, drawingContext: canvas }) {
  canvas.strokeStyle = "#999";
  for (const point of points.filter(({ yval }) => yval !== null)) {
    canvas.beginPath();
    canvas.arc(point.canvasx, point.canvasy, 2, 0, 2 * Math.PI);
    canvas.stroke();
  }
}

/**
 * @param {[number, number][]} stretches Each a start in seconds and a length in milliseconds.
 * @returns {(canvas: CanvasRenderingContext2D, area: PlotterEvent["plotArea"], chart: Dygraph) => void}
 */
function shader(stretches) {
  return (canvas, area, chart) => {
    canvas.fillStyle = "#ddd";
    for (const [start, ms] of stretches) {
      const left = chart.toDomXCoord(start);
      canvas.fillRect(left, area.y, chart.toDomXCoord(start + ms / 1000) - left, area.h);
    }
  };
}

/**
 * @param {number} digits
 * @param {string} unit
 * @returns {(value: number) => string}
 */
function formatter(digits, unit) {
  return (value) => `${Number(value.toPrecision(digits))}${unit}`;
}

/**
 * Labels the powers of ten, or as many of them as fit.
 * @param {number} low
 * @param {number} high
 */
function decadeTicker(low, high) {
  const first = Math.ceil(Math.log10(low));
  const count = Math.floor(Math.log10(high)) - first + 1;
  return Array.from({ length: count }, (_, i) => 10 ** (first + i))
    .filter((_, i) => count <= 6 || i % 2 === 0)
    .map((v) => ({ v, label: formatter(1, " ms")(v) }));
}

/** Charts that zoom together. */
class ZoomGroup {
  /** @param {number} length Of the longest run, in seconds. */
  constructor(length) {
    /** @type {Dygraph[]} */
    this.charts = [];
    this.length = length;
    this.isFollowing = false;
  }

  /**
   * @param {HTMLElement} lane
   * @param {Row[]} rows
   * @param {string[]} names Of the series.
   * @param {object} yAxis
   * @param {[number, number][]} shaded
   */
  add(lane, rows, names, yAxis, shaded = []) {
    const element = lane.appendChild(document.createElement("div"));
    element.className = "chart";
    // Blank rows at both ends give every chart the same extent, even one with no events.
    /** @type {(time: number) => Row} */
    const blank = (time) => [time, ...names.map(() => null)];
    const chart = new Dygraph(element, [blank(0), ...rows, blank(this.length)], {
      labels: ["time", ...names],
      color: lane.dataset.colour,
      series: { pause: { plotter: plotSpikes }, stall: { plotter: plotRings } },
      gridLineColor: "#ddd",
      underlayCallback: shader(shaded),
      axes: {
        x: {
          drawGrid: false,
          axisLabelFormatter: formatter(9, " s"),
          valueFormatter: formatter(9, " s"),
          axisLabelWidth: 80,
        },
        y: { axisLabelWidth: 78, pixelsPerLabel: 24, ...yAxis },
      },
      drawCallback: (/** @type {Dygraph} */ drawn) => this.follow(drawn.xAxisRange()),
    });
    this.charts.push(chart);
  }

  /** @param {Span} span */
  follow(span) {
    if (this.isFollowing) return;
    this.isFollowing = true;
    for (const chart of this.charts) {
      if (String(chart.xAxisRange()) !== String(span)) chart.updateOptions({ dateWindow: span });
    }
    this.isFollowing = false;
  }
}

/**
 * @param {HTMLElement} scene
 * @returns {Dygraph[]}
 */
function drawScene(scene) {
  const lanes = [.../** @type {NodeListOf<HTMLElement>} */ (scene.querySelectorAll(".lane"))].map(
    (element) => ({
      element,
      length: Number(element.dataset.length),
      pauses: readPoints(element.dataset.pauses),
      stalls: readPoints(element.dataset.stalls),
      heap: readPoints(element.dataset.heap),
      concurrent: readPoints(element.dataset.concurrent),
    }),
  );
  const comparable = "comparable" in scene.dataset;
  const shared = new ZoomGroup(Math.max(...lanes.map((lane) => lane.length)));
  const lengths = lanes.flatMap((lane) => lane.pauses.concat(lane.stalls)).map(([, ms]) => ms);
  const shortest = lengths.reduce((least, ms) => (ms > 0 ? Math.min(least, ms) : least), 0.1);
  const longest = lengths.reduce((most, ms) => Math.max(most, ms), 1);
  /** @type {(points: [number, number][]) => number} */
  const peak = (points) => points.reduce((most, [, size]) => Math.max(most, size), 1);
  const sharedPeak = peak(lanes.flatMap((lane) => lane.heap));

  const groups = lanes.map(({ element, length, pauses, stalls, heap, concurrent }) => {
    const group = comparable ? shared : new ZoomGroup(length);
    const events = /** @type {Row[]} */ ([
      ...pauses.map(([time, ms]) => [time, ms, null]),
      ...stalls.map(([time, ms]) => [time, null, ms]),
    ]).sort((a, b) => a[0] - b[0]);
    group.add(element, events, ["pause", "stall"], {
      logscale: true,
      valueRange: [shortest / 1.5, longest * 1.5],
      ticker: decadeTicker,
      valueFormatter: formatter(4, " ms"),
    });
    const sizeAxis = {
      valueRange: [0, 1.1 * (comparable ? sharedPeak : peak(heap))],
      axisLabelFormatter: formatter(4, " MiB"),
      valueFormatter: formatter(4, " MiB"),
    };
    group.add(element, heap, ["heap"], sizeAxis, concurrent);
    return group;
  });
  return [...new Set(groups)].flatMap((group) => group.charts);
}

for (const timelines of document.querySelectorAll(".timelines")) {
  const chooser = /** @type {HTMLSelectElement} */ (timelines.querySelector("select"));
  const scenes = /** @type {NodeListOf<HTMLElement>} */ (timelines.querySelectorAll(".scene"));
  /** @type {Dygraph[]} */
  let charts = [];
  const show = () => {
    charts.forEach((chart) => chart.destroy());
    timelines.querySelectorAll(".chart").forEach((element) => element.remove());
    scenes.forEach((scene, index) => (scene.hidden = index !== chooser.selectedIndex));
    charts = drawScene(scenes[chooser.selectedIndex]);
  };
  chooser.addEventListener("change", show);
  show();
}
