// Where the boxes of Chart.FabricMap stand, and the way of a cable between two.

import { CHARACTER_WIDTH } from "./frame.js";

export const TIER_NAME_WIDTH = 92;
const MIN_PITCH_WITH_NAME = 14;
const BOX_HEIGHT = 26;
const MAX_UPRIGHT_HEIGHT = 160;
const POD_GAP = 14;

export function boxesOf({ pods }, { boxes }) {
  return boxes.slice(pods[0][0], pods.at(-1)[1] + 1);
}

/** Spreads a tier over the width. Its names lie flat if they fit, else stand upright, else go. */
export function placeRow(tier, chart, width) {
  const boxes = boxesOf(tier, chart);
  const gap = Math.min(POD_GAP, width / 8 / tier.pods.length);
  tier.pitch = (width - gap * (tier.pods.length - 1)) / boxes.length;
  const nameWidth = 14 + CHARACTER_WIDTH * d3.max(boxes, (box) => box.name.length);
  tier.flat = tier.pitch >= Math.min(nameWidth + 4, MAX_UPRIGHT_HEIGHT);
  tier.upright = !tier.flat && tier.pitch >= MIN_PITCH_WITH_NAME;
  tier.height = tier.upright ? Math.min(nameWidth, MAX_UPRIGHT_HEIGHT) : BOX_HEIGHT;
  tier.boxWidth = Math.min(tier.pitch - (tier.pitch > 8 ? 3 : 1), tier.flat ? nameWidth + 10 : 26);
  tier.pods.forEach(([first, last], pod) => {
    for (const index of d3.range(first, last + 1)) {
      const x = TIER_NAME_WIDTH + (index - tier.pods[0][0] + 0.5) * tier.pitch + pod * gap;
      Object.assign(chart.boxes[index], { tier, x });
    }
  });
}

/** The way of a cable between two boxes: straight to another tier, and an arc within one. */
export function cablePath(one, other) {
  const [lower, upper] = one.tier.top >= other.tier.top ? [one, other] : [other, one];
  const { top } = lower.tier;
  return lower.tier === upper.tier
    ? `M${lower.x},${top}Q${(lower.x + upper.x) / 2},${top - 80} ${upper.x},${top}`
    : `M${lower.x},${top}L${upper.x},${upper.tier.bottom}`;
}
