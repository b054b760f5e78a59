import { addGrid, addRule, addSvg, addText, addTips, CHARACTER_WIDTH, shorten } from "./frame.js";

const RULE_LABEL_HEIGHT = 14;
const BAR_PITCH = 36;
const HISTOGRAM_HEIGHT = 150;

/** Draws Chart.Bars, each under its name. */
export function drawBars(parent, chart, width) {
  const top = 1.05 * d3.max([...chart.bars, ...chart.rules], (each) => each.value);
  const { svg, x, box } = addPlot(parent, chart, {
    width,
    left: 6,
    top,
    height: BAR_PITCH * chart.bars.length + 4,
  });
  chart.bars.forEach((bar, row) => {
    addBar(svg, box.left, box.top + BAR_PITCH * row + 19, x(bar.value) - box.left, 14).attr(
      "class",
      bar.grade ? `grade-${bar.grade}` : "bar",
    );
  });
  addUprightRules(svg, chart.rules, x, box);
  chart.bars.forEach((bar, row) => {
    const label = addText(svg, "", box.left + 3, box.top + BAR_PITCH * row + 14).attr(
      "class",
      "label",
    );
    label.append("tspan").attr("font-weight", "bold").text(bar.text);
    label
      .append("tspan")
      .attr("dx", 8)
      .text(shorten(bar.label, width - CHARACTER_WIDTH * (bar.text.length + 4)));
  });
  addTips(svg, (_, py) => {
    const bar = chart.bars[Math.floor((py - box.top) / BAR_PITCH)];
    return bar && `${bar.label}\n${bar.text}`;
  });
}

/** Draws Chart.Histogram. */
export function drawHistogram(parent, chart, width) {
  const { svg, x, box } = addPlot(parent, chart, {
    width,
    left: 48,
    top: chart.top,
    height: HISTOGRAM_HEIGHT,
  });
  const most = d3.max(chart.counts);
  const y = d3.scaleLog([0.5, most * 1.5], [box.bottom, box.top]);
  const decades = d3.range(0, Math.log10(most * 1.5)).map((power) => 10 ** power);
  addGrid(
    svg,
    d3.axisLeft(y).tickValues(decades).tickFormat(d3.format(",")),
    [box.left, 0],
    box.right - box.left,
  );
  const step = chart.top / chart.counts.length;
  chart.counts.forEach((count, at) => {
    if (count > 0) addBar(svg, x(at * step), y(count), x(step) - x(0) - 1, box.bottom - y(count));
  });
  addUprightRules(svg, chart.rules, x, box);
  const figure = d3.format(".4~r");
  addTips(svg, (px) => {
    const at = Math.floor(x.invert(px) / step);
    return chart.counts[at] > 0
      ? `${chart.counts[at]} from ${figure(at * step)} to ${figure((at + 1) * step)} ${chart.unit}`
      : null;
  });
}

/** A plot whose figures run from left to right, with a line above it for each rule's label. */
function addPlot(parent, chart, { width, left, top, height }) {
  const above = 4 + RULE_LABEL_HEIGHT * chart.rules.length;
  const box = { left, right: width - 14, top: above, bottom: above + height };
  const x = d3.scaleLinear([0, top], [box.left, box.right]);
  const svg = addSvg(parent, width, box.bottom + 34);
  addGrid(svg, d3.axisBottom(x).ticks(width / 90, ",~f"), [0, box.bottom], height);
  addText(svg, chart.unit, (box.left + box.right) / 2, box.bottom + 31, "middle");
  return { svg, x, box };
}

function addBar(svg, x, y, width, height) {
  return svg
    .append("rect")
    .attr("class", "bar")
    .attr("x", x)
    .attr("y", y)
    .attr("width", Math.max(1, width))
    .attr("height", height);
}

function addUprightRules(svg, rules, x, box) {
  const ranked = d3
    .sort(rules, (rule) => -rule.value)
    .map((rule, rank) => ({ rule, at: x(rule.value), top: RULE_LABEL_HEIGHT * rank + 2 }));
  for (const { rule, at, top } of ranked) addRule(svg, rule, [at, top], [at, box.bottom]);
  for (const { rule, at, top } of ranked) {
    const fitsLeft = at > CHARACTER_WIDTH * rule.label.length;
    addText(svg, rule.label, at + (fitsLeft ? -5 : 5), top + 9, fitsLeft ? "end" : "start").attr(
      "class",
      "label",
    );
  }
}
