import { addLine, addSvg, addText, addTips, CHARACTER_WIDTH, shorten } from "./frame.js";

// By Standing.Level, the sign that a cell bears: lines through points of a 10 by 10 square.
const SIGNS = {
  USUAL: [],
  LOWER: ["4,5 6,5"],
  RECOVERED: ["2.5,5.5 4.5,7.5 7.5,3"],
  UNMEASURED: ["2,5 8,5"],
  MISSED: ["2,8 8,2"],
  SLOW: ["2,3 5,7.5 8,3"],
  FAILED: ["2,2 8,8", "2,8 8,2"],
};
const BAD_LEVELS = new Set(["UNMEASURED", "MISSED", "SLOW", "FAILED"]);
const LARGEST_CELL = 72;
const CELL_WITH_FIGURE = 40;
const SMALLEST_SIGN = 11;
const LABEL_PITCH = 13;
const MOST_SUSPECT_ROWS = 12;

/** Draws Chart.HeatMap. All cells of a level are one path, so thousands draw at once. */
export function drawHeatMap(parent, chart, width) {
  const cells = chart.cells.map(
    ([row, column, level, client, server, workload, figure, percent]) => ({
      row,
      column,
      level,
      client: chart.ports[client],
      server: chart.ports[server],
      workload,
      figure,
      percent,
    }),
  );
  const longest = d3.max(chart.blocks, (name) => withoutDomain(name).length);
  const margin = Math.min(width / 2.7, 130, CHARACTER_WIDTH * longest + 12);
  const size = Math.min(LARGEST_CELL, (width - margin - 6) / chart.blocks.length);
  const side = size * chart.blocks.length;
  const svg = addSvg(parent, width, margin + side + 6);
  const field = svg.append("g").attr("transform", `translate(${margin},${margin})`);
  field.append("rect").attr("class", "field").attr("width", side).attr("height", side);

  addNames(field, chart, { size, side, room: margin - 8 });
  for (const level of Object.keys(SIGNS)) {
    const alike = cells.filter((cell) => cell.level === level);
    // A few bad cells among thousands are drawn over their neighbours, large enough to be seen.
    const drawn =
      BAD_LEVELS.has(level) && alike.length <= chart.blocks.length / 2
        ? Math.max(size, SMALLEST_SIGN)
        : size;
    const corner = (block) => block * size - (drawn - size) / 2;
    if (alike.length > 0)
      addCells(
        field,
        level,
        alike.map((cell) => [corner(cell.column), corner(cell.row)]),
        drawn,
      );
  }
  if (size >= CELL_WITH_FIGURE) {
    // A figure of another workload would not compare with its neighbours.
    for (const cell of cells.filter((each) => each.workload === 0)) {
      addText(
        field,
        cell.figure,
        (cell.column + 0.5) * size,
        (cell.row + 0.5) * size + 6,
        null,
      ).attr("class", BAD_LEVELS.has(cell.level) ? "value bad" : "value");
    }
  }
  addTips(svg, (px, py) => {
    const distance = (cell) =>
      Math.hypot(margin + (cell.column + 0.5) * size - px, margin + (cell.row + 0.5) * size - py);
    const nearest = d3.least(cells, distance);
    return distance(nearest) < Math.max(10, 0.7 * size) ? describe(nearest, chart, parent) : null;
  });
}

/** Puts a sample cell before an entry of the legend. */
export function drawKey(item) {
  addCells(addSvg(item, 17, 17).lower(), item.dataset.level, [[0, 0]], 17);
}

function addCells(parent, level, corners, size) {
  const edge = size - (size > 6 ? 1 : 0);
  const squares = corners.map(([x, y]) => `M${x},${y}h${edge}v${edge}h${-edge}z`);
  parent.append("path").attr("class", `cells ${level}`).attr("d", squares.join(""));

  if (size < SMALLEST_SIGN && !BAD_LEVELS.has(level)) return;
  const hasFigure = size >= CELL_WITH_FIGURE && level !== "FAILED" && level !== "UNMEASURED";
  const unit = (hasFigure ? 15 : edge) / 10;
  const lines = SIGNS[level].map((line) => line.split(" ").map((point) => point.split(",")));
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
    .attr("class", BAD_LEVELS.has(level) ? "sign bad" : "sign")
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
  const suspects = inBlocks.size > MOST_SUSPECT_ROWS ? new Map() : inBlocks;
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

/** The domain is the same for all, and would crowd out what tells nodes apart. */
function withoutDomain(node) {
  return node.replace(/\.[a-z].*/, "");
}

function describe(cell, chart, parent) {
  const words = parent.closest(".panel").querySelector(`[data-level="${cell.level}"]`)
    .dataset.words;
  return [
    cell.client === cell.server ? cell.client : `${cell.client} → ${cell.server}`,
    chart.workloads[cell.workload],
    cell.figure ? `${cell.figure} ${chart.unit}, ${cell.percent}% of the median: ${words}` : words,
  ].join("\n");
}
