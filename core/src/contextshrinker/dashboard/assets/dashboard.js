"use strict";
// The other pages, and the way between them.

/** Each column is a title, a function that gives its cell, and classes. */
function table(columns, rows) {
  return el("table",
    el("tr", columns.map(([title, , classes = ""]) => el(`th.${classes}`, title))),
    rows.map((row) => el("tr", columns.map(([, cell, classes = ""]) => el(`td.${classes}`, cell(row))))));
}

function activity() {
  const when = (event) => new Date(event.time * 1000).toLocaleString("en-GB", {
    day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", second: "2-digit",
  });
  const columns = [
    ["Time", when, "soft"],
    ["Client", (event) => el("span.tag", event.client)],
    ["Tool", (event) => [event.tool, " ", event.failed && el("span.tag.bad", "failed")]],
    ["Arguments", (event) => el("code", event.arguments), "wide.soft"],
    ["Took", (event) => `${number(Math.round(event.seconds * 1000))} ms`, "right"],
    ["Tokens", (event) => number(event.tokens), "right"],
  ];
  return sheet("Activity", "The latest questions from every agent and terminal, as they are asked.",
    live(el(".stack"), "activity", (events) =>
      events.length ? el(".card", table(columns, events.reverse())) : empty("Nothing has been asked yet.")));
}

function usage() {
  return sheet("Usage", "The last 30 days in this project. The history never leaves this machine.",
    live(el(".stack"), "usage", ({ days, total, by_tool, by_day, agent, method }) => {
      const figure = (title, key) => [title, (row) => number(row[key]), "right"];
      const sums = [figure("Calls", "calls"), figure("Tokens", "tokens"), figure("Saved", "saved")];
      const most = (rows) => Math.max(1, ...rows.map((row) => row.saved));
      const breakdown = (title, rows) => card(`By ${title}`,
        table([["", (row) => row.key], ["", (row) => meter(row.saved / most(rows)), "wide"], ...sums], rows));
      const dates = Array.from({ length: days }, (_, at) => {
        // The server's day may be ahead of the browser's.
        const date = new Date(Math.max(Date.now(), ...by_day.map((row) => new Date(`${row.key}T12:00`))));
        date.setDate(date.getDate() - (days - 1 - at));
        return date.toLocaleDateString("sv"); // year-month-day, as the history has it
      });
      const bar = (date) => {
        const saved = Math.max(by_day.find((row) => row.key === date)?.saved ?? 0, 0);
        return el(saved ? "div" : ".none", { title: `${date}: ${number(saved)}`, style: `height: ${(saved / most(by_day)) * 100}%` });
      };
      return [
        el(".tiles",
          tile("Calls", number(total.calls), `${number(Math.round((total.seconds * 1000) / (total.calls || 1)))} ms on average`),
          tile("Tokens returned", compact(total.tokens), `${number(Math.round(total.tokens / (total.calls || 1)))} a call`),
          tile("Tokens saved", compact(total.saved), "An estimate: see below"),
          tile("The agent's own reads", agent.length ? compact(sum(agent.map((row) => row.tokens))) : "–",
            agent.length ? "Tokens that it read and searched itself" : "Counted by the hook that init offers")),
        card("Tokens saved each day", el(".days", dates.map(bar)), el(".spread", el("small", dates[0]), el("small", "today"))),
        total.calls > 0 && el(".columns", breakdown("tool", by_tool), breakdown("day", [...by_day].reverse())),
        agent.length > 0 && card("The agent's own reads", table([["", (row) => row.key, "wide"], ...sums.slice(0, 2)], agent)),
        el("p.soft", method),
      ];
    }));
}

function piece(header, { source, start_line, matched_lines = [] }) {
  const line = (text, at) => el(matched_lines.includes(start_line + at) ? ".matched" : "div", el("span", start_line + at), text);
  return el(".card.piece", el("header", header), source && el("pre", source.split("\n").map(line)));
}

