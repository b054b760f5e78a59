// What all charts share. Text reaches the page through text() alone, never as markup.

export const CHARACTER_WIDTH = 6.6;
export const PLOT_HEIGHT = 270;

export function addSvg(parent, width, height) {
  return d3.select(parent).append("svg").attr("width", width).attr("height", height);
}

export function addText(parent, text, x, y, anchor = "start") {
  return parent.append("text").attr("x", x).attr("y", y).attr("text-anchor", anchor).text(text);
}

export function addLine(parent, kind, [x1, y1], [x2, y2]) {
  return parent
    .append("line")
    .attr("class", kind)
    .attr("x1", x1)
    .attr("y1", y1)
    .attr("x2", x2)
    .attr("y2", y2);
}

export function addRule(parent, rule, from, to) {
  addLine(parent, rule.ceiling ? "rule ceiling" : "rule", from, to);
}

/** Draws an axis whose ticks run across the plot as its grid. */
export function addGrid(svg, axis, [x, y], length) {
  svg
    .append("g")
    .attr("class", "grid")
    .attr("transform", `translate(${x},${y})`)
    .call(axis.tickSize(-length).tickPadding(6));
}

/** Shortens a name in the middle, since names of one cluster differ at their ends. */
export function shorten(name, width) {
  const room = Math.floor(width / CHARACTER_WIDTH);
  if (name.length <= room) return name;
  const head = Math.floor((room - 1) / 3);
  return `${name.slice(0, head)}…${name.slice(head + 1 - room)}`;
}

/** The domain is the same for all, and would crowd out what tells nodes apart. */
export function withoutDomain(node) {
  return node.replace(/\.[a-z].*/, "");
}

/** Shows what tipAt says of the point and the element under the pointer, if it says anything. */
export function addTips(svg, tipAt) {
  const show = (event) =>
    showTip(tipAt(...d3.pointer(event), event.target), event.clientX, event.clientY);
  svg.on("pointermove pointerdown", show).on("pointerleave", () => showTip(null));
}

/** Shows a text beside a point of the window. With no text, it hides the last one. */
export function showTip(text, x, y) {
  const tip = document.getElementById("tip");
  tip.hidden = !text;
  tip.textContent = text ?? "";
  if (!text) return;
  const above = y - tip.offsetHeight - 10;
  tip.style.left = `${Math.min(x + 12, document.documentElement.clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${above < 0 ? y + 24 : above}px`;
}
