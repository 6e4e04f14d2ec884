"use strict";
// The canvas that every view draws on, with its colours and labels.

const COLORS = {
  folder: "#6ea8fe", file: "#4fd1c5", type: "#b392f9", function: "#8bd97c", value: "#9fb0c8",
  outside: "#55637a", changed: "#f5b94e", affected: "#ff7d90", possible: "#d9a7b0", removed: "#ff9d5c",
};
const FONT = getComputedStyle(document.body).fontFamily;
const SMALLEST_SCALE = 0.65;
const DIMMED = "#1a2332", BRIGHT = "#a9c7f5";

function category(node) {
  if (node.changed || node.affected || node.tests) return node.changed ? "changed" : "affected";
  if (!isSymbol(node)) return node.kind;
  return TYPES.has(node.kind) ? "type" : ["variable", "field"].includes(node.kind) ? "value" : "function";
}
const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const tail = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);
/** A name that is too long loses its parameter types, then its owners, then its end. */
function abridged(node, most) {
  const bare = titleOf(node).replace(/\([^()]+\)/g, "(…)");
  const last = node.name ? bare.split(".").pop() : bare;
  return [titleOf(node), bare].find((name) => name.length <= most) ?? clip(last, most);
}
const titleOf = (node) => node.name ?? node.label;

const network = new vis.Network($("canvas"), {}, {
  layout: { randomSeed: 1, improvedLayout: false },
  physics: { enabled: false },
  interaction: { hover: true, hoverConnectedEdges: false, selectConnectedEdges: false },
  nodes: { font: { face: FONT, size: 13, color: "#e3e9f2" }, labelHighlightBold: false },
  edges: { arrows: { to: { enabled: true, scaleFactor: 0.5 } }, arrowStrikethrough: false, chosen: false },
});
/** What is on the canvas: `nodes` by the numbers that vis-network knows them by. */
let drawn = { nodes: [], edges: new vis.DataSet() };

function tint(color, strength = 0.45) {
  const mixed = (part) => `#${[1, 3, 5].map((at, channel) => {
    const value = parseInt(color.slice(at, at + 2), 16) * part + [15, 21, 31][channel] * (1 - part);
    return Math.round(value).toString(16).padStart(2, "0");
  }).join("")}`;
  const lit = { background: mixed(strength * 1.8), border: "#ffffff" };
  return { background: mixed(strength), border: color, highlight: lit, hover: lit };
}

function show(nodes, shapes, edges) {
  const colors = new Set(shapes.map((shape) => shape.color.border));
  drawn = { nodes, colors, edges: new vis.DataSet(edges.map((edge) => ({ ...edge, resting: edge.color }))) };
  network.setData({ nodes: shapes, edges: drawn.edges });
  network.redraw(); // measures the labels, which fitting needs
  fit();
}

/** A picture is never shrunk until its labels cannot be read. What is left over is dragged into view. */
function fit() {
  network.fit({ minZoomLevel: SMALLEST_SCALE, maxZoomLevel: 1.1 });
  $("more").hidden = network.getScale() > SMALLEST_SCALE;
}

/** Brings out all the edges of one drawn node, or with none, puts them back. */
function highlight(id) {
  drawn.edges.update(drawn.edges.map((edge) => {
    const touches = parseInt(edge.from) === id || parseInt(edge.to) === id;
    const color = id === undefined ? edge.resting : { color: touches ? BRIGHT : DIMMED, opacity: 1 };
    return { id: edge.id, hidden: !touches && !edge.isMain, color };
  }));
}
