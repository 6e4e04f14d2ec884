"use strict";
// The application in layers, and the whole way of one route or component through them.

const MODEL_FILE = /(^|[/._-])(models?|entit(y|ies)|schemas?|repo|repositor(y|ies)|dao)([/._-]|$)|Repository\./i;
const MOST_STEPS = 3;

const handlers = numbered.filter((node) => node.routes && !node.isTest);
const callees = (node) => [...ends(node, "out", "calls", "sends"), ...ends(node, "in", "overrides")];
const callers = (node) => [...ends(node, "in", "calls", "sends"), ...(isSymbol(node) ? callersByDispatch(node) : [])];
const isProduction = (node) => !node.isTest;

/** Each file stands in the first layer that it fits. */
function drawSystem() {
  const below = [...closure({ out: { calls: handlers } }, (node) => callees(node).filter(isProduction))].slice(1);
  const layers = [
    handlers.flatMap((node) => ends(node, "in", "sends").filter(isProduction)),
    handlers,
    below.filter((node) => !MODEL_FILE.test(node.file.id) && !node.in?.sends),
    below.filter((node) => node.in?.sends),
    below,
  ];
  const placed = new Set();
  const columns = layers.map((nodes) => {
    const files = [...Map.groupBy(nodes, (node) => node.file)].filter(([file]) => !placed.has(file));
    for (const [file] of files) placed.add(file);
    return files.sort((a, b) => b[1].length - a[1].length).map(([file]) => file);
  });
  const links = [...Map.groupBy(bundles((node) => placed.has(node.file) && node.file), (link) => link.from).values()];
  const left = drawColumns(columns, links.flatMap((heaviest) => heaviest.slice(0, 3)));
  const names = ["senders of requests", "routes", "services", "tasks and listeners", "models, by their paths"];
  if (!handlers.length) return "No route is known.";
  return `From the left: ${names.filter((_, at) => columns[at].length).join("; ")}. ` +
    `Each file has at most its three heaviest ties.${left ? ` ${count(left, "file")} left out.` : ""}`;
}

function systemCard() {
  const routes = handlers.flatMap((node) => node.routes.map((route) => ({ route, node })));
  routes.sort((a, b) => a.route.split(" ").at(-1).localeCompare(b.route.split(" ").at(-1)));
  return [el("h2", "The system"), el("p.soft", "Choose a route to see its whole way."),
    section("Routes", routes, ({ route, node }) => el("a.row", { href: linkTo(node, "way") }, wrapped(route)), 200)];
}

/** What leads to a symbol on its left, and what it leads to on its right. */
function drawWay(center) {
  const placed = new Set([center]), links = [];
  function spread(step, link) {
    const columns = [[center]];
    while (columns.length <= MOST_STEPS) {
      const next = [];
      for (const node of columns.at(-1)) {
        for (const other of step(node).filter(sizeOf)) {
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
  const left = drawColumns([...before.reverse(), [center], ...after], links);
  return `Proven calls and requests, ${MOST_STEPS} steps each way.${left ? ` ${number(left)} more are left out.` : ""}`;
}

const testsOf = (node) => [...closure(node, (each) => (each.isTest && each !== node ? [] : callers(each)))].filter((each) => each.isTest);
