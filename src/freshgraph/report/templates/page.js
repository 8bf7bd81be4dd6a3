"use strict";
// The graph is a forest: each change is a root, and each dependent hangs on what it uses.
// Text from the repository only ever goes into text nodes.
const WIDTH = 270, COLUMN = 316, ROW = 32, MIDDLE = 13, PAGE = 8, ROWS_AT_START = 16;
const byId = (id) => document.getElementById(id);
const nodes = JSON.parse(byId("data").textContent);
const forest = { children: [], open: true, shown: PAGE };
let chosen = null;
let query = "";

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

function grow() {
  for (const node of nodes) {
    Object.assign(node, { children: [], open: false, shown: PAGE, below: 0 });
    node.parent = nodes[node.uses] ?? forest;
    node.parent.children.push(node);
    node.urgent = node.role === "broken";
  }
  for (const node of [...nodes].reverse()) {
    node.parent.below += node.below + 1;
    node.parent.urgent ||= node.urgent;
  }
  forest.children = forest.children.filter((node) => node.below || node.urgent);
  for (const node of [forest, ...nodes]) {
    node.children.sort((a, b) => b.urgent - a.urgent || b.below - a.below);
  }
}

// Opens nodes, nearest first, while the picture stays about one screen high.
function openFirstRows() {
  const queue = forest.children.slice(0, PAGE);
  let rows = queue.length;
  for (const node of queue) {
    const added = Math.min(node.children.length, PAGE + 1) - 1;
    if (added < 0 || rows + added > ROWS_AT_START) continue;
    node.open = true;
    rows += added;
    if (node.parent === forest) queue.push(...node.children.slice(0, PAGE));
  }
}

function search(text) {
  query = text.trim().toLowerCase();
  for (const node of nodes) node.found = `${node.name} ${node.place}`.toLowerCase().includes(query);
  for (const node of [...nodes].reverse()) node.parent.found ||= node.found;
  draw();
}

function chainOf(node) {
  const chain = [];
  for (let step = node; step && step !== forest; step = step.parent) chain.push(step);
  return chain;
}

function branches(node) {
  if (node.open) return query && node.found ? narrowed(node) : node.children;
  return query ? node.children.filter((child) => child.found) : [];
}

function narrowed(node) {
  const found = node.children.filter((child) => child.found);
  return found.length ? found : node.children;
}

// Each node shares a row with its first child. Returns the next free row.
function lay(parent, column, first, placed) {
  const children = parent === forest && query ? parent.children.filter((c) => c.found) : branches(parent);
  let row = first;
  for (const node of children.slice(0, parent.shown)) {
    placed.push({ node, parent, column, row, from: first });
    row = Math.max(row + 1, lay(node, column + 1, row, placed));
  }
  const more = children.length - parent.shown;
  if (more > 0) placed.push({ more, parent, column, row: row++, from: first });
  return row;
}

function button({ node, more, parent, column, row }, chain) {
  const made = element("button", `node ${node?.role ?? "more"}`);
  made.append(element("span", "label", node ? node.name : `${more} more`));
  Object.assign(made.style, { left: `${column * COLUMN}px`, top: `${row * ROW}px`, width: `${WIDTH}px` });
  if (!node) {
    made.onclick = () => {
      const next = parent.children[parent.shown];
      parent.shown *= 4;
      draw(next);
    };
    return made;
  }
  node.button = made;
  made.title = `${node.name}\n${node.place}`;
  made.classList.toggle("chain", chain.includes(node));
  made.classList.toggle("chosen", node === chosen);
  if (node.below) {
    made.setAttribute("aria-expanded", node.open);
    made.append(element("span", "quiet", node.open ? "−" : `+${node.below}`));
  }
  made.onclick = () => {
    node.open = node !== chosen || !node.open;
    chosen = node;
    draw(node);
  };
  return made;
}

function edge({ node, column, row, from }, chain) {
  const path = document.createElementNS(byId("edges").namespaceURI, "path");
  const [left, right] = [(column - 1) * COLUMN + WIDTH, column * COLUMN];
  const [top, bottom] = [from * ROW + MIDDLE, row * ROW + MIDDLE];
  const turn = (left + right) / 2;
  const stem = row === from ? `M${left} ${top}` : `M${left} ${top}H${turn - 8}q8 0 8 8V${bottom - 8}q0 8 8 8`;
  path.setAttribute("d", `${stem}H${right}`);
  path.classList.toggle("weak", ["name", "inferred"].includes(node?.evidence));
  path.classList.toggle("chain", chain.includes(node));
  return path;
}

function place(node) {
  const made = element(node.url ? "a" : "span", "place", node.place);
  if (node.url) Object.assign(made, { href: node.url, rel: "noreferrer" });
  return made;
}

function describe(chain) {
  const parts = [];
  for (const node of chain) {
    const about = node.about.split("`").map((text, i) => (i % 2 ? element("code", "", text) : text));
    parts.push(element("p", "", element("code", "name", node.name), element("br", ""), place(node)));
    if (node.about) parts.push(element("p", "", ...about));
    if (node.parent !== forest) {
      parts.push(element("p", "quiet", `↓ ${node.relation}${node.evidence ? ` (${node.evidence})` : ""}`));
    }
    if (node.tests.length) {
      parts.push(element("h3", "", "Tests"), ...node.tests.map((test) => element("div", "place", test)));
    }
  }
  byId("detail").replaceChildren(...parts);
}

function draw(focused) {
  const placed = [];
  const rows = lay(forest, 0, 0, placed);
  const chain = chainOf(chosen);
  const columns = placed.reduce((most, item) => Math.max(most, item.column), 0);
  const edges = placed.filter((item) => item.column).map((item) => edge(item, chain));
  // The chosen chain goes last, so that its siblings' lines do not cover it.
  edges.sort((a, b) => a.classList.contains("chain") - b.classList.contains("chain"));
  byId("edges").replaceChildren(...edges);
  byId("nodes").replaceChildren(...placed.map((item) => button(item, chain)));
  if (!rows) byId("nodes").append(element("span", "quiet", "Nothing matches."));
  byId("canvas").style.width = `${columns * COLUMN + WIDTH + 16}px`;
  byId("canvas").style.height = `${Math.max(rows, 1) * ROW}px`;
  describe(chain);
  focused?.button?.focus();
}

grow();
if (nodes.some((node) => node.below)) {
  openFirstRows();
  chosen = forest.children[0];
  byId("explorer").hidden = false;
  byId("find").oninput = (event) => search(event.target.value);
  draw();
}
