import { addText, shorten, showTip } from "./frame.js";
import { cablePath } from "./tiers.js";

const SEVERITY_SIGNS = { Failure: "✕", Warning: "!" };
const MAX_LABELS = 16;
const FLAG_HEIGHT = 18;
const FLAG_PITCH = 22;
const MAX_FLAG_WIDTH = 480;

/** The height that the gap above a tier needs for labels, beyond what it has anyway. */
export function labelsAbove(tier, chart) {
  const inGap = chart.marks
    .slice(0, MAX_LABELS)
    .map((mark) => locate(mark, chart))
    .filter((fault) => fault.from.tier === tier && !fault.hangs);
  return FLAG_PITCH * Math.max(0, inGap.length - 1);
}

/**
 * Marks each fault, and labels the first few. The strokes go behind the boxes and the labels before
 * them. Returns how far up and down they reach.
 */
export function addFaults(strokes, labels, chart, width) {
  const faults = chart.marks.map((mark) => locate(mark, chart));
  const taken = [];
  const labelled = faults.slice(0, MAX_LABELS);
  for (const fault of labelled) addFlag(labels, fault, width);
  // From right to left, so that the labels form stairs.
  for (const fault of d3.sort(labelled, (each) => -each.from.x)) placeFlag(fault, taken, width);
  // The most severe comes last, and so lies on top.
  for (const fault of faults.toReversed()) markFault(strokes, fault);
  const ends = faults.map((fault) => (fault.point ?? pointOf(fault, 0))[1]);
  return {
    top: d3.min([0, ...ends.map((y) => y - FLAG_HEIGHT / 2)]),
    bottom: d3.max([0, ...ends.map((y) => y + FLAG_HEIGHT / 2)]),
  };
}

/** A cable between two boxes is a line. All else gets a stem, which hangs from the lowest tier. */
function locate(mark, { boxes, tiers }) {
  const [near, far] = [boxes[mark.box], boxes[mark.farBox]];
  if (mark.part === "Cable" && far) {
    const [from, to] = d3.sort([near, far], (box) => tiers.indexOf(box.tier));
    return { ...mark, from, to };
  }
  const from = far ?? near;
  const culprit = mark.part === "Switch" ? near : far;
  return { ...mark, from, culprit, hangs: from.tier === tiers[0] };
}

/** The places where a fault's label may be tied to its line or stem, by step from its box. */
function pointOf({ from, to, hangs }, step) {
  const { top, bottom } = from.tier;
  if (hangs) return [from.x, bottom + 32 + step * FLAG_PITCH];
  const y = top - 36 - step * FLAG_PITCH;
  if (!to) return [from.x, y];
  if (to.tier === from.tier) return [(from.x + to.x) / 2, y - 10];
  return [d3.scaleLinear([top, to.tier.bottom], [from.x, to.x]).clamp(true)(y), y];
}

function addFlag(labels, fault, width) {
  const flag = labels
    .append("a")
    .datum(fault)
    .attr("class", `flag ${fault.severity}`)
    .attr("href", `#${fault.anchor}`)
    .attr("aria-label", [fault.label, ...fault.details].join(". "))
    .on("focus", (event) => {
      const { left, top } = event.target.getBoundingClientRect();
      showTip([fault.label, ...fault.details].join("\n"), left, top);
    })
    .on("blur", () => showTip(null));
  const plate = flag.append("rect").attr("y", -FLAG_HEIGHT / 2);
  const label = shorten(fault.label, Math.min(MAX_FLAG_WIDTH, width / 2));
  const text = addText(flag, `${SEVERITY_SIGNS[fault.severity]} ${label} `, 6, 4);
  text.append("tspan").text(shorten(fault.reason, MAX_FLAG_WIDTH / 3));
  fault.flag = flag;
  fault.flagWidth = text.node().getComputedTextLength() + 12;
  plate.attr("width", fault.flagWidth).attr("height", FLAG_HEIGHT).attr("rx", 3);
}

/** Puts a label beside its line, at the first step where it covers no other label or stem. */
function placeFlag(fault, taken, width) {
  for (let step = 0; !fault.point; step++) {
    const [x, y] = pointOf(fault, step);
    const fitsRight = x + 6 + fault.flagWidth < width;
    const left = fitsRight ? x + 6 : Math.max(0, x - 6 - fault.flagWidth);
    // It touches a slanting cable with a corner, so as not to hide it.
    const slant = fault.to && fault.to.tier !== fault.from.tier ? fault.to.x - fault.from.x : 0;
    const drop =
      Math.abs(slant) < FLAG_PITCH
        ? 0
        : (Math.sign(slant) * (fitsRight ? 1 : -1) * FLAG_HEIGHT) / 2;
    const room = { left: left - 12, right: left + fault.flagWidth + 12, y: y + drop };
    const covers = (other) =>
      Math.abs(other.y - room.y) < FLAG_PITCH - 1 &&
      other.left < room.right &&
      room.left < other.right;
    const crosses = ({ stem }) =>
      stem && room.left < stem.x && stem.x < room.right && (stem.from - y) * (stem.to - y) < 0;
    if (!taken.some((other) => covers(other) || crosses(other))) {
      taken.push({ ...room, stem: !fault.to && { x, from: fault.from.tier.top, to: y } });
      fault.point = [x, y];
      fault.flag.attr("transform", `translate(${left},${room.y})`);
      fault.flag
        .append("circle")
        .attr("cx", x - left)
        .attr("cy", -drop)
        .attr("r", 4);
    }
  }
}

function markFault(strokes, fault) {
  const { from, to, hangs, culprit, severity } = fault;
  const [x, y] = fault.point ?? pointOf(fault, 0);
  const link = strokes
    .append("a")
    .datum(fault)
    .attr("class", severity)
    .classed("unlabelled", !fault.point)
    .attr("href", `#${fault.anchor}`)
    .attr("tabindex", -1);
  link
    .append("path")
    .attr("class", fault.part === "Cable" ? "faulty" : "pointer")
    .attr("d", to ? cablePath(from, to) : `M${x},${hangs ? from.tier.bottom : from.tier.top}V${y}`);
  if (!fault.point && !to) {
    addText(link, SEVERITY_SIGNS[severity], x, y + (hangs ? 9 : -2), "middle");
  }
  culprit?.shape.attr("class", `box blamed ${severity}`).raise();
  if (to && fault.point) for (const end of [from, to]) end.shape.classed("end", true);
}
