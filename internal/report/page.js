"use strict";
// Shows the data that html_function.go describes. Text reaches the page only
// as text nodes, never as markup.

const pageRows = 100;
const qualities = ["unmatched", "guessed", "adjusted", "precise", "unchecked"];
const dialog = document.querySelector("dialog");

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(child => child !== undefined));
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const cell = (style, ...children) => html("td", {class: style}, ...children);
const number = (n, style = "") => cell("number " + style, n ? n.toLocaleString("en") : "");
const remark = text => html("p", {class: "quiet"}, text);

// heat tints an element. The root keeps one sample visible beside thousands.
function heat(element, samples, most) {
  if (samples) element.style.setProperty("--share", 0.1 + 0.55 * Math.sqrt(samples / most));
  return element;
}
const hottest = list => list.reduce((most, x) => Math.max(most, x.n ?? 0), 1);

function setUpTable(section) {
  const box = section.querySelector(".functions");
  if (!box) return;
  const rows = JSON.parse(box.querySelector(".rows").textContent);
  rows.forEach((row, index) => {
    row.index = index;
    row.search = [row.search, row.name, row.today].join(" ").toLowerCase();
  });
  const [filter, only, more] = ["input", "select", ".more"].map(selector => box.querySelector(selector));
  let key = "weight", direction = -1, limit = pageRows;
  const value = row => key === "quality" ? qualities.indexOf(row.quality) : row[key] ?? "";

  function draw() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const found = rows.filter(row => (!only.value || row[only.value]) && words.every(word => row.search.includes(word)));
    found.sort((a, b) => direction * ((value(a) > value(b)) - (value(a) < value(b))));
    box.querySelector("tbody").replaceChildren(...found.slice(0, limit).map(row => html("tr", {},
      cell("", html("button", {class: "name", "data-open": row.index}, row.name), row.today && html("small", {}, "is now " + row.today)),
      cell(row.quality, row.quality), cell("quiet", row.reason),
      number(row.samples), number(row.weight), number(row.carried, "adjusted"), number(row.lost, "unmatched"))));
    box.querySelector(".count").textContent = `${found.length} of ${rows.length}`;
    more.hidden = found.length <= limit;
  }
  filter.oninput = only.onchange = () => { limit = pageRows; draw(); };
  more.onclick = () => {
    const next = limit;
    limit *= 2;
    draw();
    box.querySelector("tbody").rows[next].querySelector("button").focus();
  };
  for (const heading of box.querySelectorAll("th")) {
    heading.onclick = () => {
      direction = key === heading.dataset.key ? -direction : heading.matches(".number") ? -1 : 1;
      key = heading.dataset.key;
      box.querySelector("[aria-sort]").removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", direction < 0 ? "descending" : "ascending");
      draw();
    };
  }
  section.onclick = event => {
    const index = event.target.closest("[data-open]")?.dataset.open;
    if (index) openFunction(rows[index], JSON.parse(box.querySelector(".details").children[index].textContent));
  };
  draw();
}

function openFunction(row, detail) {
  const sides = ["old", "new"];
  const both = draw => html("div", {class: "columns"}, ...sides.map(side => draw(detail[side], side)));
  const pane = (side, content) => html("div", {class: "pane", tabindex: 0, role: "group", "aria-label": side, "data-side": side}, content);
  const has = field => sides.some(side => detail[side]?.[field]);
  const missing = {old: "Only the samples are known of the profiled code.", new: "There is no code of today's to show."};
  const parts = [html("dl", {}, ...detail.facts.flatMap(([label, text]) => [html("dt", {}, label), html("dd", {}, text)]))];
  if (detail.calls) parts.push(html("h3", {}, "Sampled calls"), callTable(detail.calls));
  parts.push(
    both((code, side) => html("h3", {}, side === "old" ? "As profiled " : "Today ", html("span", {class: "quiet"}, code?.place))),
    both((code, side) => pane(side, code?.source ? listing(code.source) : remark(missing[side]))));
  if (has("blocks")) {
    parts.push(
      html("h3", {}, "Control flow ", html("span", {class: "quiet"}, "Select a block to mark its lines and its counterpart. A dashed block has none.")),
      both((code, side) => html("div", {},
        pane(side, code?.blocks ? graph(code.blocks, side, detail.old && detail.new) : remark(missing[side])),
        code?.hidden && remark(`${code.hidden} colder blocks are left out.`))));
  }
  if (has("machine")) {
    parts.push(html("h3", {}, "Sampled machine code"), both((code, side) => pane(side, code?.machine ? listing(code.machine) : remark("None."))));
  }
  dialog.querySelector("h2").textContent = row.today ? `${row.name} → ${row.today}` : row.name;
  dialog.querySelector(".body").replaceChildren(...parts);
  dialog.showModal();
  dialog.scrollTop = 0;
}

function callTable(calls) {
  const heading = (text, style = "") => html("th", {class: style}, text);
  return html("div", {class: "pane", tabindex: 0}, html("table", {},
    html("tr", {}, heading("Line", "number"), heading("Callee"), heading("Samples", "number"), heading("Weight", "number"), heading("Quality"), heading("Today")),
    ...calls.map(call => html("tr", {},
      cell("number quiet", (call.offset < 0 ? "" : "+") + call.offset), cell("name", call.callee),
      number(call.samples), number(call.weight), cell(call.quality, call.quality), cell("name", call.to)))));
}

