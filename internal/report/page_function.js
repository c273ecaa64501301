// This file shows the function that is open, which html_function.go describes.

const dialog = document.querySelector("dialog");
const sideTitles = {old: "As profiled", new: "Today"};
const noCode = {old: "Only the samples are known of the profiled code.", new: "There is no code of today's to show."};

// openFunction shows a function. The calls that count towards the loss with the given number are marked, and so is the planned call with its.
function openFunction(row, detail, loss, call) {
  const has = field => Object.keys(sideTitles).some(side => detail[side]?.[field]);
  const lossWords = detail.losses?.[loss];
  const lost = lossWords ? detail.calls.filter(call => call.loss === loss) : [];
  const parts = [html("dl", {}, ...detail.facts.flatMap(([label, text]) => [html("dt", {}, label), html("dd", {}, text)]))];
  if (lossWords) parts.unshift(html("p", {class: "advice"}, lossWords));
  const chosen = (detail.planned ?? []).filter(planned => planned.number === call);
  const sampled = detail.calls ? [html("h3", {}, "Sampled calls"), callTable(detail.calls, lost)] : [];
  const planned = detail.planned ? [html("h3", {}, "Hot calls in today's code"), plannedTable(detail.planned, chosen)] : [];
  parts.push(...chosen.length ? [...planned, ...sampled] : [...sampled, ...planned]);

  const markedLines = {old: lost.map(call => signed(call.offset)), new: chosen.map(call => call.line)};
  parts.push(html("h3", {}, "Source"), sideBySide(detail, (code, side) => code?.source && listing(code.source, markedLines[side])));
  if (has("blocks")) {
    const help = html("span", {class: "quiet"}, "Select a block to mark its lines and its counterpart. A dashed block has none.");
    const counterparts = side => detail[side === "old" ? "new" : "old"]?.blocks;
    parts.push(html("h3", {}, "Control flow ", help), sideBySide(detail, (code, side) => code?.blocks && graph(code.blocks, side, counterparts(side))));
  }
  if (has("machine")) {
    parts.push(html("h3", {}, "Sampled machine code"), sideBySide(detail, code => code?.machine ? listing(code.machine, []) : remark("None.")));
  }
  dialog.querySelector("h2").textContent = row.today ? `${row.name} → ${row.today}` : row.name;
  dialog.querySelector(".body").replaceChildren(...parts);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  // What gets the focus must not scroll under the header, whose height depends on the name.
  dialog.style.scrollPaddingTop = dialog.querySelector("header").offsetHeight + 8 + "px";
  for (const pane of dialog.querySelectorAll(".pane")) {
    centre(pane, pane.querySelector(".heaviest") ?? pane.querySelector(".marked, g"));
  }
}

// sideBySide draws both versions. Each has its heading with it, since a narrow window stacks them.
function sideBySide(detail, draw) {
  const columns = Object.entries(sideTitles).map(([side, title]) => html("div", {},
    html("h4", {}, title + " ", html("span", {class: "quiet"}, detail[side]?.place)),
    html("div", {class: "pane", tabindex: 0, role: "group", "aria-label": title, "data-side": side}, draw(detail[side], side) ?? remark(noCode[side]))));
  return html("div", {class: "columns"}, ...columns);
}

const signed = offset => (offset < 0 ? "" : "+") + offset;
const heading = (text, style = "") => html("th", {class: style}, text);
const tablePane = (headings, rows) => html("div", {class: "pane", tabindex: 0}, html("table", {}, html("tr", {}, ...headings), ...rows));

function callTable(calls, marked) {
  const headings = [heading("Line", "number"), heading("Callee"), heading("Samples", "number optional"),
    heading("Weight", "number"), heading("Quality", "optional"), heading("Today", "optional")];
  const [heaviest] = marked.toSorted((a, b) => b.weight - a.weight);
  const style = call => call === heaviest ? "marked heaviest" : marked.includes(call) ? "marked" : "";
  // A narrow window has no room for the last two columns, so it shows them under the callee.
  const fate = call => html("small", {class: "narrow"}, html("span", {class: call.quality}, call.quality), " ", call.to);
  return tablePane(headings, calls.map(call => html("tr", {class: style(call)},
    cell("number quiet", signed(call.offset)), cell("name", call.callee, fate(call)),
    number(call.samples, "optional"), number(call.weight), cell(call.quality + " optional", call.quality), cell("name optional", call.to))));
}

function plannedTable(calls, marked) {
  const headings = [heading("Saves", "number"), heading("Call"), heading("Why", "optional")];
  // A narrow window has no room for the last column, so it shows that under the call.
  return tablePane(headings, calls.map(call => html("tr", {class: marked.includes(call) ? "marked" : ""},
    cell("number", call.saves), cell("name", call.chain, html("small", {class: "narrow"}, call.what)), cell("words optional", call.what))));
}

// listing draws lines of code, and marks those at some offsets.
function listing(lines, marked) {
  const most = hottest(lines);
  const rows = lines.map(line => {
    const row = html("tr", {class: marked.includes(line.a) ? "marked" : "", "data-block": line.b ?? ""},
      cell("number quiet", line.a), number(line.n), cell(line.a ? "" : "quiet", line.t));
    return heat(row, line.n, most);
  });
  return html("table", {class: "code"}, ...rows);
}

// link marks a block, its counterpart and the lines of both, and scrolls their panes to them.
// A counterpart that is not drawn is among those that are left out.
function link(side, block) {
  for (const pane of dialog.querySelectorAll("[data-side]")) {
    const label = pane.dataset.side === side ? block.label : block.match;
    for (const element of pane.querySelectorAll("[data-block]")) element.classList.toggle("linked", element.dataset.block === label);
    if (label && !pane.querySelector(".linked")) pane.querySelector(".rest")?.classList.add("linked");
    const linked = pane.querySelector(".linked");
    if (linked !== document.activeElement) centre(pane, linked);
  }
}

// centre scrolls a pane to one of its rows or blocks, if there is one.
function centre(pane, element) {
  if (!element) return;
  const at = element.getBoundingClientRect(), frame = pane.getBoundingClientRect();
  const across = element.matches("g") ? at.left + at.width / 2 - frame.left - frame.width / 2 : 0;
  pane.scrollBy(across, at.top - frame.top - frame.height / 2);
}
