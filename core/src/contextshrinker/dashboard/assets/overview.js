"use strict";
// The dashboard's building blocks, and its first page.

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
const sum = (values) => Object.values(values).reduce((a, b) => a + b, 0);
const address = (page, query) => `#${page}?${new URLSearchParams(query)}`;

const sheet = (title, about, ...parts) => el(".sheet", el("header", el("h1", title), el("p.soft", about)), parts);
const card = (title, ...parts) => el("section.card", el("h3", title), parts);
const tile = (title, value, note) => card(title, el(".big", value), el("small", note));
const empty = (text) => el(".card.empty", text);
const meter = (share) => el(".meter", el("div", { style: `width: ${Math.max(share, 0) * 100}%` }));
const item = (left, right) => el(".item.spread", el("span", left), el("span.soft", right));
const inGraph = (id, label) => el("a", { href: address("graph", { at: id }), title: id }, wrapped(label));
const symbolLink = (symbol) => inGraph(symbol.id, symbol.name || symbol.file);

/** Shows an answer, and asks again and again. */
function live(node, path, render) {
  let last;
  poll(node, async () => {
    const answer = await get(path).catch((error) => error);
    const seen = answer.message ?? JSON.stringify(answer);
    if (seen !== last) fill(node, answer instanceof Error ? el("p.error", seen) : render(answer));
    last = seen;
  });
  return node;
}

/** Does costly work again whenever the index has changed, or the work has failed. */
function following(node, work, waiting) {
  let shown;
  if (waiting) fill(node, empty(waiting));
  poll(node, async () => {
    try {
      const revision = await get("revision");
      if (revision !== shown) fill(node, await work());
      shown = revision;
    } catch (error) {
      fill(node, el(".card.error", error.message));
      shown = null;
    }
  });
  return node;
}

function freshness(status) {
  const progress = status.progress;
  const doing = progress && (progress.total ? `${progress.stage}: ${progress.done} of ${progress.total}` : progress.stage);
  return {
    fresh: ["Fresh", doing ?? "It matches the files on disk"],
    outdated: ["Behind", `${count(status.changed_files, "file")}; any question catches up`],
    indexing: ["Indexing", doing],
    absent: ["Not built", "Any question builds it"],
  }[status.state];
}

function statusCards({ status, servers }) {
  const { embeddings, ...passes } = status.second_pass;
  const languages = Object.entries(status.languages).map(([name, files]) => {
    const server = servers[name];
    const program = server ? `${server.name} ${server.version}, ${server.state}` : "no language server";
    return item(`${name} · ${count(files, "file")}`, server ? `${program}; ${passes[name] ?? "has not run"}` : program);
  });
  const left = [
    ...Object.entries({ ...status.skipped, ...status.unlinked }),
    ...status.syntax_errors.map((path) => [path, "read in part, for syntax errors"]),
  ];
  return [
    status.problems.map((problem) => el(".card.error", problem)),
    el(".tiles",
      tile("Index", ...freshness(status)),
      tile("Source files", number(sum(status.languages)), `and ${number(sum(status.text_files))} searched as text`),
      tile("Symbols", number(status.symbols), count(Object.keys(status.languages).length, "language")),
      tile("Edges", number(sum(status.edges)), count(status.edges.calls ?? 0, "call")),
      tile("On disk", `${(status.index_bytes / 1e6).toFixed(1)} MB`, "A cache, safe to delete")),
    el(".columns",
      card("Language servers and embeddings", languages, item("Embeddings", embeddings ?? "not started"),
        !status.progress && el("small", "An MCP server runs these by itself. Without one, run: contextshrinker index")),
      findings("Files not read in full", left, ([path, reason]) => item(wrapped(path), reason), 3)),
  ];
}

function findings(title, found, render, first = 5) {
  return card(`${title} · ${number(found.length)}`, found.length ? growing(found, render, first) : el("p.soft", "None."));
}

function reportCards({ report, figures }) {
  const joined = (parts, mark) => parts.map((part, at) => [at > 0 && el("span.soft", mark), part]);
  const place = (symbol) => `${symbol.file}:${symbol.line}`;
  const fileLink = (path) => inGraph(path, lastSteps(path));
  return [
    report.notes.map((note) => el(".card.soft", note)),
    el(".tiles", figures.map((each) => card(each.key,
      el(".spread", el(".big", each.value),
        el(`span.tag.${each.is_crossed ? "bad" : "good"}`, `${each.is_crossed ? ">" : "≤"} ${each.threshold}`)),
      el("div", each.title), el("small", each.basis)))),
    el(".columns",
      findings("God objects", report.god_objects, (each) =>
        item(symbolLink(each.symbol), `${each.methods} methods, uses ${each.coupling} others`)),
      findings("Black holes", report.black_holes, (each) =>
        item(symbolLink(each.symbol), `${each.callers} callers in ${count(each.files, "file")}`)),
      findings("Import cycles", report.cycles, (files) => el(".item", joined([...files, files[0]].map(fileLink), " → "))),
      findings("Dead private functions", report.dead_code, (each) => item(symbolLink(each), wrapped(place(each)))),
      findings("Clone groups", report.clones, (group) => el(".item", joined(group.map(symbolLink), " ≈ "))),
      report.rules
        ? findings("Boundary violations", report.violations, (each) => item(`${each.file}:${each.line}`, `${each.kind} ${each.target}`))
        : card("Boundary violations", el("p.soft", "Not checked: .contextshrinker/boundaries.json has no rules."))),
    el("p.soft", "For orientation: what follows describes the structure, and names no fault."),
    el(".columns",
      findings("Candidate modules", report.modules, (each) =>
        item(inGraph(each.folders[0].replace(/^\.$/, ""), each.folders[0]), `${count(each.files.length, "file")} in ${count(each.folders.length, "folder")}, cohesion ${Math.round(each.cohesion * 100)}%`)),
      findings("Deepest call chains", report.deepest_chains, (each) =>
        item(symbolLink(each.steps[0].symbol), `${count(each.depth, "call")} deep, to ${each.steps.at(-1).symbol.name}`))),
  ];
}

function overview() {
  return sheet("Overview", "The index, and the architecture of the production code.",
    live(el(".stack"), "status", statusCards),
    following(el(".stack"), async () => reportCards(await get("report")), "Analysing…"));
}
