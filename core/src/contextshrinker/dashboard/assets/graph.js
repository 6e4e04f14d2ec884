"use strict";
// The page around the canvas: where you are, search, and following the address and the index.

const MOST_HITS = 50;
const isServed = !$("data");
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

const askedId = (query) => query.get("way") ?? query.get("around") ?? query.get("at");

const pictureSize = () => JSON.stringify(["clientWidth", "clientHeight"].map((side) => document.querySelector("main")[side]));
let drawnSize = null;

function picture() {
  drawnSize = pictureSize();
  const query = asked(), id = askedId(query);
  const gone = id !== null && !byId.has(id) ? `${id} is not in the graph. ` : "";
  $("hint").textContent = gone + draw(query);
  fill($("legend"), CATEGORIES.filter((kind) => drawn.categories.has(kind)).map((kind) => el("span", dot(kind), kind)));
}

function render() {
  const query = asked(), id = askedId(query);
  const node = id === null ? null : byId.get(id) ?? byId.get(ownerOf(id)) ?? byId.get(id.split("::")[0]);
  const hasChanges = changes && changes.changed.length + changes.removed.length > 0;
  current = query.has("system") ? null : node ?? (hasChanges ? null : home());
  const needsTests = current ? !current.production : hasChanges && changes.changed.length > 0 && changes.changed.every((each) => each.isTest);
  $("tests").checked = shown.tests = query.has("tests") || Boolean(needsTests);

  const steps = ancestry(current ?? root).map((each) => el("a", { href: linkTo(each), title: each.id }, wrapped(each.label)));
  if (!current) steps.push(el("a", { href: location.hash }, query.has("system") ? "system" : "changes"));
  fill($("trail"), steps.map((step, at) => [at > 0 && "/", step]));
  if (changes) fill($("changes"), changesCard(changes, !current && !query.has("system")));
  restCard();
  picture(); // last, since the trail's height decides how much room there is
  if (!$("hits").hidden) showHits();
}

const restCard = () => (current ? showCard(current) : fill($("card"), asked().has("system") && systemCard()));

/** The exported page holds its atlas. The served one asks for it, again whenever the index has changed. */
async function catchUp() {
  if (root && (!isServed || (await get("revision")) === revision)) return;
  const bytes = isServed ? await (await ask("atlas")).blob() : Uint8Array.from(atob($("data").textContent), (letter) => letter.charCodeAt(0));
  await loadAtlas(new Blob([bytes]));
  changes = null;
  document.title = `${root.label} · code graph`;
  $("system").hidden = !handlers().length;
}

async function compare(ref) {
  changes = null;
  unmarkChanges();
  fill($("changes"), ref && el("p.soft", "Comparing…"));
  if (!ref) return;
  try {
    await catchUp();
    changes = markChanges(ref, await get("changes", { ref }));
  } catch (error) {
    fill($("changes"), el("p.error", error.message));
  }
}

const showFault = (error) => fill($("offline"), el("p.error", error.message));
let queue = Promise.resolve();

/** Shows what the address asks for, after some work. Updates take turns, so none sees another half done. */
function update(work = async () => {}) {
  document.body.ariaBusy = "true";
  const turn = queue.then(async () => {
    await work().catch(showFault);
    if (!root) return;
    const ref = isServed ? asked().get("ref") : null;
    if (ref !== changes?.ref) await compare(ref);
    render();
  });
  const done = (queue = turn.catch(reportError).then(() => (document.body.ariaBusy = String(queue !== done))));
  return done;
}

function route() {
  if (parent !== window) parent.history.replaceState(null, "", `#graph?${location.hash.slice(1)}`);
  $("ref").value = asked().get("ref") ?? "";
  $("hits").hidden = true;
  return update(root ? undefined : catchUp);
}

async function follow() {
  const latest = await get("revision").catch((error) => void showFault(error));
  if (!latest) return;
  fill($("offline"));
  if (latest !== revision) await update(catchUp);
}

/** Shows the card of a drawn node, or with none, that of the view. */
function select(node) {
  if (node) showCard(node);
  else restCard();
  document.querySelector("aside").scrollTop = node ? $("card").offsetTop : 0;
}

network.on("click", ({ nodes: [id] }) => {
  highlight(id);
  select(drawn.nodes[id]);
});
// The browser's own event, unlike vis-network's, keeps to the user's setting for how fast to click.
$("canvas").ondblclick = ({ offsetX: x, offsetY: y }) => {
  const node = drawn.nodes[network.getNodeAt({ x, y })];
  if (node) location.hash = linkTo(node);
};
network.on("hoverNode", () => ($("canvas").style.cursor = "pointer"));
network.on("blurNode", () => ($("canvas").style.cursor = ""));

$("tests").onchange = () => {
  const leavesTest = !$("tests").checked && current && !current.production;
  location.hash = linkWith({ tests: $("tests").checked ? "" : null }, leavesTest);
};
function showHits() {
  $("hits").hidden = !$("search").value.trim();
  if (!root) return;
  const found = find($("search").value), hits = found.slice(0, MOST_HITS).map((node) => row(node, node.file?.id ?? node.id));
  hits[0]?.classList.add("active");
  const note = found.length > MOST_HITS ? `${MOST_HITS} of ${number(found.length)}. Add its type, package or file.` : !found.length && "Nothing has that name.";
  fill($("hits"), hits, note && el("p.soft", note));
}
$("search").oninput = $("search").onfocus = showHits;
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
$("compare").hidden = !isServed;
$("compare").onsubmit = (event) => {
  event.preventDefault();
  const address = linkWith({ ref: $("ref").value.trim() || "HEAD" }, true);
  if (address === location.hash) update(async () => (changes = null));
  else location.hash = address;
};
$("system").onclick = () => (location.hash = linkWith({ system: "" }, true));
matchMedia("(prefers-color-scheme: dark)").onchange = () => update();
new ResizeObserver(() => drawnSize && drawnSize !== pictureSize() && update()).observe(document.querySelector("main"));
window.onhashchange = route;
route().then(() => isServed && poll(document.body, follow));
