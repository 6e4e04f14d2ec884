"use strict";
// What both pages share. Text reaches a page only through `el`, so it is never read as HTML.

const $ = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((each) => each || each === 0);

/** An element, from "tag.class.class", optional properties and its children. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...present(children));
  return node;
}

const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A path or a name that may break between its parts, so that its end is never cut off. */
const wrapped = (path) => path.split(/(?<=[/,(])|(?=\.\w+[.(]|\.\w{5})/).map((step) => [step, el("wbr")]);

const lastSteps = (path) => path.split("/").slice(-2).join("/");

/** A list that begins with a few items and grows on request. */
function growing(items, render, first = 8) {
  const list = el(".list");
  let shown = 0;
  const more = el("button.more", { onclick: () => grow(200) });
  function grow(by) {
    list.append(...items.slice(shown, (shown += by)).map(render), more);
    if (shown >= items.length) more.remove();
    more.textContent = `Show ${number(items.length - shown)} more`;
  }
  grow(first);
  return list;
}

/** The address names the project, because a port may pass to another one while a tab is open. */
const project = new URLSearchParams(location.search).get("project") ?? document.body.dataset.project;

async function ask(path, query = {}) {
  const reply = await fetch(`/api/${path}?${new URLSearchParams({ ...query, project })}`).catch(() => {
    throw new Error("The server has stopped. Start it again with: contextshrinker dashboard");
  });
  if (reply.status === 409) {
    const port = await reply.text();
    if (port) top.location.port = port;
    throw new Error("This address now serves another project. Run contextshrinker dashboard in this page's project.");
  }
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}
const get = async (path, query) => (await ask(path, query)).json();

/** Does some work now, and every two seconds while its node is on a page that is being looked at. */
async function poll(node, work, isFirst = true) {
  if (isFirst || !document.hidden) await work();
  setTimeout(() => node.isConnected && poll(node, work, false), 2000);
}
