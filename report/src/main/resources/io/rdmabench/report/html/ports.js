import { addSvg, addText, addTips, CHARACTER_WIDTH, shorten, withoutDomain } from "./frame.js";

const MIN_PORT_WIDTH = 4;
const MAX_PORT_WIDTH = 110;
const MAX_PORT_HEIGHT = 22;
const MIN_MARK_SIZE = 15;
const NAMES_HEIGHT = 17;
const BAND_GAP = 8;
const PORT_SIGNS = { Good: "", NotMeasured: "", InDoubt: "!", Faulty: "✕" };

/** Draws Chart.PortMap. The nodes wrap into bands, and a port with an entry is a link to it. */
export function drawPortMap(parent, chart, width) {
  const margin = Math.min(70, CHARACTER_WIDTH * d3.max(chart.rails, (rail) => rail.length) + 12);
  const room = width - margin - MIN_MARK_SIZE / 2;
  const bands = Math.ceil((chart.nodes.length * MIN_PORT_WIDTH) / room);
  const perBand = Math.ceil(chart.nodes.length / bands);
  const across = Math.min(MAX_PORT_WIDTH, room / perBand);
  const down = Math.min(MAX_PORT_HEIGHT, Math.max(across, bands > 1 ? 6 : 14));
  const bandHeight = NAMES_HEIGHT + down * chart.rails.length + BAND_GAP;
  const grid = {
    across,
    down,
    perBand,
    x: (node) => margin + (node % perBand) * across,
    y: (node, rail) => Math.floor(node / perBand) * bandHeight + NAMES_HEIGHT + rail * down,
  };
  const height = bands * bandHeight;
  const svg = addSvg(parent, width, height).attr("viewBox", [0, 0, width, height]);
  const marks = chart.marks.map(([node, rail, state, label, number, anchor, reasons]) => ({
    node,
    rail,
    state,
    label,
    number,
    anchor,
    reasons,
  }));
  addPorts(svg, chart, marks, grid);
  addAxes(svg, chart, marks, grid, width);
  addMarks(svg, chart, marks, grid);

  const byPort = d3.index(marks, (mark) => `${mark.node} ${mark.rail}`);
  addTips(svg, (px, py, target) => {
    const node = Math.floor(py / bandHeight) * perBand + Math.floor((px - margin) / across);
    const rail = Math.floor(((py % bandHeight) - NAMES_HEIGHT) / down);
    const mark = d3.select(target).datum() ?? byPort.get(`${node} ${rail}`);
    if (mark) return describePort(mark, chart);
    const isPort =
      px >= margin && px < margin + perBand * across && chart.nodes[node] && chart.rails[rail];
    return isPort ? describePort({ label: chart.nodes[node], rail, state: "Good" }, chart) : null;
  });
}

/** Puts a sample port before an entry of the legend. */
export function drawPortKey(item) {
  const { state } = item.dataset;
  const svg = addSvg(item, 17, 17).lower();
  svg.append("path").attr("class", `port-${state}`).attr("d", "M1,1h15v15h-15z");
  addPortSign(svg, PORT_SIGNS[state], state, 8.5, 8.5);
}

/** All ports of a state are one path, so thousands draw at once. */
function addPorts(svg, { nodes, rails }, marks, { x, y, across, down }) {
  const states = new Map(marks.map((mark) => [mark.node * rails.length + mark.rail, mark.state]));
  const gap = across > 12 ? 2 : 1;
  const ports = d3.cross(d3.range(nodes.length), d3.range(rails.length));
  const byState = d3.group(ports, (_, index) => states.get(index) ?? "Good");
  for (const [state, alike] of byState) {
    const boxes = alike.map(
      ([node, rail]) =>
        `M${x(node)},${y(node, rail)}h${across - gap}v${down - gap}h${gap - across}z`,
    );
    svg
      .append("path")
      .attr("class", `port-${state}`)
      .attr("stroke-width", across > 12 ? 1 : 0.5)
      .attr("d", boxes.join(""));
  }
}

/** Names the rails, the nodes that are at fault, and as many other nodes as there is room for. */
function addAxes(svg, { nodes, rails }, marks, { x, y, across, down, perBand }, width) {
  for (const first of d3.range(0, nodes.length, perBand)) {
    for (const rail of down >= 12 ? d3.range(rails.length) : new Set([0, rails.length - 1])) {
      const name = shorten(rails[rail], x(first) - 4);
      addText(svg, name, x(first) - 9, y(first, rail) + down / 2 + 3, "end");
    }
  }
  const faulty = new Set(marks.filter((mark) => mark.state === "Faulty").map((mark) => mark.node));
  const names = nodes.map((node) => shorten(withoutDomain(node), Math.max(across, 150)));
  const span = CHARACTER_WIDTH * d3.max(names, (name) => name.length) + 8;
  const pitch = span <= across ? 1 : Math.ceil((1.5 * span) / across);
  const regular = d3.range(nodes.length).filter((node) => (node % perBand) % pitch === 0);
  const placed = [];
  for (const node of [...faulty, ...regular]) {
    const middle = Math.min(x(node) + across / 2, width - span / 2);
    const top = y(node, 0);
    if (placed.some(([left, at]) => at === top && Math.abs(left - middle) < span - 1)) continue;
    placed.push([middle, top]);
    addText(svg, names[node], middle, top - 6, "middle").attr(
      "class",
      faulty.has(node) ? "suspect" : null,
    );
  }
}

/** The first port of each entry is drawn large enough to hold its number. */
function addMarks(svg, chart, marks, { x, y, across, down }) {
  const isRoomy = Math.min(across, down) >= MIN_MARK_SIZE - 2;
  const numbered = new Set();
  const shown = marks.filter((mark) => {
    const isFirst = mark.number > 0 && !numbered.has(mark.number);
    numbered.add(mark.number);
    return isFirst || (isRoomy && mark.state !== "NotMeasured");
  });
  for (const mark of d3.sort(shown, (each) => -each.number)) {
    const text = mark.number > 0 ? `${mark.number}` : PORT_SIGNS[mark.state];
    const wide = Math.max(across - 2, MIN_MARK_SIZE, CHARACTER_WIDTH * text.length + 4);
    const high = Math.max(down - 2, MIN_MARK_SIZE);
    const middle = [x(mark.node) + across / 2 - 1, y(mark.node, mark.rail) + down / 2 - 1];
    const group = svg.append(mark.anchor ? "a" : "g").datum(mark);
    if (mark.anchor)
      group.attr("href", `#${mark.anchor}`).attr("aria-label", describePort(mark, chart));
    group
      .append("path")
      .attr("class", `port-${mark.state}`)
      .attr("d", `M${middle[0] - wide / 2},${middle[1] - high / 2}h${wide}v${high}h${-wide}z`);
    addPortSign(group, text, mark.state, ...middle);
  }
}

function addPortSign(parent, text, state, x, y) {
  addText(parent, text, x, y + 4, null).attr("class", state === "Faulty" ? "value bad" : "value");
}

function describePort({ label, rail, state, reasons }, { rails }) {
  const { words } = document.querySelector(`[data-state="${state}"]`).dataset;
  return `${label}, ${rails[rail]}\n${words}${reasons ? `: ${reasons}` : ""}`;
}
