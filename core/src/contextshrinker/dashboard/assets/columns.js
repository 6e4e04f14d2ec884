"use strict";
// The views that stand boxes in columns.

const MOST_ROWS = 15;

/** One symbol, with what uses it on the left and what it uses on the right. */
function drawAround(center) {
  const related = relations(center);
  // A call goes from a method to its overrides, against the direction of that edge.
  [related.in.overrides, related.out.overrides] = [related.out.overrides ?? [], related.in.overrides ?? []];
  const nodes = [center], edges = [];
  const middle = box(center, 0, 0, 0, Math.min(Math.max(titleOf(center).length + 2, 14), 34));
  const boxes = [{ ...middle, borderWidth: 2.5, margin: { ...middle.margin, top: 14, bottom: 14 } }];
  const reach = Math.max(310, $("canvas").clientWidth / 2 - 170);
  let left = 0;
  for (const [direction, side] of [["in", -1], ["out", 1]]) {
    const kinds = new Map();
    for (const [kind, others] of Object.entries(related[direction])) {
      for (const other of others) if (sizeOf(other) && !kinds.has(other)) kinds.set(other, kind);
    }
    const column = [...kinds].slice(0, MOST_ROWS);
    left += kinds.size - column.length;
    column.forEach(([other, kind], row) => {
      const id = nodes.push(other) - 1;
      boxes.push(box(other, id, side * reach, (row - (column.length - 1) / 2) * 46, 32));
      edges.push({ from: side < 0 ? id : 0, to: side < 0 ? 0 : id, dashes: kind !== "calls" });
    });
  }
  showBoxes(nodes, boxes, edges);
  if (!edges.length) return "No proven edge leads here or from here.";
  return `Users on the left, used on the right. Solid lines are proven calls.${left ? ` ${number(left)} more in the card.` : ""}`;
}

/** Draws the first nodes of each column, and the links between those. Gives how many are left out. */
function drawColumns(columns, links) {
  const kept = columns.filter((column) => column.length).map((column) => column.slice(0, MOST_ROWS));
  const nodes = kept.flat(), ids = new Map(nodes.map((node, id) => [node, id]));
  const boxes = kept.flatMap((column, step) => column.map((node, row) =>
    box(node, ids.get(node), step * 250, (row - (column.length - 1) / 2) * 46, 24)));
  const edges = links.map((link) => ({ ...link, from: ids.get(link.from), to: ids.get(link.to) }));
  showBoxes(nodes, boxes, edges.filter(({ from, to }) => boxes[from] && boxes[to] && boxes[from].x !== boxes[to].x));
  return columns.flat().length - nodes.length;
}

function box(node, id, x, y, letters) {
  return {
    id, x, y, shape: "box", fixed: true, label: abridged(node, letters), widthConstraint: { minimum: letters * 7.2 },
    margin: { top: 6, bottom: 6, left: 10, right: 10 }, color: tint(COLORS[node.state ?? category(node)], 0.16),
  };
}

/** vis-network aims an edge at the middle of a node, so these join unseen points on the boxes' sides. */
function showBoxes(nodes, boxes, links) {
  const points = new Map();
  function side({ id, x, y, widthConstraint, margin }, other) {
    const direction = Math.sign(other.x - x), key = `${id} ${direction}`;
    const offset = direction * (widthConstraint.minimum / 2 + margin.left);
    points.set(key, { id: key, x: x + offset, y, shape: "dot", size: 0.1, fixed: true, color: { border: "transparent" } });
    return key;
  }
  const smooth = { type: "cubicBezier", forceDirection: "horizontal", roundness: 0.55 };
  const edges = links.map(({ from, to, dashes = false }, id) => ({
    id, from: side(boxes[from], boxes[to]), to: side(boxes[to], boxes[from]),
    dashes, smooth, isMain: true, color: { color: "#51658a" }, width: 1.3,
  }));
  show(nodes, [...boxes, ...points.values()], edges);
}
