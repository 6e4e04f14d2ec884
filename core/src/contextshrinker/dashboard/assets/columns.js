"use strict";
// The views that stand boxes in columns. They are HTML, so that a long name wraps and is never cut off.

const MOST_ROWS = 15, FEWEST_ROWS = 5;

/** One symbol, with what uses it on the left and what it uses on the right. */
function drawAround(center) {
  const related = relations(center);
  // A call goes from a method to its overrides, against the direction of that edge.
  [related.in.overrides, related.out.overrides] = [related.out.overrides ?? [], related.in.overrides ?? []];
  const [users, used] = [related.in, related.out].map((byKind) => {
    const kinds = new Map();
    for (const [kind, others] of Object.entries(byKind)) {
      for (const other of others) if (other !== center && sizeOf(other) && !kinds.has(other)) kinds.set(other, kind);
    }
    return kinds;
  });
  const links = [
    ...[...users].map(([from, kind]) => ({ from, to: center, dashes: kind !== "calls" })),
    ...[...used].map(([to, kind]) => ({ from: center, to, dashes: kind !== "calls" })),
  ];
  const left = drawColumns([[...users.keys()], [center], [...used.keys()]], links, { headings: ["Its users", "", "What it uses"], center });
  if (!links.length) return "No proven edge leads here or from here.";
  return `A solid arrow is a proven call, and a dashed one any other use.${left ? ` ${number(left)} more in the card.` : ""}`;
}

/** Stands the first nodes of each column in it: as many as fit, or failing that a few to scroll through. */
function standBoxes(columns, headings) {
  showOnly($("columns"));
  for (let rows = MOST_ROWS; ; rows--) {
    const boxes = columns.flatMap((column, step) => column.slice(0, rows).map((node) => ({ node, step, element: box(node) })));
    const stacks = [...Map.groupBy(boxes, (placed) => placed.step)].map(([step, stack]) => {
      const omitted = columns[step].length - stack.length;
      return el(".column", el("h3", headings[step]),
        el(".boxes", stack.map((placed) => placed.element), omitted > 0 && el("small.soft", `and ${number(omitted)} more`)));
    });
    const board = el(".board", stacks);
    fill($("columns"), board);
    if (board.offsetHeight <= $("columns").clientHeight || rows === FEWEST_ROWS) return { board, boxes };
  }
}

/** Draws columns of nodes, and the links between those that there is room for. Gives how many are left out. */
function drawColumns(columns, links, { headings = [], center = null, mostArrows = Infinity }) {
  const { board, boxes } = standBoxes(columns, headings);
  drawn = { nodes: boxes.map((placed) => placed.node), categories: new Set(boxes.map(({ node }) => colorOf(node))) };

  const places = Map.groupBy(boxes, (placed) => placed.node), arrows = [];
  for (const link of links) {
    // A node may stand on both sides, and then the arrow that runs to the right is meant.
    const from = places.get(link.from)?.[0], to = places.get(link.to)?.at(-1);
    if (!from || !to || from.step === to.step || arrows.filter((other) => other.from === from).length >= mostArrows) continue;
    arrows.push({ from, to, path: arrow(from.element, to.element, link.dashes) });
  }
  const head = svg("marker", { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 5, markerHeight: 5, orient: "auto" },
    svg("polygon", { points: "0,0 8,4 0,8" }));
  board.prepend(svg("svg", {}, head, arrows.map(({ path }) => path)));
  board.onclick = ({ target }) => {
    const chosen = boxes.find((placed) => placed.element.contains(target));
    for (const { from, to, path } of arrows) path.classList.toggle("lit", from === chosen || to === chosen);
    select(chosen?.node);
  };
  const middle = places.get(center)?.[0].element;
  middle?.classList.add("center");
  if (middle) $("columns").scrollLeft = middle.offsetLeft + (middle.offsetWidth - $("columns").clientWidth) / 2;
  return columns.flat().length - boxes.length;
}

/** A node's own name, under that of what holds it. */
function box(node) {
  const isMember = isSymbol(node.parent) && node.kind !== "removed";
  const holder = isSymbol(node) && !isMember ? node.file.label : lastSteps(node.parent.label);
  const breakable = (name) => name.split(/(?<=[a-z\d])(?=[A-Z])|(?<=[_/])|(?=\.)/).map((part) => [part, el("wbr")]);
  const properties = { title: node.id, style: `--tone: var(--${colorOf(node)})`, ondblclick: () => (location.hash = linkTo(node)) };
  return el("button.box", properties, el("small", breakable(brief(holder))), el("span", breakable(brief(node.label))));
}

function arrow(from, to, isDashed) {
  const side = (box, other) => [box.offsetLeft + (other.offsetLeft > box.offsetLeft ? box.offsetWidth : 0), box.offsetTop + box.offsetHeight / 2];
  const [[x1, y1], [x2, y2]] = [side(from, to), side(to, from)], between = (x1 + x2) / 2;
  const lead = x2 - Math.sign(x2 - x1) * 6; // the last stretch is level, so that the head points at the box
  return svg("path", { d: `M${x1},${y1} C${between},${y1} ${between},${y2} ${lead},${y2} H${x2}`, class: isDashed ? "dashed" : "" });
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}
