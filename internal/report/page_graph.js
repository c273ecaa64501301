// This file draws the control-flow graphs that html_code.go describes.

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

function blockWords(block, counterparts) {
  const samples = `${block.n ?? 0} samples`;
  if (block.leftOut) return `${block.leftOut} colder blocks that are left out, ${samples}`;
  if (!block.match) return `${block.label}, ${samples}, no counterpart`;
  const isDrawn = counterparts?.some(other => other.label === block.match);
  return `${block.label}, ${samples}, matches ${block.match}${isDrawn ? "" : ", which is left out"}`;
}

// graph draws one version's blocks. The counterparts are the other version's, if that is known.
function graph(blocks, side, counterparts) {
  const paired = counterparts !== undefined;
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
    const text = (y, content) => svg("text", {y}, content);
    const style = block.leftOut ? "rest" : paired && !block.match ? "alone" : "";
    const node = svg("g", {transform: `translate(${x(i)},${y(i)})`, tabindex: 0, role: "img", class: style, "data-block": block.label},
      svg("title", {}, blockWords(block, counterparts)), box(), box(), text(block.n ? 13 : 19, block.label), block.n && text(25, block.n.toLocaleString("en")));
    node.addEventListener("focusin", () => link(side, block));
    return heat(node, block.n, most);
  });
  const arrow = svg("marker", {id: "arrow-" + side, markerWidth: 7, markerHeight: 6, refX: 7, refY: 3, orient: "auto"}, svg("path", {d: "M0,0 L7,3 L0,6 z"}));
  return svg("svg", {class: "graph", width: total, height: rows * stepY + 4}, arrow, ...edges, ...nodes);
}
