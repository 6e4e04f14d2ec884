"use strict";
// The page around the canvas: where you are, search, the details card and a diff's changes.

const RELATIONS = [
  ["in", "calls", "Callers"], ["in", "dispatches", "Callers by dispatch"], ["in", "sends", "Sent to by"],
  ["out", "calls", "Callees"], ["out", "sends", "Sends to"],
  ["out", "extends", "Extends"], ["out", "implements", "Implements"], ["out", "overrides", "Overrides"],
  ["in", "extends", "Extended by"], ["in", "implements", "Implemented by"], ["in", "overrides", "Overridden by"],
  ["in", "references", "Referenced by"], ["out", "references", "References"],
  ["in", "imports", "Imported by"], ["out", "imports", "Imports"],
];
const MOST_HITS = 50;
let changes = null;

// The address holds the view, so Back works and a view can be linked to.
const asked = () => new URLSearchParams(location.hash.slice(1));
/** This address with other values, of which null leaves one out. The ref and Tests outlast a place. */
function linkWith(values, isNewPlace = false) {
  const kept = [...asked()].filter(([key]) => !isNewPlace || key === "ref" || key === "tests");
  const all = Object.entries({ ...Object.fromEntries(kept), ...values });
  return `#${new URLSearchParams(all.filter(([, value]) => value !== null))}`;
}
const linkTo = (node, view = "at") => linkWith({ [view]: node.id }, true);
const dot = (kind) => el("span.dot", { style: `background: ${COLORS[kind]}` });

function row(node, note = node.file?.label, label = titleOf(node)) {
  return el("a.row", { href: linkTo(node), title: node.id },
    dot(node.state ?? category(node)), el("span", label), el("span.soft.clip", note));
}

function section(title, nodes, render = (node) => row(node), first = 8) {
  return nodes?.length > 0 && el("section", el("h3", `${title} · ${number(nodes.length)}`), growing(nodes, render, first));
}

function contents(node) {
  const inside = [...(function* walk(each) {
    for (const child of each.children.filter(sizeOf)) yield child, yield* walk(child);
  })(node)];
  const files = inside.filter((each) => each.kind === "file").length;
  const symbols = count(inside.filter(isSymbol).length, "symbol");
  return node.kind === "folder" ? `${count(files, "file")}, ${symbols}` : `${count(node.lines, "line")}, ${symbols}`;
}

function showCard(node) {
  const related = relations(node), ties = node.kind === "folder" && node !== root && tiesOf(node);
  const held = childrenOf(node);
  const member = (each) => row(each, each.kind === "folder" ? contents(each).split(", ")[0] : count(each.lines, "line"), each.label);
  const go = (text, view) => location.hash !== linkTo(node, view) && el("button", { onclick: () => (location.hash = linkTo(node, view)) }, text);
  fill($("card"),
    el(".line", el("span.tag", node.kind), node.isTest && el("span.tag", "test"),
      node.changed && el("span.tag.warn", node.state === "changed" ? "changed" : `${node.changed} changed`),
      node.affected && el("span.tag.bad", node.state === "affected" ? "affected" : `${node.affected} affected`)),
    el("h2", titleOf(node)),
    el("p.soft", isSymbol(node) ? el("a", { href: linkTo(node.file) }, `${node.file.id}:${node.line}`) : contents(node)),
    node.signature && el("pre", node.signature),
    node.doc && el("p.soft", node.doc),
    el(".line", node !== current && go(opens(node) ? "Expand" : "Callers and callees", "at"),
      isSymbol(node) && (opens(node) ? go("Who uses it", "around") : go("Its whole way", "way"))),
    section("Routes", node.routes, (route) => el(".row", wrapped(route))),
    asked().get("way") === node.id && section("Tests that cover it", testsOf(node)),
    ties && [section("Used by", ties.users, (each) => row(each, "", each.id)), section("Uses", ties.used, (each) => row(each, "", each.id))],
    section("Contains", held, member, isSymbol(node) ? 8 : 20),
    RELATIONS.map(([direction, kind, title]) => section(title, related[direction][kind])));
}

const opens = (node) => !isSymbol(node) || (TYPES.has(node.kind) && node.children.length > 0);
let current = null;

/** Draws what the address asks for, and says what the picture means. */
function draw(query) {
  if (query.has("system")) return drawSystem();
  if (!current) return drawChanges(changes);
  if (query.has("way")) return drawWay(current);
  if (query.has("around") || !opens(current)) return drawAround(current);
  const note = drawInside(current);
  return drawn.nodes.length ? `${note} Double-click to expand.` : "Nothing is declared here.";
}

