import {
  addGrid,
  addLine,
  addRule,
  addSvg,
  addText,
  addTips,
  CHARACTER_WIDTH,
  PLOT_HEIGHT,
} from "./frame.js";

const SERIES_COLOURS = 6;
const MAX_RULES_IN_LEGEND = 8;
export const DASHES = [null, "7 3", "2 3", "9 3 2 3"];

/** Draws Chart.Curve. Each series has a shape and a dash of its own, as well as a colour. */
export function drawCurve(parent, chart, width) {
  const box = { left: 54, right: width - 4, top: 24, bottom: PLOT_HEIGHT - 24 };
  const [first, last] = d3.extent(chart.ticks, (tick) => tick.x);
  const reach = Math.max(0.5, (last - first) / 40);
  const x = d3.scaleLinear([first - reach, last + reach], [box.left, box.right]);
  const y = verticalScale(chart).range([box.bottom, box.top]);

  const svg = addSvg(parent, width, PLOT_HEIGHT);
  addGrid(
    svg,
    d3.axisLeft(y).ticks(5, chart.logarithmic ? ",~g" : ",~f"),
    [box.left, 0],
    box.right - box.left,
  );
  addText(svg, chart.unit, box.left - 6, 11, "end");
  addTicks(svg, chart.ticks, x, box);
  for (const { rule, fromX, toX } of chart.rules) {
    addRule(svg, rule, [x(fromX), y(rule.value)], [x(toX), y(rule.value)]);
  }
  chart.series.forEach((series, position) => {
    addSeries(svg, series.points, position, x, y);
  });
  // Bandwidth thresholds lie just under the curves, where a label would hide both.
  const inPlot = ({ rule }) => rule.ceiling || chart.logarithmic;
  const unnamed = addRuleLabels(svg, chart.rules.filter(inPlot), x, y, box);
  addLegend(parent, chart.series, [...unnamed, ...chart.rules.filter((each) => !inPlot(each))]);

  const points = chart.series.flatMap((series) => series.points);
  addTips(
    svg,
    (px, py) =>
      d3.least(points, (point) => Math.hypot(3 * (x(point.x) - px), y(point.median) - py))?.tip,
  );
}

function verticalScale(chart) {
  const values = [
    ...chart.series.flatMap((series) => series.points.flatMap((point) => [point.min, point.max])),
    ...chart.rules.map(({ rule }) => rule.value),
  ];
  const [low, high] = d3.extent(values.filter((value) => value > 0));
  return chart.logarithmic
    ? d3
        .scaleLog()
        .domain([low / 1.4, high * 1.4])
        .clamp(true)
    : d3.scaleLinear().domain([0, high * 1.04]);
}

/** Labels as many ticks as there is room for, starting from the largest. */
function addTicks(svg, ticks, x, box) {
  const room = CHARACTER_WIDTH * d3.max(ticks, (tick) => tick.label.length) + 8;
  let taken = Number.POSITIVE_INFINITY;
  for (const tick of ticks.toReversed()) {
    if (taken - x(tick.x) < room) continue;
    taken = x(tick.x);
    addLine(svg.append("g").attr("class", "grid"), null, [taken, box.top], [taken, box.bottom + 4]);
    const half = (CHARACTER_WIDTH * tick.label.length) / 2;
    addText(svg, tick.label, Math.min(taken, box.right - half), box.bottom + 17, "middle");
  }
}

function addSeries(svg, points, position, x, y) {
  const group = seriesGroup(svg, position);
  const across = (point) => x(point.x);
  group
    .append("path")
    .attr("class", "band")
    .attr(
      "d",
      d3.area(
        across,
        (point) => y(point.min),
        (point) => y(point.max),
      )(points),
    );
  addStroke(
    group,
    position,
    points.map((point) => [across(point), y(point.median)]),
  );
  for (const point of points) {
    addLine(group, "range", [across(point), y(point.min)], [across(point), y(point.max)]);
    addPoint(group, position, across(point), y(point.median));
  }
}

/** Writes each rule's label above it, and returns the rules for which there was no room. */
function addRuleLabels(svg, rules, x, y, box) {
  const placed = [];
  const unnamed = [];
  for (const segment of rules) {
    const length = CHARACTER_WIDTH * segment.rule.label.length;
    const left = Math.max(box.left + 3, Math.min(x(segment.fromX), x(segment.toX) - length));
    const top = y(segment.rule.value) - 5;
    if (
      placed.some((other) => Math.abs(other.top - top) < 12 && Math.abs(other.left - left) < length)
    ) {
      unnamed.push(segment);
    } else {
      placed.push({ left, top });
      addText(svg, segment.rule.label, left, top).attr("class", "label");
    }
  }
  return unnamed;
}

export function addLegend(parent, allSeries, rules, hasPoints = true) {
  const legend = d3.select(parent).append("ul").attr("class", "legend");
  const addEntry = (text) => {
    const item = legend.append("li");
    const sample = addSvg(item.node(), 32, 14);
    item.append("span").text(text);
    return sample;
  };
  allSeries.forEach((series, position) => {
    if (!series.label) return;
    const group = seriesGroup(addEntry(series.label), position);
    addStroke(group, position, [
      [0, 7],
      [32, 7],
    ]);
    if (hasPoints) addPoint(group, position, 16, 7);
  });
  for (const { rule, where } of rules.slice(0, MAX_RULES_IN_LEGEND)) {
    addRule(addEntry(`${rule.label} ${where}`), rule, [0, 7], [32, 7]);
  }
  if (rules.length > MAX_RULES_IN_LEGEND) legend.append("li").text("The table lists them all.");
}

export function seriesGroup(svg, position) {
  return svg.append("g").style("color", `var(--series-${position % SERIES_COLOURS})`);
}

function addStroke(group, position, corners) {
  group
    .append("path")
    .attr("class", "line")
    .attr("stroke-dasharray", DASHES[position % DASHES.length])
    .attr("d", d3.line()(corners));
}

function addPoint(group, position, x, y) {
  const shapes = [
    d3.symbolCircle,
    d3.symbolSquare,
    d3.symbolTriangle,
    d3.symbolDiamond,
    d3.symbolCross,
    d3.symbolStar,
    d3.symbolWye,
  ];
  group
    .append("path")
    .attr("class", "point")
    .attr("transform", `translate(${x},${y})`)
    .attr("d", d3.symbol(shapes[position % shapes.length], 56)());
}
