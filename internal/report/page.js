// This file holds the table of functions, and starts the page. Text reaches the page only as text nodes, never as markup.
//
// All that the reader has chosen stands in the address, as in #filter=parse&sort=-lost&open=main.f. A control
// only changes the address, and the page is drawn from that, so Back, Forward and a shared link show the same.

const pageRows = 100;
const defaultSort = "-weight";
const qualities = ["unmatched", "guessed", "adjusted", "precise", "unchecked"];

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

const address = () => new URLSearchParams(location.hash.slice(1));

// go sets some parameters of the address, or removes those without a value. Back undoes that if it is a step.
function go(changes, isStep = true) {
  const parameters = address();
  for (const [name, value] of Object.entries(changes)) {
    if (value) parameters.set(name, value);
    else parameters.delete(name);
  }
  if (isStep) history.pushState(null, "", "#" + parameters);
  else history.replaceState(null, "", "#" + parameters);
  showAddress();
}

// A FunctionTable is the table of one package. The parameters of each later package end in its number.
class FunctionTable {
  constructor(section, index) {
    this.box = section.querySelector(".functions");
    this.suffix = index ? String(index + 1) : "";
    this.rows = JSON.parse(this.box.querySelector(".rows").textContent);
    this.rows.forEach((row, index) => {
      row.index = index;
      row.search = [row.search, row.name, row.today].join(" ").toLowerCase();
    });
    this.controls = [...this.box.querySelectorAll("input, select")];
    this.headings = [...this.box.querySelectorAll("th")];

    for (const control of this.controls) {
      const isTyped = control.matches("input");
      // Only the first letter is a step, so that Back clears the filter at once.
      control.oninput = () => this.set({[control.name]: control.value}, !isTyped || !this.get(control.name));
    }
    for (const heading of this.headings) {
      heading.onclick = () => this.sortBy(heading);
    }
    this.box.querySelector(".more").onclick = () => this.showMore();
    section.onclick = event => {
      const opener = event.target.closest("[data-open]");
      if (opener) this.set({open: opener.dataset.open, loss: opener.dataset.loss, call: opener.dataset.call});
    };
  }

  get(name) {
    return address().get(name + this.suffix) ?? "";
  }

  set(changes, isStep) {
    go(Object.fromEntries(Object.entries(changes).map(([name, value]) => [name + this.suffix, value])), isStep);
  }

  // order returns the column to sort by, with a minus before it if the largest comes first.
  order() {
    const sort = this.get("sort");
    return this.headings.some(heading => heading.dataset.key === sort.replace(/^-/, "")) ? sort : defaultSort;
  }

  sortBy(heading) {
    const key = heading.dataset.key;
    const [first, second] = heading.matches(".number") ? ["-" + key, key] : [key, "-" + key];
    const sort = this.order() === first ? second : first;
    this.set({sort: sort === defaultSort ? "" : sort});
  }

  showMore() {
    const next = this.limit;
    this.limit *= 2;
    this.draw();
    this.box.querySelector("tbody").rows[next].querySelector("button").focus();
  }

  // update makes the controls and the rows agree with the address. Rows that do already stay, and keep the focus.
  update() {
    for (const control of this.controls) {
      const value = this.get(control.name);
      if (control.value !== value) control.value = value;
      if (control.selectedIndex < 0) control.selectedIndex = 0;
    }
    const view = JSON.stringify([this.order(), ...this.controls.map(control => control.value)]);
    if (view === this.view) return;
    this.view = view;
    this.limit = pageRows;
    this.draw();
  }

  draw() {
    const [filter, show, quality] = this.controls.map(control => control.value);
    const words = filter.toLowerCase().split(/\s+/);
    const found = this.rows
      .filter(row => !show || row[show])
      .filter(row => !quality || row.quality === quality)
      .filter(row => words.every(word => row.search.includes(word)));

    const key = this.order().replace(/^-/, "");
    const direction = this.order() === key ? 1 : -1;
    const value = row => key === "quality" ? qualities.indexOf(row.quality) : row[key] ?? "";
    found.sort((a, b) => direction * ((value(a) > value(b)) - (value(a) < value(b))));
    for (const heading of this.headings) {
      heading.removeAttribute("aria-sort");
      if (heading.dataset.key === key) heading.setAttribute("aria-sort", direction < 0 ? "descending" : "ascending");
    }

    this.box.querySelector("tbody").replaceChildren(...found.slice(0, this.limit).map(row => html("tr", {},
      cell("", html("button", {class: "name", "data-open": row.id}, row.name), row.today && html("small", {}, "is now " + row.today)),
      cell(row.quality, row.quality), cell("quiet optional", row.reason),
      number(row.samples, "optional"), number(row.weight), number(row.carried, "adjusted optional"), number(row.lost, "unmatched"))));
    this.box.querySelector(".count").textContent = `${found.length} of ${this.rows.length}`;
    this.box.querySelector(".more").hidden = found.length <= this.limit;
  }

  // isChosen reports whether the address filters or sorts the table.
  isChosen() {
    return ["sort", ...this.controls.map(control => control.name)].some(name => this.get(name));
  }

  // opened returns the row that the address opens, if any.
  opened() {
    const id = this.get("open");
    return this.rows.find(row => row.id === id);
  }

  open() {
    const row = this.opened();
    const detail = JSON.parse(this.box.querySelector(".details").children[row.index].textContent);
    openFunction(row, detail, Number(this.get("loss")), Number(this.get("call")));
  }
}

const tables = [...document.querySelectorAll("section")]
  .flatMap((section, index) => section.querySelector(".functions") ? [new FunctionTable(section, index)] : []);
const openTable = () => tables.find(table => table.opened());

function showAddress() {
  tables.forEach(table => table.update());
  if (openTable()) openTable().open();
  else dialog.close();
}

function closeFunction() {
  openTable()?.set({open: "", loss: "", call: ""});
}

function isOutsideDialog(event) {
  const box = dialog.getBoundingClientRect();
  const isInside = box.left <= event.clientX && event.clientX <= box.right && box.top <= event.clientY && event.clientY <= box.bottom;
  return event.target === dialog && !isInside;
}

// A selection that is dragged past the dialog's edge ends in a click there too, so the press must be outside as well.
let pressedOutside = false;
dialog.onpointerdown = event => {
  pressedOutside = isOutsideDialog(event);
};
dialog.onclick = event => {
  if (event.target.matches(".close") || (pressedOutside && isOutsideDialog(event))) closeFunction();
};
dialog.oncancel = closeFunction;

// Following such a link would replace the parameters.
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = event => {
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  };
}

document.addEventListener("keydown", event => {
  if (event.key !== "/" || dialog.open || event.target.matches("input, select")) return;
  const table = tables.find(table => table.box.getBoundingClientRect().bottom > 0);
  if (!table) return;
  event.preventDefault();
  table.box.querySelector("input").focus();
});
addEventListener("popstate", showAddress);
addEventListener("pageshow", showAddress);
showAddress();
// A link to a filtered table opens at that table.
tables.find(table => table.isChosen())?.box.scrollIntoView();
