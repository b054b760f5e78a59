import { drawCurve } from "./curve.js";
import { drawFabric } from "./fabric.js";
import { drawHeatMap, drawKey } from "./heatmap.js";
import { drawLanes } from "./lanes.js";
import { drawPortKey, drawPortMap } from "./ports.js";
import { drawBars, drawHistogram } from "./spread.js";

const DRAWERS = {
  Curve: drawCurve,
  Lanes: drawLanes,
  Bars: drawBars,
  Histogram: drawHistogram,
  HeatMap: drawHeatMap,
  PortMap: drawPortMap,
  FabricMap: drawFabric,
};

/** Draws a chart at the width that it has, unless it is hidden or was drawn at that width. */
function draw(element) {
  const width = element.clientWidth;
  if (width === 0 || Number(element.dataset.width) === width) return;
  element.dataset.width = width;
  element.replaceChildren();
  const chart = JSON.parse(element.dataset.chart);
  DRAWERS[chart.kind](element, chart, width);
}

function drawAll() {
  document.querySelectorAll(".chart").forEach(draw);
}

/** Shows the heat maps of one test at a time, and at first those with the most abnormal pairs. */
function addTabs(panels) {
  const abnormalPairs = (panel) => Number(panel.dataset.abnormalPairs);
  const tabs = d3
    .select(".tabs")
    .selectAll("button")
    .data(panels)
    .join("button")
    .attr("type", "button")
    .text(
      (panel) =>
        panel.dataset.test + (abnormalPairs(panel) > 0 ? ` · ${abnormalPairs(panel)} short` : ""),
    )
    .on("click", (_, panel) => show(panel));
  function show(chosen) {
    tabs.attr("aria-pressed", (panel) => panel === chosen);
    for (const panel of panels) panel.hidden = panel !== chosen;
    drawAll();
  }
  show(d3.greatest(panels, abnormalPairs));
}

document.querySelectorAll("[data-grade]").forEach(drawKey);
document.querySelectorAll("[data-state]").forEach(drawPortKey);
addTabs([...document.querySelectorAll(".panel")]);
// Drawing may bring in a scroll bar, which narrows the page.
drawAll();
addEventListener("resize", drawAll);
addEventListener("toggle", drawAll, { capture: true });
// Paper has neither tips nor clicks, so all that names a fault is unfolded.
addEventListener("beforeprint", () => d3.selectAll(".faults, #folded-faults").attr("open", ""));
// Not every browser unfolds the finding that a link leads to.
addEventListener("hashchange", () => {
  const target = document.querySelector(".finding:target, details:target");
  target?.closest("details")?.setAttribute("open", "");
  target?.scrollIntoView();
});
