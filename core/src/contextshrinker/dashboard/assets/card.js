"use strict";
// The card beside the canvas, which lists all that is known of one node.

const RELATIONS = [
  ["in", "calls", "Callers"], ["in", "dispatches", "Callers by dispatch"], ["in", "sends", "Sent to by"],
  ["out", "calls", "Callees"], ["out", "sends", "Sends to"],
  ["out", "extends", "Extends"], ["out", "implements", "Implements"], ["out", "overrides", "Overrides"],
  ["in", "extends", "Extended by"], ["in", "implements", "Implemented by"], ["in", "overrides", "Overridden by"],
  ["in", "references", "Referenced by"], ["out", "references", "References"],
  ["in", "imports", "Imported by"], ["out", "imports", "Imports"],
];

const dot = (kind) => el("span.dot", { style: `background: var(--${kind})` });

function row(node, note = node.file?.label, label = titleOf(node)) {
  return el("a.row", { href: linkTo(node), title: node.id },
    dot(colorOf(node)), el("span", wrapped(label)), note && el("span.soft", wrapped(note)));
}

const textRow = (text) => el(".row", el("span", wrapped(text)));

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
  const held = childrenOf(node), isDeclared = isSymbol(node) && byId.has(node.id);
  const member = (each) => row(each, each.kind === "folder" ? contents(each).split(", ")[0] : count(each.lines, "line"), each.label);
  const go = (text, view) => location.hash !== linkTo(node, view) && el("button", { onclick: () => (location.hash = linkTo(node, view)) }, text);
  fill($("card"),
    el(".line", el("span.tag", node.kind), node.isTest && el("span.tag", "test"),
      node.changed && el("span.tag.warn", node.state === "changed" ? "changed" : `${node.changed} changed`),
      node.affected && el("span.tag.bad", node.state === "affected" ? "affected" : `${node.affected} affected`)),
    el("h2", wrapped(titleOf(node))),
    el("p.soft", isSymbol(node) ? el("a", { href: linkTo(node.file) }, wrapped(`${node.file.id}:${node.line}`)) : contents(node)),
    isDeclared && declaration(node),
    el(".line", node !== current && go(opens(node) ? "Expand" : "Callers and callees", "at"),
      isSymbol(node) && opens(node) && go("Who uses it", "around"), node.kind !== "folder" && go("Its whole way", "way")),
    section("Routes", node.routes, textRow),
    asked().get("way") === node.id && coveringTests(node),
    ties && [section("Used by", ties.users, (each) => row(each, "", each.id)), section("Uses", ties.used, (each) => row(each, "", each.id))],
    section("Contains", held, member, isSymbol(node) ? 8 : 20),
    RELATIONS.map(([direction, kind, title]) => section(title, related[direction][kind])),
    isDeclared && unprovenCallers(node));
}

/** A signature and a doc. An atlas has room for only so many. */
function texts([signature, doc]) {
  return [signature && el("pre", signature), doc && el("p.soft", doc)];
}

/** A part of the card that only the server can fill. */
function fromServer(node, path, render) {
  const part = el(".part", { ariaBusy: "true" });
  get(path, { id: node.id })
    .then((answer) => fill(part, render(answer)), (error) => fill(part, el("p.error", error.message)))
    .then(() => (part.ariaBusy = "false"));
  return part;
}

/** The row of a symbol that the server names, and that the atlas may lack. */
const symbolRow = ({ id }) => (byId.has(id) ? row(byId.get(id)) : textRow(id));
const distinct = (symbols) => [...new Map(symbols.map((symbol) => [symbol.id, symbol])).values()];

function declaration(node) {
  if (node.texts) return texts(node.texts);
  if (isServed) return fromServer(node, "symbol", (detail) => texts(detail.texts));
  return el("p.soft", "Its signature and doc are left out, to keep this page small.");
}

function unprovenCallers(node) {
  if (!isServed) return el("p.soft", "This page holds only proven edges. The dashboard adds possible callers.");
  return fromServer(node, "symbol", ({ possible, isCalledUnseen }) => [
    section("Possible callers, by name only", distinct(possible), symbolRow),
    isCalledUnseen && el("p.soft", "A runtime, a framework or a library may call it."),
  ]);
}

function coveringTests(node) {
  const listed = (title, tests, render) => section(title, tests, render) || el("p.soft", "No test is known to reach it.");
  if (isServed) return fromServer(node, "tests", (tests) => listed("Tests that cover it", tests, symbolRow));
  return listed("Tests that reach it by proven calls", testsOf(node));
}
