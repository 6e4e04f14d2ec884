"use strict";
// The application in layers, and the whole way of one route or component through them.

const MODEL_FILE = /(^|[/._-])(models?|entit(y|ies)|schemas?|repo|repositor(y|ies)|dao|dtos?|domain)([/._-]|$)|Repository\./i;
const PAGE_FILE = /\.([jt]sx|vue|svelte|astro|html?|erb|component\.ts|blade\.php)$/;
const SCRIPT_FILE = /\.[cm]?[jt]s$/;
const LAYERS = ["Pages", "Clients", "Routes", "Services", "Tasks", "Models"], ROUTES = 2;
const LEADING_FILES = 8;
const MOST_STEPS = 3;

const handlers = () => numbered.filter((node) => node.routes && !node.isTest);
const holdsCode = (node) => ["function", "method", "constructor", "variable", "field"].includes(node.kind);
/** A function inside another that nothing here calls: a library runs it for the one around it. */
const isCallback = (node) => isSymbol(node) && holdsCode(node) && holdsCode(node.parent) && !node.in?.calls;
const callees = (node) => [...ends(node, "out", "calls", "sends"), ...ends(node, "in", "overrides"), ...node.children.filter(isCallback)];
const callers = (node) => [...ends(node, "in", "calls", "sends"), ...callersByDispatch(node), ...(isCallback(node) ? [node.parent] : [])];
const isProduction = (node) => !node.isTest;

/** The files of each layer, the busiest first. A file stands in the first layer that it fits. */
function layers() {
  const reached = (starts, step) => [...closure(starts, (node) => (node === starts ? starts : step(node).filter(isProduction)))].slice(1);
  const senders = handlers().flatMap((node) => ends(node, "in", "sends").filter(isProduction));
  const below = reached(handlers(), callees), isTask = (node) => node.in?.sends;
  const routed = new Set(handlers().map((node) => node.file)), rendered = below.filter((node) => !routed.has(node.file));
  const pages = [...reached(senders, callers), ...rendered].filter((node) => PAGE_FILE.test(node.file.id) && !node.routes);
  // The server's own code names routes too, to link to them.
  const served = new Set(below.map((node) => node.file).filter((file) => !SCRIPT_FILE.test(file.id)));
  const members = [
    pages, senders.filter((node) => !node.routes && !served.has(node.file)), handlers(),
    below.filter((node) => !MODEL_FILE.test(node.file.id) && !isTask(node)), below.filter(isTask), below,
  ];
  const placed = new Set();
  return members.map((nodes) => {
    const files = [...Map.groupBy(nodes, (node) => node.file)].filter(([file]) => !placed.has(file));
    for (const [file] of files) placed.add(file);
    return files.sort((a, b) => b[1].length - a[1].length).map(([file]) => file);
  });
}

function drawSystem() {
  const columns = layers(), layerOf = new Map(columns.flatMap((files, layer) => files.map((file) => [file, layer])));
  const links = bundles((node) => layerOf.has(node.file) && node.file).filter(({ from, to }) => layerOf.get(from) < layerOf.get(to));
  // Outward from the routes, each layer begins with the files that are most tied to those at the top of the others.
  const leading = new Set(columns[ROUTES].slice(0, LEADING_FILES));
  for (const layer of [3, 4, 5, 1, 0]) {
    const pull = new Map();
    for (const { from, to, weight } of links) {
      const [near, far] = layer > ROUTES ? [from, to] : [to, from];
      if (leading.has(near)) pull.set(far, (pull.get(far) ?? 0) + weight);
    }
    columns[layer].sort((a, b) => (pull.get(b) ?? 0) - (pull.get(a) ?? 0));
    for (const file of columns[layer].slice(0, LEADING_FILES)) leading.add(file);
  }
  const left = drawColumns(columns, links, { headings: LAYERS, mostArrows: 3 });
  if (!handlers().length) return "No route is known.";
  return `An arrow means "uses", and a file has its three heaviest. Pages and models are told by their paths.${
    left ? ` ${number(left)} more in the card.` : ""}`;
}

function systemCard() {
  const routes = handlers().flatMap((node) => node.routes.map((route) => ({ route, node })));
  routes.sort((a, b) => a.route.split(" ").at(-1).localeCompare(b.route.split(" ").at(-1)));
  const wayRow = (node, label) => el("a.row", { href: linkTo(node, "way"), title: node.id }, el("span", wrapped(label)));
  const fileRow = (file) => wayRow(file, lastSteps(file.id));
  return [el("h2", "The system"), el("p.soft", "Choose a route or a file to see its whole way."),
    layers().map((files, layer) => (layer === ROUTES
      ? section("Routes", routes, ({ route, node }) => wayRow(node, route))
      : section(LAYERS[layer], files, fileRow, 5)))];
}

/** A file or a type runs when any of its parts does. */
const partsOf = (node) => [...(opens(node) ? closure(node, (part) => part.children) : [node])];

/** What leads to a symbol or a file on its left, and what it leads to on its right. */
function drawWay(center) {
  const parts = partsOf(center), placed = new Set(parts), links = [];
  function spread(step, link) {
    const columns = [[center]];
    while (columns.length <= MOST_STEPS) {
      const next = [];
      for (const node of columns.at(-1)) {
        for (const other of new Set((node === center ? parts : [node]).flatMap(step).filter(sizeOf))) {
          if (!placed.has(other)) next.push(other), placed.add(other);
          if (next.includes(other)) links.push(link(node, other));
        }
      }
      columns.push(next);
    }
    return columns.slice(1);
  }
  const before = spread(callers, (node, other) => ({ from: other, to: node }));
  const after = spread(callees, (node, other) => ({ from: node, to: other }));
  const left = drawColumns([...before.reverse(), [center], ...after], links, { center });
  return `Proven calls, requests and callbacks, ${MOST_STEPS} steps each way.${left ? ` ${number(left)} more left out.` : ""}`;
}

function testsOf(start) {
  const users = (node) => (node === start ? partsOf(node).flatMap(callers) : node.isTest ? [] : callers(node));
  return [...closure(start, users)].filter((node) => node.isTest);
}
