import {
  addLine,
  addSvg,
  addText,
  addTips,
  CHARACTER_WIDTH,
  shorten,
  withoutDomain,
} from "./frame.js";

// The sign in a cell of each Grade: lines through points of a 10 by 10 square.
const DASH = ["2,5 8,5"];
const EXCLAMATION = ["5,2 5,6", "5,7.8 5,8"];
const SIGNS = {
  Ok: [],
  Tolerated: ["4,5 6,5"],
  Recovered: ["2.5,5.5 4.5,7.5 7.5,3"],
  Shared: ["3,4 7,4", "3,6 7,6"],
  NotCompared: ["4,4 6,4 6,6 4,6 4,4"],
  Ungraded: ["4,4 6,4 6,6 4,6 4,4"],
  Busy: ["4,3 4,7", "6,3 6,7"],
  Invalid: DASH,
  NotMeasured: DASH,
  Disturbed: EXCLAMATION,
  Unconfirmed: EXCLAMATION,
  BelowBaseline: ["2,2 8,8"],
  BelowThreshold: ["2,8 8,2"],
  Slow: ["2,3 5,7.5 8,3"],
  Failed: ["2,2 8,8", "2,8 8,2"],
};
const WITHOUT_FIGURE = new Set(["Busy", "Invalid", "NotMeasured", "Failed"]);
const MAX_CELL = 72;
const CELL_WITH_FIGURE = 40;
const MIN_SIGN = 11;
const LABEL_PITCH = 13;
const MAX_SUSPECT_ROWS = 12;

/** Draws Chart.HeatMap. All cells of a grade are one path, so thousands draw at once. */
export function drawHeatMap(parent, chart, width) {
  // The legend's entries, from the best grade to the worst: { grade, words, abnormal }.
  const keys = [...parent.closest(".panel").querySelectorAll("[data-grade]")].map(
    (item) => item.dataset,
  );
  const cells = chart.cells.map(
    ([row, column, grade, client, server, workload, figure, percent, retest]) => ({
      row,
      column,
      key: keys.find((key) => key.grade === grade),
      client: chart.ports[client],
      server: chart.ports[server],
      workload,
      figure,
      percent,
      retest,
    }),
  );
  const longest = d3.max(chart.blocks, (name) => withoutDomain(name).length);
  const margin = Math.min(width / 2.7, 130, CHARACTER_WIDTH * longest + 12);
  const size = Math.min(MAX_CELL, (width - margin - 6) / chart.blocks.length);
  const side = size * chart.blocks.length;
  const svg = addSvg(parent, width, margin + side + 6);
  const field = svg.append("g").attr("transform", `translate(${margin},${margin})`);
  field.append("rect").attr("class", "field").attr("width", side).attr("height", side);

  addNames(field, chart, { size, side, room: margin - 8 });
  for (const key of keys) {
    const alike = cells.filter((cell) => cell.key === key);
    // A few abnormal cells among thousands are drawn over their neighbours, large enough to be seen.
    const drawn =
      key.abnormal && alike.length <= chart.blocks.length / 2 ? Math.max(size, MIN_SIGN) : size;
    const corner = (block) => block * size - (drawn - size) / 2;
    if (alike.length > 0)
      addCells(
        field,
        key,
        alike.map((cell) => [corner(cell.column), corner(cell.row)]),
        drawn,
      );
  }
  if (size >= CELL_WITH_FIGURE) {
    // A figure of another workload would not compare with its neighbours.
    for (const cell of cells.filter((each) => each.figure && each.workload === 0)) {
      addText(
        field,
        cell.retest ? `${cell.figure}*` : cell.figure,
        (cell.column + 0.5) * size,
        (cell.row + 0.5) * size + 6,
        null,
      ).attr("class", cell.key.abnormal ? "value bad" : "value");
    }
  }
  addTips(svg, (px, py) => {
    const distance = (cell) =>
      Math.hypot(margin + (cell.column + 0.5) * size - px, margin + (cell.row + 0.5) * size - py);
    const nearest = d3.least(cells, distance);
    return distance(nearest) < Math.max(10, 0.7 * size) ? describe(nearest, chart) : null;
  });
}

/** Puts a sample cell before an entry of the legend. */
export function drawKey(item) {
  addCells(addSvg(item, 17, 17).lower(), item.dataset, [[0, 0]], 17);
}

function addCells(parent, { grade, abnormal }, corners, size) {
  const edge = size - (size > 6 ? 1 : 0);
  const squares = corners.map(([x, y]) => `M${x},${y}h${edge}v${edge}h${-edge}z`);
  parent.append("path").attr("class", `cells grade-${grade}`).attr("d", squares.join(""));

  if (size < MIN_SIGN && !abnormal) return;
  const hasFigure = size >= CELL_WITH_FIGURE && !WITHOUT_FIGURE.has(grade);
  const unit = (hasFigure ? 15 : edge) / 10;
  const lines = SIGNS[grade].map((line) => line.split(" ").map((point) => point.split(",")));
  const strokes = corners.flatMap(([x, y]) =>
    lines.map(
      d3.line(
        ([right]) => x + right * unit,
        ([, down]) => y + down * unit,
      ),
    ),
  );
  parent
    .append("path")
    .attr("class", abnormal ? "sign bad" : "sign")
    .attr("stroke-width", Math.min(1.6, size / 6))
    .attr("d", strokes.join(""));
}

/** Names the suspects' rows and columns, and as many others as there is room for. */
function addNames(field, { blocks, suspects: blamed }, { size, side, room }) {
  const inBlocks = d3.rollup(
    blamed,
    (all) => withoutDomain(all[0].node) + (all.length > 1 ? ` +${all.length - 1}` : ""),
    (each) => each.block,
  );
  const suspects = inBlocks.size > MAX_SUSPECT_ROWS ? new Map() : inBlocks;
  const pitch = Math.ceil((size < LABEL_PITCH ? 2 * LABEL_PITCH : LABEL_PITCH) / size);
  const named = [];
  for (const block of [...suspects.keys(), ...d3.range(0, blocks.length, pitch)]) {
    if (named.some((other) => Math.abs(other - block) * size < LABEL_PITCH - 1)) continue;
    named.push(block);
    const middle = (block + 0.5) * size;
    const name = shorten(suspects.get(block) ?? withoutDomain(blocks[block]), room);
    const kind = suspects.has(block) ? "suspect" : null;
    addText(field, name, -5, middle + 4, "end").attr("class", kind);
    addText(field, name, 5, middle + 4)
      .attr("class", kind)
      .attr("transform", "rotate(-90)");
    if (suspects.has(block) && size < CELL_WITH_FIGURE) {
      addLine(field, "guide", [0, middle], [side, middle]);
      addLine(field, "guide", [middle, 0], [middle, side]);
    }
  }
}

function describe(cell, chart) {
  const pair = cell.client === cell.server ? cell.client : `${cell.client} → ${cell.server}`;
  const share = cell.percent ? `, ${cell.percent} of the reference` : "";
  return [
    cell.retest ? `${pair} (retest)` : pair,
    chart.workloads[cell.workload],
    cell.figure ? `${cell.figure} ${chart.unit}${share}: ${cell.key.words}` : cell.key.words,
  ].join("\n");
}
