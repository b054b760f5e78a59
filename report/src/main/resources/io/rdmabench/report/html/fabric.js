import { addFaults, labelsAbove } from "./faults.js";
import { addSvg, addText, addTips, CHARACTER_WIDTH, shorten } from "./frame.js";
import { boxesOf, cablePath, placeRow, TIER_NAME_WIDTH } from "./tiers.js";

const MIN_FABRIC_WIDTH = 720;
const MIN_BOX_PITCH = 3;
const MAX_BOX_PITCH = 220;
const MIN_PITCH_WITH_COUNT = 18;
const TIER_GAP = 84;

/** Draws Chart.FabricMap. Where it needs more than the width, the drawing scrolls. */
export function drawFabric(parent, chart, available) {
  const longestRow = d3.max(chart.tiers, (tier) => boxesOf(tier, chart).length);
  const width = Math.max(available, MIN_FABRIC_WIDTH, TIER_NAME_WIDTH + MIN_BOX_PITCH * longestRow);
  const rowWidth = Math.min(width - TIER_NAME_WIDTH - 6, MAX_BOX_PITCH * Math.max(longestRow, 2));
  for (const tier of chart.tiers) placeRow(tier, chart, rowWidth);
  let bottom = 0;
  for (const tier of chart.tiers.toReversed()) {
    tier.top = tier === chart.tiers.at(-1) ? 0 : bottom + TIER_GAP + labelsAbove(tier, chart);
    tier.bottom = tier.top + tier.height;
    bottom = tier.bottom;
  }

  const svg = addSvg(parent, width, 0);
  const lines = addBundles(svg, chart);
  const strokes = svg.append("g");
  for (const tier of chart.tiers) addRow(svg.append("g"), tier, chart);
  const extent = addFaults(strokes, svg.append("g"), chart, width);
  const top = Math.min(extent.top, chart.tiers.length > 1 ? 0 : -16) - (hasArcs(chart) ? 44 : 4);
  const height = Math.max(extent.bottom, bottom + 36) + 4 - top;
  svg.attr("height", height).attr("viewBox", [0, top, width, height]);

  addTips(svg, (_x, _y, element) => {
    const item = d3.select(element).datum();
    lines.classed("lit", (ends) => ends.flat().includes(item));
    return item?.details && [item.name ?? item.label, ...item.details].join("\n");
  });
  svg.on("pointerleave.lines", () => lines.classed("lit", false));
}

/** Whether cables join switches of the top tier, as in a mesh. */
function hasArcs({ bundles, boxes, tiers }) {
  return bundles.some(([[lower]]) => boxes[lower].tier === tiers.at(-1));
}

/** A line between two boxes, or a band between two pods. */
function addBundles(svg, { bundles, boxes }) {
  const isLine = ([[a, b], [c, d]]) => a.tier === c.tier || (a === b && c === d);
  return svg
    .append("g")
    .attr("class", "bundles")
    .classed("many", bundles.length > 60)
    .classed(
      "bands",
      bundles.some(([[first, last]]) => first < last),
    )
    .selectAll("path")
    .data(bundles.map((spans) => spans.map((span) => span.map((index) => boxes[index]))))
    .join("path")
    .attr("class", (ends) => (isLine(ends) ? "wire" : "sheaf"))
    .attr("d", (ends) => {
      const [[a, b], [c, d]] = ends;
      return isLine(ends)
        ? cablePath(a, d)
        : `M${a.x},${a.tier.top}H${b.x}L${d.x},${d.tier.bottom}H${c.x}z`;
    });
}

function addRow(row, tier, chart) {
  const middle = tier.top + tier.height / 2;
  addText(row, tier.name, 0, middle + 4).attr("class", "tier");
  for (const box of boxesOf(tier, chart)) {
    box.shape = row.append("g").attr("class", "box").datum(box);
    box.shape
      .append("rect")
      .attr("x", box.x - tier.boxWidth / 2)
      .attr("y", tier.top)
      .attr("width", tier.boxWidth)
      .attr("height", tier.height)
      .attr("rx", tier.boxWidth > 8 ? 3 : 0);
    if (tier.flat || tier.upright) {
      const room = (tier.flat ? tier.boxWidth : tier.height) - 6;
      const name = addText(box.shape, shorten(box.name, room), 0, 4, "middle").attr(
        "transform",
        `translate(${box.x},${middle}) rotate(${tier.flat ? 0 : -90})`,
      );
      // Capitals are wider than the mean character.
      if (name.node().getComputedTextLength() > room) {
        name.attr("textLength", room).attr("lengthAdjust", "spacingAndGlyphs");
      }
    }
  }
  if (!tier.flat && !tier.upright) addPodNames(row, tier, chart);
  if (tier === chart.tiers[0]) addHostCounts(row, tier, chart);
}

/** Boxes too narrow for their names get that of the first in their pod. */
function addPodNames(row, tier, { boxes }) {
  for (const [first, last] of tier.pods) {
    const room = (last - first + 1) * tier.pitch;
    const more = ` +${last - first}`;
    if (room < 60) continue;
    const name = shorten(boxes[first].name, room - CHARACTER_WIDTH * more.length) + more;
    const x = (boxes[first].x + boxes[last].x) / 2;
    addText(row, name, x, tier.top - 5, "middle").attr("class", "label pod");
  }
}

/** Counts the host ports under each leaf, or where there is no room for that, under each pod. */
function addHostCounts(row, tier, chart) {
  const all = boxesOf(tier, chart);
  if (!all.some((box) => box.hostPorts)) return;
  addText(row, "host ports", 0, tier.bottom + 14);
  const groups =
    tier.pitch >= MIN_PITCH_WITH_COUNT
      ? all.map((box) => [box])
      : tier.pods.map(([first, last]) => chart.boxes.slice(first, last + 1));
  for (const group of groups.filter((each) => each.length * tier.pitch >= MIN_PITCH_WITH_COUNT)) {
    const count = d3.sum(group, (box) => box.hostPorts);
    const x = d3.mean(group, (box) => box.x);
    addText(row, count, x, tier.bottom + 14, "middle").attr("class", "label count");
  }
}
