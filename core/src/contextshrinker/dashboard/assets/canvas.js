"use strict";
// The canvas for clouds of dots, and the colours and labels of every picture.

/** Each is also the name of a colour in `theme.css`. */
const CATEGORIES = ["folder", "file", "type", "function", "value", "outside", "changed", "affected", "possible", "removed"];
const themed = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const FONT = getComputedStyle(document.body).fontFamily;

function category(node) {
  if (node.changed || node.affected || node.tests) return node.changed ? "changed" : "affected";
  if (!isSymbol(node)) return node.kind;
  return TYPES.has(node.kind) ? "type" : ["variable", "field"].includes(node.kind) ? "value" : "function";
}
const colorOf = (node) => node.state ?? category(node);
/** A name without its parameter types. */
const brief = (name) => name.replace(/\([^()]+\)(?=$|[.#])/g, "(…)");
const titleOf = (node) => node.name ?? node.label;

const network = new vis.Network($("canvas"), {}, {
  autoResize: false, // the page draws again instead
  layout: { randomSeed: 1, improvedLayout: false },
  physics: { enabled: false },
  interaction: { hover: true, hoverConnectedEdges: false, selectConnectedEdges: false },
  nodes: { font: { face: FONT, size: 13 }, labelHighlightBold: false },
  edges: { arrows: { to: { enabled: true, scaleFactor: 0.5 } }, arrowStrikethrough: false, chosen: false },
});
/** What is in the picture. On the canvas, vis-network knows each of the `nodes` by its index. */
let drawn = { nodes: [], edges: new vis.DataSet() };

/** How a shape of some category looks: its colour, mixed into the page's. */
function painted(kind, strength) {
  const channel = (name, at) => parseInt(themed(name).slice(at, at + 2), 16);
  const mixed = (part) => `rgb(${[1, 3, 5].map((at) => Math.round(channel(kind, at) * part + channel("page", at) * (1 - part)))})`;
  const lit = { background: mixed(strength * 1.8), border: themed("text") };
  return { kind, color: { background: mixed(strength), border: themed(kind), highlight: lit, hover: lit } };
}

/** The picture is either on the canvas or in columns. */
function showOnly(surface) {
  for (const id of ["canvas", "columns"]) $(id).hidden = $(id) !== surface;
}

function show(nodes, shapes, edges) {
  const categories = new Set(shapes.map((shape) => shape.kind));
  drawn = { nodes, categories, edges: new vis.DataSet(edges.map((edge) => ({ ...edge, resting: edge.color }))) };
  network.setData({ nodes: shapes, edges: drawn.edges });
  network.setSize("100%", "100%");
  network.redraw(); // measures the labels, which fitting needs
  network.fit({ maxZoomLevel: 1.1 });
}

/** Brings out all the edges of one drawn node, or with none, puts them back. */
function highlight(id) {
  drawn.edges.update(drawn.edges.map((edge) => {
    const touches = parseInt(edge.from) === id || parseInt(edge.to) === id;
    const color = id === undefined ? edge.resting : { color: themed(touches ? "accent" : "line"), opacity: 1 };
    return { id: edge.id, hidden: !touches && !edge.isMain, color };
  }));
}
