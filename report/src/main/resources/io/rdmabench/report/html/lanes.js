import { addLegend, DASHES, seriesGroup } from "./curve.js";
import { addGrid, addLine, addSvg, addText, addTips, CHARACTER_WIDTH } from "./frame.js";

const FIRST_LANE_HEIGHT = 190;
const LANE_HEIGHT = 110;
const TALLY_HEIGHT = 40;
const LANE_TITLE_HEIGHT = 22;

/** Draws Chart.Lanes, one below the other, over one axis of time. */
export function drawLanes(parent, chart, width) {
  const x = d3.scaleLinear([-0.5, chart.ticks.length - 0.5], [44, width - 4]);
  const heights = chart.lanes.map((_, index) => (index === 0 ? FIRST_LANE_HEIGHT : LANE_HEIGHT));
  const bottom = d3.sum(heights) + TALLY_HEIGHT * chart.tallies.length;
  const svg = addSvg(parent, width, bottom + 22);
  addPassTicks(svg, chart.ticks, x, bottom);
  let top = 0;
  chart.lanes.forEach((lane, index) => {
    addLane(svg, lane, x, top, top + heights[index]);
    top += heights[index];
  });
  for (const tally of chart.tallies) {
    addTally(svg, tally, x, top);
    top += TALLY_HEIGHT;
  }
  if (chart.suspects.length > 0) {
    const series = ["All ports", ...chart.suspects].map((label) => ({ label }));
    addLegend(parent, series, [], false);
  }
  addTips(svg, (px) => chart.tips[Math.round(x.invert(px))]?.join("\n"));
}

/** Labels every so many passes, counted back from the last. */
function addPassTicks(svg, ticks, x, bottom) {
  const room = CHARACTER_WIDTH * d3.max(ticks, (tick) => tick.length);
  const step = Math.ceil((1.5 * room + 16) / (x(1) - x(0)));
  const grid = svg.append("g").attr("class", "grid");
  for (let pass = ticks.length - 1; pass >= 0; pass -= step) {
    addLine(grid, null, [x(pass), LANE_TITLE_HEIGHT], [x(pass), bottom + 4]);
    addText(svg, ticks[pass], Math.min(x(pass), x.range()[1] - room / 2), bottom + 17, "middle");
  }
}

function addLane(svg, lane, x, top, bottom) {
  const low = d3.min(lane.points, (point) => point.min);
  const high = d3.max(lane.points, (point) => point.max);
  const y = d3.scaleLinear(lane.fromZero ? [0, 1.04 * high] : [low - 3, high + 3], [
    bottom - 6,
    top + LANE_TITLE_HEIGHT,
  ]);
  const [left, right] = x.range();
  addGrid(svg, d3.axisLeft(y).ticks((bottom - top) / 40, ",~f"), [left, 0], right - left);
  addText(svg, lane.unit, left, top + 15).attr("class", "label");
  const all = seriesGroup(svg, 0);
  all
    .selectAll("rect")
    .data(lane.points)
    .join("rect")
    .attr("class", "band")
    .attr("shape-rendering", "crispEdges")
    .attr("x", (point) => x(point.pass - 0.5))
    .attr("width", x(1) - x(0))
    .attr("y", (point) => y(point.max))
    .attr("height", (point) => y(point.min) - y(point.max));
  addSteps(all, 0, lane.points, (point) => point.median, x, y);
  lane.points[0].suspects.forEach((_, index) => {
    const own = (point) => point.suspects[index];
    addSteps(seriesGroup(svg, index + 1), index + 1, lane.points, own, x, y);
  });
}

/** A figure holds for its whole pass, and a pass without one leaves a gap. */
function addSteps(group, position, points, figureOf, x, y) {
  const path = d3.path();
  let previous = null;
  for (const point of points.filter((each) => figureOf(each) !== null)) {
    const level = y(figureOf(point));
    if (previous === point.pass - 1) path.lineTo(x(point.pass - 0.5), level);
    else path.moveTo(x(point.pass - 0.5), level);
    path.lineTo(x(point.pass + 0.5), level);
    previous = point.pass;
  }
  group
    .append("path")
    .attr("class", "line")
    .attr("stroke-dasharray", DASHES[position % DASHES.length])
    .attr("d", path);
}

/** The scale is logarithmic, so that one event shows beside a million. */
function addTally(svg, tally, x, top) {
  const [left, right] = x.range();
  const floor = top + TALLY_HEIGHT;
  const height = d3.scaleSymlog([0, d3.max(tally.counts)], [4, TALLY_HEIGHT - LANE_TITLE_HEIGHT]);
  const width = Math.min(12, Math.max(2, x(1) - x(0) - 1));
  addLine(svg.append("g").attr("class", "grid"), null, [left, floor], [right, floor]);
  addText(svg, tally.label, left, top + 17).attr("class", "label");
  tally.counts.forEach((count, pass) => {
    if (count === 0) return;
    svg
      .append("rect")
      .attr("class", "counted")
      .attr("x", x(pass) - width / 2)
      .attr("width", width)
      .attr("y", floor - height(count))
      .attr("height", height(count));
  });
}
