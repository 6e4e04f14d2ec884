"use strict";
// The view of what a folder, a file or a type holds, as a cloud of dots.

const MOST_OUTSIDE = 6, PIXELS_A_NODE = 24000;

/** How many edges join each pair of groups. `groupOf` gives the group of a file or a symbol. */
function bundles(groupOf) {
  const groups = new Map(numbered.map((node) => [node, sizeOf(node) && groupOf(node)]));
  const weights = new Map();
  eachEdge((source, target, kind) => {
    // A type can fit an interface that it has never heard of. A real tie has an import or a use too.
    if (kind === "implements" || kind === "overrides") return;
    const from = groups.get(source), to = groups.get(target);
    if (!from || !to || from === to) return;
    if (!weights.has(from)) weights.set(from, new Map());
    weights.get(from).set(to, (weights.get(from).get(to) ?? 0) + 1);
  });
  const links = [...weights].flatMap(([from, targets]) => [...targets].map(([to, weight]) => ({ from, to, weight })));
  return links.sort((a, b) => b.weight - a.weight);
}

/** What a folder, a file or a type holds, with the parts outside it that it is most tied to. */
function drawInside(container) {
  showOnly($("canvas"));
  const path = new Set(ancestry(container));
  const links = bundles((node) => {
    while (node.parent && !path.has(node.parent)) node = node.parent;
    return !path.has(node) && node;
  }).filter(({ from, to }) => from.parent === container || to.parent === container);

  const ties = new Map();
  for (const { from, to, weight } of links) {
    for (const end of [from, to]) ties.set(end, (ties.get(end) ?? 0) + weight);
  }
  const urgency = (node) => (node.changed ? 2e9 : node.affected ? 1e9 : 0) + (ties.get(node) ?? 0) + sizeOf(node);
  const held = childrenOf(container);
  const room = Math.round(($("canvas").clientWidth * $("canvas").clientHeight) / PIXELS_A_NODE);
  const inside = held.sort((a, b) => urgency(b) - urgency(a)).slice(0, Math.min(Math.max(room, 8), 60));
  const outside = [...ties.keys()].filter((node) => node.parent !== container);
  outside.sort((a, b) => ties.get(b) - ties.get(a)).splice(container === home() ? 0 : Math.min(MOST_OUTSIDE, room / 3));
  drawCloud(inside, outside, links);
  const parts = held.length > inside.length ? `The ${inside.length} most connected of ${number(held.length)}. ` : "";
  const visible = drawn.edges.get().filter((edge) => edge.isMain).length;
  return `${parts}${visible} of ${count(links.length, "tie")} drawn. An arrow means "uses", and a size the amount of code.`;
}

/** `java/org/acme/shop` is `java/…/shop`. */
const folded = (node) => (node.kind === "folder" ? node.label.replace(/\/.+\/.+\//, "/…/") : node.label);

function drawCloud(inside, outside, allLinks) {
  const nodes = [...inside, ...outside];
  const ids = new Map(nodes.map((node, id) => [node, id]));
  const links = allLinks.filter(({ from, to }) => ids.has(from) && ids.has(to));
  const bulk = (node) => (isSymbol(node) ? node.lines : sizeOf(node));
  const largest = Math.max(8, ...inside.map(bulk));
  const dots = nodes.map((node, id) => {
    const isOutside = id >= inside.length;
    const label = brief(isOutside ? node.name ?? lastSteps(node.id) : folded(node)) + (node.kind === "folder" ? "/" : "");
    const paint = painted(isOutside ? "outside" : colorOf(node), 0.45);
    const size = isOutside ? 8 : 6 + 26 * Math.sqrt(bulk(node) / largest);
    const font = { color: themed(isOutside ? "soft" : "text"), strokeWidth: 4, strokeColor: themed("page") };
    return { id, label, size, font, shape: isOutside ? "diamond" : "dot", borderWidth: 1.5, ...paint };
  });

  // Each node keeps its heaviest edges. The others appear when it is selected.
  const outgoing = nodes.map(() => 0), incoming = nodes.map(() => 0);
  const quota = links.length <= 40 ? Infinity : 2;
  const edges = links.map(({ from, to, weight }, id) => {
    const [a, b] = [ids.get(from), ids.get(to)];
    const isMain = (outgoing[a]++ < (a < inside.length ? quota : 1)) | (incoming[b]++ < 1);
    const width = 0.8 + 3.2 * Math.sqrt((weight - 1) / links[0].weight);
    const smooth = { type: "curvedCW", roundness: 0.1 };
    const color = { color: dots[a].color.border, opacity: 0.4 };
    return { id, from: a, to: b, width, isMain, hidden: !isMain, smooth, color };
  });
  arrange(dots, edges.filter((edge) => edge.isMain));
  show(nodes, dots, edges);
}

/** Lets springs place the dots, then spreads them over the canvas so that no labels collide. */
function arrange(dots, edges) {
  const { clientWidth, clientHeight } = $("canvas");
  const springs = edges.map(({ from, to }) => ({ from, to, smooth: false }));
  const start = (id) => ({ id, x: 40 * Math.sqrt(id) * Math.cos(id * 2.4), y: 40 * Math.sqrt(id) * Math.sin(id * 2.4) });
  network.setData({ nodes: dots.map(({ id }) => start(id)), edges: springs });
  network.setOptions({ physics: { enabled: true, solver: "forceAtlas2Based", stabilization: false } });
  // `stabilize` runs these same ticks, but across timers, and a view is drawn in one step.
  for (let tick = 0; tick < 250; tick++) network.physics.physicsTick();
  const placed = network.getPositions();
  network.setOptions({ physics: { enabled: false } });

  const share = Math.min(1, 0.3 + dots.length / 22);
  for (const [axis, room] of [["x", clientWidth - 200], ["y", clientHeight - 130]]) {
    const ranked = [...dots].sort((a, b) => placed[a.id][axis] - placed[b.id][axis]);
    ranked.forEach((dot, rank) => (dot[axis] = ((rank + 0.5) / dots.length - 0.5) * room * share));
  }
  const halfWidth = (dot) => Math.max(dot.size, dot.label.length * 3.6) + 12;
  for (let round = 0; round < 80; round++) {
    for (const a of dots) {
      for (const b of dots.slice(a.id + 1)) {
        const overlap = {
          x: halfWidth(a) + halfWidth(b) - Math.abs(a.x - b.x),
          y: a.size + b.size + 40 - Math.abs(a.y - b.y),
        };
        if (overlap.x <= 0 || overlap.y <= 0) continue;
        const axis = overlap.x < 2 * overlap.y ? "x" : "y";
        const push = overlap[axis] * (a[axis] < b[axis] ? 0.5 : -0.5);
        a[axis] -= push;
        b[axis] += push;
      }
    }
  }
}

/** The parts outside a folder that use it, and that it uses, the closest ties first. */
function tiesOf(folder) {
  const path = new Set(ancestry(folder));
  const links = bundles((node) => {
    while (node !== folder && node.parent && (node.parent === folder || !path.has(node.parent))) node = node.parent;
    return node;
  });
  return {
    users: links.filter((link) => link.to === folder).map((link) => link.from),
    used: links.filter((link) => link.from === folder).map((link) => link.to),
  };
}
