"use strict";
// What changed since a git ref, and what that affects: the value of `impact --diff`, as it is.

/** Marks the nodes, and counts them in all that holds them. */
function markChanges(ref, impact) {
  const extra = new Map();
  /** A removed name, like most fields, is not in the atlas, so it gets a node for this view alone. */
  function nodeOf({ id, name, kind, file, line, is_test }) {
    if (!byId.has(id) && !extra.has(id)) {
      const parent = byId.get(ownerOf(id)) ?? byId.get(file) ?? root;
      const place = { file: byId.get(file) ?? { id: file, label: file }, line, parent, isTest: is_test };
      extra.set(id, { id, name, label: name, kind, children: [], all: 1, production: 1, degree: 0, ...place });
    }
    return byId.get(id) ?? extra.get(id);
  }
  function mark(nodes, state, tally) {
    for (const node of nodes.filter((each) => !each.state)) {
      node.state = state;
      for (const around of ancestry(node)) around[tally] = (around[tally] ?? 0) + 1;
    }
    return [...new Set(nodes)];
  }
  const symbols = (reached) => reached.map((each) => nodeOf(each.symbol));
  const gone = impact.removed.map(({ file, name }) => nodeOf({ id: `${file}::${name}`, name, file, kind: "removed" }));
  const orphans = impact.removed.flatMap((each, at) => symbols(each.possible_users).map((from) => ({ from, to: gone[at] })));
  const steps = [...impact.affected, ...impact.tests];
  const isListed = new Set([...impact.changed, ...steps.map((step) => step.symbol)].map(nodeOf));
  /** A caller by dispatch names the overridden method, and its arrow leads on to the override. */
  function reached(method) {
    const overrides = closure(method, (node) => ends(node, "in", "overrides"));
    return [...overrides].find((node) => isListed.has(node)) ?? method;
  }
  return {
    ref, impact,
    changed: mark(impact.changed.map(nodeOf), "changed", "changed"),
    removed: mark(gone, "removed", "changed"),
    broken: mark(orphans.map((link) => link.from), "affected", "affected"),
    affected: mark(symbols(impact.affected), "affected", "affected"),
    tests: mark(symbols(impact.tests), "affected", "tests"),
    possible: mark(symbols(impact.possible), "possible", "affected"),
    distances: new Map(steps.map((each) => [nodeOf(each.symbol), each.distance])),
    links: [
      ...steps.map((each) => ({ from: nodeOf(each.symbol), to: reached(nodeOf(each.through)), dashes: each.is_possible })),
      ...orphans.map((link) => ({ ...link, dashes: true })),
    ],
  };
}

function unmarkChanges() {
  for (const node of byId.values()) node.state = node.changed = node.affected = node.tests = undefined;
}

/** The changes on the left, then a column for each step further from them. */
function drawChanges({ changed, removed, broken, affected, tests, possible, distances, links }) {
  const columns = [[...removed, ...changed]], placed = new Set(columns[0]);
  for (const node of [...broken, ...affected, ...possible, ...tests].filter(sizeOf)) {
    if (!placed.has(node)) (columns[Math.max(distances.get(node) ?? 1, 1)] ??= []).push(node);
    placed.add(node);
  }
  const headings = Array.from(columns, (_, steps) => (steps ? `${count(steps, "step")} away` : "Changed"));
  const left = drawColumns(columns, links, { headings });
  return `An arrow means "uses", and a dashed one is not proven.${left ? ` ${number(left)} more in the card.` : ""}`;
}

function changesCard(changes, isOpen) {
  const { ref, impact, changed, removed, broken, affected, tests, possible } = changes;
  return [
    el("h3", "Changes since"),
    el(".line", el("h2", ref), el("a.leave", { href: linkWith({ ref: null }) }, "Leave")),
    el(".line", el("span.tag.warn", `${number(changed.length)} changed`),
      removed.length > 0 && el("span.tag.warn", `${number(removed.length)} removed`),
      el("span.tag.bad", `${number(new Set([...broken, ...affected]).size)} affected`), el("span.tag", count(tests.length, "test"))),
    impact.notes.map((note) => el("p.soft", note)),
    !impact.complete && el("p.soft", "More is affected than is marked."),
    !isOpen && el("a", { href: linkWith({}, true) }, "Show only the changes"),
    isOpen && [
      section("Changed", changed), section("Removed", removed, (node) => textRow(node.id)),
      section("Still uses a removed name", broken), section("Affected", affected),
      section("Possible callers, by name only", possible),
      section("Routes", impact.routes, (route) => textRow(`${route.method} ${route.path}`)),
      section("Tests that reach it", tests), section("Changed outside the graph", impact.other_files, textRow),
    ],
  ];
}
