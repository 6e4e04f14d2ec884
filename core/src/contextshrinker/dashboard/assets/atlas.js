"use strict";
// The graph as a tree of folders, files and symbols, with edges between its files and symbols.

const TYPES = new Set(["class", "struct", "interface", "enum", "type", "alias", "namespace"]);

// `loadAtlas` replaces all of these at once.
let revision, root, byId, edgesByKind, receivers;
/** Files and symbols, at the numbers by which edges name them. */
let numbered;

/** Reads what `packing.py` wrote. */
async function loadAtlas(blob) {
  const atlas = await new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  revision = atlas.revision;
  byId = new Map();
  root = addNode("", atlas.name, "folder", null);
  numbered = [];
  addFilesAndSymbols(atlas);
  for (const node of numbered.filter(isSymbol)) node.isTest = node.file.isTest;
  for (const symbol of atlas.testCode) numbered[symbol].isTest = true;
  for (const [route, handler] of atlas.routes) (numbered[handler].routes ??= []).push(route);
  nestSymbols();
  shorten(root);
  addEdges(atlas);
}

function addNode(id, label, kind, parent) {
  const node = { id, label, kind, parent, children: [], all: 0, production: 0, degree: 0 };
  parent?.children.push(node);
  byId.set(id, node);
  return node;
}

function folderAround(path) {
  const id = path.slice(0, Math.max(path.lastIndexOf("/"), 0));
  return byId.get(id) ?? addNode(id, id.split("/").pop(), "folder", folderAround(id));
}