function listing(lines) {
  const most = hottest(lines);
  return html("table", {class: "code"}, ...lines.map(line => heat(
    html("tr", {"data-block": line.b ?? ""}, cell("number quiet", line.a), number(line.n), cell(line.a ? "" : "quiet", line.t)), line.n, most)));
}

// layers puts each block one layer below its deepest predecessor, leaving out
// the edges that close loops, and orders a layer by where its predecessors are.
function layers(blocks) {
  const order = [], seen = new Set();
  const visit = i => {
    if (seen.has(i)) return;
    seen.add(i);
    blocks[i].succs?.forEach(visit);
    order.unshift(i);
  };
  blocks.forEach((_, i) => visit(i));
  const result = [], depth = [], column = [];
  const preds = blocks.map((_, i) => order.slice(0, order.indexOf(i)).filter(from => blocks[from].succs?.includes(i)));
  for (const i of order) {
    depth[i] = Math.max(0, ...preds[i].map(from => depth[from] + 1));
    (result[depth[i]] ??= []).push(i);
  }
  const pull = i => preds[i].reduce((sum, from) => sum + column[from], 0) / (preds[i].length || 1);
  for (const layer of result) {
    layer.sort((a, b) => pull(a) - pull(b) || a - b);
    layer.forEach((i, k) => { column[i] = k - (layer.length - 1) / 2; });
  }
  return {depth, column, rows: result.length, columns: Math.max(...result.map(layer => layer.length))};
}

function graph(blocks, side, paired) {
  const width = 96, height = 30, stepX = 112, stepY = 52, margin = 60;
  const {depth, column, rows, columns} = layers(blocks);
  const total = columns * stepX + 2 * margin, most = hottest(blocks);
  const x = i => total / 2 + column[i] * stepX, y = i => 12 + depth[i] * stepY;

  // An edge to the next layer goes straight down. Longer ones bow out to the left, and loops to the right.
  function route(from, to) {
    const span = depth[to] - depth[from];
    if (span === 1) return `M${x(from)},${y(from) + height} C${x(from)},${y(to) - 8} ${x(to)},${y(from) + height + 4} ${x(to)},${y(to)}`;
    const sign = span > 0 ? -1 : 1, bow = sign * Math.min(margin + 20, 24 + 8 * Math.abs(span));
    const x1 = x(from) + sign * width / 2, x2 = x(to) + sign * width / 2, y1 = y(from) + height - 8, y2 = y(to) + 8;
    return `M${x1},${y1} C${x1 + bow},${y1} ${x2 + bow},${y2} ${x2},${y2}`;
  }
  const edges = blocks.flatMap((block, i) => (block.succs ?? []).map(to => svg("path", {d: route(i, to), "marker-end": `url(#arrow-${side})`})));
  const nodes = blocks.map((block, i) => {
    const box = () => svg("rect", {x: -width / 2, width, height, rx: 4});
    const words = `${block.label}, ${block.n ?? 0} samples, ${block.match ? "matches " + block.match : "no counterpart"}`;
    const node = svg("g", {transform: `translate(${x(i)},${y(i)})`, tabindex: 0, role: "img", class: paired && !block.match ? "alone" : "", "data-block": block.label},
      svg("title", {}, words), box(), box(), svg("text", {y: block.n ? 13 : 19}, block.label), block.n && svg("text", {y: 25}, block.n.toLocaleString("en")));
    node.addEventListener("focusin", () => link(side, block));
    return heat(node, block.n, most);
  });
  const arrow = svg("marker", {id: "arrow-" + side, markerWidth: 7, markerHeight: 6, refX: 7, refY: 3, orient: "auto"}, svg("path", {d: "M0,0 L7,3 L0,6 z"}));
  return svg("svg", {class: "graph", width: total, height: rows * stepY + 4}, arrow, ...edges, ...nodes);
}

// link marks a block, its counterpart and the lines of both, and scrolls their panes to them.
function link(side, block) {
  for (const pane of dialog.querySelectorAll("[data-side]")) {
    const label = pane.dataset.side === side ? block.label : block.match;
    for (const element of pane.querySelectorAll("[data-block]")) element.classList.toggle("linked", element.dataset.block === label);
    const marked = pane.querySelector(".linked");
    if (!marked || marked === document.activeElement) continue;
    const at = marked.getBoundingClientRect(), frame = pane.getBoundingClientRect();
    pane.scrollBy(marked.matches("g") ? at.left - frame.left - frame.width / 2 : 0, at.top - frame.top - frame.height / 2);
  }
}

document.querySelectorAll("section").forEach(setUpTable);
dialog.onclick = event => {
  if (event.target === dialog || event.target.matches(".close")) dialog.close();
};
document.addEventListener("keydown", event => {
  if (event.key !== "/" || dialog.open || event.target.matches("input, select")) return;
  const filter = [...document.querySelectorAll(".functions")].find(box => box.getBoundingClientRect().bottom > 0)?.querySelector("input");
  if (!filter) return;
  event.preventDefault();
  filter.focus();
});