function search(query) {
  const words = el("input", { value: query.get("q") ?? "", placeholder: "How are passwords hashed?", ariaLabel: "Question" });
  const path = el("input", { value: query.get("path") ?? "", placeholder: "Folder or glob", ariaLabel: "Path" });
  const onsubmit = (event) => {
    event.preventDefault();
    history.pushState(null, "", address("search", { q: words.value, path: path.value }));
    route();
  };
  const hit = (each) => piece([
    el("div",
      el("strong", each.symbol ? inGraph(each.symbol, each.name || each.file) : each.name || each.file),
      el("a.soft", { href: address("files", { path: each.file, line: each.matched_lines[0] ?? each.start_line }) },
        wrapped(`${each.file}:${each.start_line}-${each.end_line}`))),
    meter(each.score), el("code.score", each.score.toFixed(2)),
  ], each);
  const results = async () => {
    const { found, tokens } = await get("search", { q: words.value, path: path.value });
    const about = `${count(found.results.length, "result")}. As a reply to an agent: ${count(tokens, "token")}. ${found.note}`;
    if (!found.results.length) return empty(found.note || "No code matches. Try other words, or a name.");
    const named = (id) => inGraph(id, id.split("::")[1] ?? id);
    const calls = found.calls.map((call) => item([named(call.caller), " → ", named(call.callee)], `line ${call.line}`));
    return [el("p.soft", about), found.results.map(hit), calls.length > 0 && card("Calls between them", calls),
      found.more.length > 0 && el("h3", "Next best"), found.more.map(hit)];
  };
  setTimeout(() => words.focus());
  return sheet("Search", "What an agent gets from search_code. A score is the evidence for a piece; the order also weighs names and paths.",
    el("form", { onsubmit }, words, path, el("button", "Search")),
    words.value ? following(el(".stack"), results, "Searching…") : empty("Ask in plain words, or give a name."));
}

function chunksOf(path, line) {
  return following(el(".stack"), async () => {
    const chunks = await get("chunks", { path });
    const wanted = chunks.findIndex((each) => each.start_line <= line && line <= each.end_line);
    const header = (each) => [el("strong", each.name || "(top level)"), el("span.soft", `lines ${each.start_line}-${each.end_line}`)];
    const list = growing(chunks, (each) => piece(header(each), { ...each, matched_lines: [line] }), Math.max(40, wanted + 5));
    list.className = "stack";
    setTimeout(() => list.querySelector(".matched")?.scrollIntoView({ block: "center" }));
    return [el(".spread", el("strong", wrapped(path)), el("span.tag", count(chunks.length, "chunk"))), list];
  });
}

function files(query) {
  let chosen = query.get("path"), all = [];
  const viewer = el(".stack", chosen ? chunksOf(chosen, Number(query.get("line"))) : empty("Choose a file to see how search cuts it."));
  const link = ({ file, lines }) => el("a.file.spread", {
    href: address("files", { path: file }), ariaCurrent: String(file === chosen),
    onclick(event) {
      event.preventDefault();
      history.pushState(null, "", this.href);
      for (const each of this.parentNode.children) each.ariaCurrent = String(each === this);
      chosen = file;
      fill(viewer, chunksOf(file, 0));
      $("page").scrollTop = 0;
    },
  }, el("span", wrapped(file)), el("span.soft", number(lines)));
  const filter = el("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  filter.value = chosen?.slice(0, chosen.lastIndexOf("/") + 1) ?? "";
  const matching = () => growing(all.filter((each) => each.file.toLowerCase().includes(filter.value.toLowerCase())), link, 200);
  const list = following(el("div"), async () => ((all = await get("files")), matching()), "Loading…");
  filter.oninput = () => fill(list, matching());
  return sheet("Files", "Every indexed file with its number of lines, and the chunks that search ranks.",
    el(".browser", el(".card", filter, list), viewer));
}

const graph = (query) => el("iframe", { src: `/graph?project=${encodeURIComponent(project)}#${query}`, title: "The code graph" });
const PAGES = new Map(Object.entries({ overview, activity, usage, search, files, graph }));

function route() {
  const [asked, query] = location.hash.slice(1).split("?");
  const name = PAGES.has(asked) ? asked : "overview";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = String(link.hash === `#${name}`);
  fill($("page"), PAGES.get(name)(new URLSearchParams(query))).scrollTop = 0;
}

history.replaceState(null, "", `?${new URLSearchParams({ project })}${location.hash}`);
window.onhashchange = route;
for (const link of document.querySelectorAll("nav a")) link.addEventListener("click", () => link.hash === location.hash && route());
route();
live($("project"), "project", ({ name, root }) => {
  document.title = `${name} · contextshrinker`;
  return [el("strong", name), el("div", wrapped(root))];
});