function render() {
  const query = asked(), id = query.get("way") ?? query.get("around") ?? query.get("at");
  const node = id === null ? null : byId.get(id) ?? byId.get(ownerOf(id)) ?? byId.get(id.split("::")[0]);
  const hasChanges = changes && changes.changed.length + changes.removed.length > 0;
  current = query.has("system") ? null : node ?? (hasChanges ? null : home());
  const needsTests = current ? !current.production : hasChanges && changes.changed.length > 0 && changes.changed.every((each) => each.isTest);
  $("tests").checked = shown.tests = query.has("tests") || Boolean(needsTests);

  const gone = id !== null && !byId.has(id) ? `${id} is not in the graph. ` : "";
  $("hint").textContent = gone + draw(query);
  fill($("legend"), Object.keys(COLORS).filter((kind) => drawn.colors.has(COLORS[kind])).map((kind) => el("span", dot(kind), kind)));
  const steps = ancestry(current ?? root).map((each) => el("a", { href: linkTo(each), title: each.id }, tail(each.label, 40)));
  if (!current) steps.push(el("a", { href: location.hash }, query.has("system") ? "system" : "changes"));
  fill($("trail"), steps.map((step, at) => [at > 0 && "/", step]));
  if (changes) fill($("changes"), changesCard(changes, !current && !query.has("system")));
  restCard();
  $("hits").hidden = true;
}

const restCard = () => (current ? showCard(current) : fill($("card"), asked().has("system") && systemCard()));

/** The page holds the whole graph, so it is loaded again when the index has changed. */
async function catchUp() {
  if ((await get("revision")) !== revision) location.reload();
}

async function route() {
  const ref = revision ? asked().get("ref") : null, address = location.hash;
  if (parent !== window) parent.history.replaceState(null, "", `#graph?${address.slice(1)}`);
  if (ref !== (changes?.ref ?? null)) {
    changes = null;
    unmarkChanges();
    fill($("changes"), ref && el("p.soft", "Comparing…"));
    try {
      const impact = ref && (await catchUp(), await get("changes", { ref }));
      if (address !== location.hash) return;
      if (ref) changes = markChanges(ref, impact);
    } catch (error) {
      fill($("changes"), el("p.error", error.message));
    }
  } else if (!ref) fill($("changes"));
  $("ref").value = ref ?? "";
  render();
}

network.on("click", ({ nodes: [id] }) => {
  highlight(id);
  const node = drawn.nodes[id];
  node ? showCard(node) : restCard();
  if (!current && node) $("card").scrollIntoView();
});
network.on("doubleClick", ({ nodes: [id] }) => {
  if (drawn.nodes[id]) location.hash = linkTo(drawn.nodes[id]);
});
network.on("hoverNode", () => ($("canvas").style.cursor = "pointer"));
network.on("blurNode", () => ($("canvas").style.cursor = ""));
network.on("resize", fit);

$("tests").onchange = () => {
  const leavesTest = !$("tests").checked && current && !current.production;
  location.hash = linkWith({ tests: $("tests").checked ? "" : null }, leavesTest);
};
$("search").oninput = $("search").onfocus = () => {
  const found = find($("search").value), hits = found.slice(0, MOST_HITS).map((node) => row(node, node.file?.id ?? node.id));
  hits[0]?.classList.add("active");
  const note = found.length > MOST_HITS ? `${MOST_HITS} of ${number(found.length)}. Add its type, package or file.` : !found.length && "Nothing has that name.";
  fill($("hits"), hits, note && el("p.soft", note)).hidden = !$("search").value.trim();
};
$("search").onkeydown = (event) => {
  const active = $("hits").querySelector(".active");
  const next = { ArrowDown: active?.nextSibling, ArrowUp: active?.previousSibling }[event.key];
  if (next?.href) {
    event.preventDefault();
    for (const each of [active, next]) each.classList.toggle("active");
    next.scrollIntoView({ block: "nearest" });
  }
  if (event.key === "Enter") active?.click();
  if (event.key === "Escape") $("hits").hidden = true;
};
document.onclick = (event) => event.target !== $("search") && ($("hits").hidden = true);
document.onkeydown = (event) => {
  if (event.key === "/" && event.target.tagName !== "INPUT") event.preventDefault(), $("search").focus();
};
$("compare").hidden = !revision;
$("compare").onsubmit = (event) => {
  event.preventDefault();
  const address = linkWith({ ref: $("ref").value.trim() || "HEAD" }, true);
  if (address !== location.hash) return void (location.hash = address);
  changes = null;
  route();
};
$("system").hidden = !handlers.length;
$("system").onclick = () => (location.hash = linkWith({ system: "" }, true));
window.onhashchange = route;
route();
if (revision) {
  poll(document.body, () => catchUp().then(() => fill($("offline")), (error) => fill($("offline"), el("p.error", error.message))));
}