const ownerOf = (id) => id.replace(/\.[^.(/]*(\([^)]*\))?(#\d+)?$/, "");
const isSymbol = (node) => node.kind !== "folder" && node.kind !== "file";

/** The numbers that some steps lead through. */
function summed(steps) {
  let total = 0;
  return steps.map((step) => (total += step));
}

function addFilesAndSymbols({ files, homes, names, kinds, starts, lengths, texts }) {
  for (const [path, lines, isTest] of files) {
    const node = addNode(path, path.split("/").pop(), "file", folderAround(path));
    numbered.push(Object.assign(node, { file: node, lines, isTest }));
  }
  const lines = summed(starts);
  summed(homes).forEach((home, at) => {
    const file = numbered[home], name = names[at];
    const node = addNode(`${file.id}::${name}`, name, kinds[at], null);
    numbered.push(Object.assign(node, { name, file, line: lines[at], lines: lengths[at], texts: texts[at] }));
  });
}

/** A method may stand above its type, or as in Go, in another file of its folder. */
function nestSymbols() {
  const inFolder = (node, name) => `${node.file.parent.id}::${name}`;
  const types = new Map(numbered.filter((node) => TYPES.has(node.kind)).map((node) => [inFolder(node, node.name), node]));
  for (const node of numbered.filter(isSymbol)) {
    const outer = ownerOf(node.name);
    const owner = outer !== node.name && (byId.get(`${node.file.id}::${outer}`) ?? types.get(inFolder(node, outer)));
    if (owner) node.label = node.name.slice(outer.length + 1);
    node.parent = owner || node.file;
    if (node.kind !== "field") node.parent.children.push(node); // the atlas holds only some fields
  }
  for (const node of numbered) {
    for (let around = node; around; around = around.parent) {
      around.all++;
      if (!node.isTest) around.production++;
    }
  }
}

/** A folder that holds only a folder is no step worth taking: `src/main/java` is one node. */
function shorten(folder) {
  folder.children = folder.children.map((child) => {
    while (child.kind === "folder" && child.children.length === 1 && child.children[0].kind === "folder") {
      const [only] = child.children;
      byId.set(child.id, Object.assign(only, { label: `${child.label}/${only.label}`, parent: folder }));
      child = only;
    }
    if (child.kind === "folder") shorten(child);
    return child;
  });
}

function addEdges({ edges, fixedCalls }) {
  edgesByKind = Object.entries(edges).map(([kind, [steps, targets]]) => [kind, summed(steps), targets]);
  eachEdge((source, target, kind) => {
    if (!source.isTest) source.degree++, target.degree++;
    ((source.out ??= {})[kind] ??= []).push(target);
    ((target.in ??= {})[kind] ??= []).push(source);
  });
  receivers = Map.groupBy(fixedCalls, ([caller, callee]) => `${numbered[caller].id} ${numbered[callee].id}`);
}

function eachEdge(visit) {
  for (const [kind, sources, targets] of edgesByKind) {
    sources.forEach((source, at) => visit(numbered[source], numbered[targets[at]], kind));
  }
}
const ends = (node, direction, ...kinds) => kinds.flatMap((kind) => node[direction]?.[kind] ?? []);

/** All that some steps lead to, with the node that they start from. */
function closure(start, step) {
  const reached = new Set([start]);
  for (const node of reached) for (const next of step(node)) reached.add(next);
  return reached;
}

const heirs = (type) => closure(type, (node) => ends(node, "in", "extends", "implements"));

/** Whether a call of a method can run one of its overrides, as `call-chain` decides it. */
function canRun(caller, method, override) {
  const fixed = receivers.get(`${caller.id} ${method.id}`), ours = fixed && heirs(override.parent);
  return !fixed || fixed.some(([, , type]) => type >= 0 && [...heirs(numbered[type])].some((heir) => ours.has(heir)));
}

function callersByDispatch(node) {
  const [, ...bases] = closure(node, (method) => ends(method, "out", "overrides"));
  return [...new Set(bases.flatMap((base) => ends(base, "in", "calls").filter((caller) => canRun(caller, base, node))))];
}

const shown = { tests: false };
const sizeOf = (node) => (shown.tests ? node.all : node.production);
const byWeight = (a, b) => sizeOf(b) - sizeOf(a) || b.degree - a.degree;
const childrenOf = (node) => node.children.filter(sizeOf).sort(byWeight);
const ancestry = (node) => (node ? [...ancestry(node.parent), node] : []);

/** The other ends of a file's or a symbol's edges, by direction and kind, production code first. */
function relations(node) {
  const found = { in: { ...node.in }, out: { ...node.out } };
  const dispatched = isSymbol(node) ? callersByDispatch(node) : [];
  if (dispatched.length) found.in.dispatches = dispatched;
  for (const nodes of [...Object.values(found.in), ...Object.values(found.out)]) {
    nodes.sort((a, b) => a.isTest - b.isTest || b.degree - a.degree);
  }
  return found;
}

/** Where to begin: below any folder that holds nearly everything. */
function home() {
  let node = root;
  for (;;) {
    const [largest] = childrenOf(node);
    if (largest?.kind !== "folder" || sizeOf(largest) < 0.85 * sizeOf(node)) return node;
    node = largest;
  }
}

/** Every match, the best first. A name may follow its package, module or file, in any spelling. */
function find(text) {
  const dotted = (name) => name.toLowerCase().replace(/::|->|[#:\\/]/g, ".");
  const wanted = dotted(text.trim().replace(/\(\)$/, ""));
  const ranked = [];
  for (const node of wanted ? new Set(byId.values()) : []) {
    const name = (node.lowered ??= dotted(node.name ?? node.id));
    const places = node.name ? [node.file.id, node.file.id.replace(/\.\w+$/, ""), node.file.parent.id] : [];
    const bare = name.replace(/\([^()]*\)$/, "");
    const isQualified = wanted.endsWith(`.${bare}`) && places.some((place) => `.${dotted(place)}.${bare}`.endsWith(`.${wanted}`));
    if (!name.includes(wanted) && !isQualified && dotted(node.id) !== wanted) continue;
    const label = node.label.toLowerCase().replace(/\([^()]*\)$/, "");
    const fit = isQualified || bare === wanted || label === wanted ? 0 : label.startsWith(wanted) ? 1 : 2;
    ranked.push([fit + (node.production ? 0 : 1.5), node]);
  }
  ranked.sort((a, b) => a[0] - b[0] || b[1].degree - a[1].degree);
  return ranked.map(([, node]) => node);
}
