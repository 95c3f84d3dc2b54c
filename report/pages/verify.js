"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const verdicts = ["agree", "wasteful", "unsafe"];

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

const squares = new Map();
for (const [producer, consumer, verdict, distance, title, demands, sources, timeline, lines, llc,
            derived] of data.rows) {
  const key = `${producer}-${consumer}`;
  if (!squares.has(key)) squares.set(key, {producer, consumer, cells: []});
  squares.get(key).cells.push(
      {verdict, distance, title, demands, sources, timeline, lines, llc, derived});
}

function show(key) {
  const square = squares.get(key);
  if (!square) return;
  document.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", "false");
  square.button.setAttribute("aria-pressed", "true");
  const panel = document.getElementById("probes");
  panel.replaceChildren();
  add(panel, "h2", square.name);
  const cells = [...square.cells].sort((a, b) => b.verdict - a.verdict || b.llc - a.llc);
  for (const cell of cells) {
    const entry = add(panel, "details");
    entry.open = cell === cells[0];
    const summary = add(entry, "summary");
    add(summary, "b", verdicts[cell.verdict]);
    summary.append(`: ${data.texts[cell.title]}; ${data.texts[cell.demands]}`);
    add(entry, "pre", cell.lines.map(line => data.texts[line]).join("\n"), "probe");
    if (data.texts[cell.timeline]) add(entry, "pre", data.texts[cell.timeline], "timeline");
    add(entry, "div", data.texts[cell.sources], "sources");
  }
}

function draw(place, key, square) {
  const verdict = Math.max(...square.cells.map(cell => cell.verdict));
  const distance = Math.max(0, ...square.cells.map(cell => cell.distance).filter(d => d < data.never));
  const [text, look] = verdict ? [" +!"[verdict], verdicts[verdict]]
                               : distance ? [distance, "distance"] : ["", "remedy"];
  square.name = `${data.kinds[square.producer]} to ${data.kinds[square.consumer]}`;
  square.button = add(place, "button", text, look);
  square.button.classList.toggle("llc", square.cells.some(cell => cell.llc));
  square.button.classList.toggle("derived", square.cells.some(cell => cell.derived));
  square.button.style.setProperty("--heat", Math.min(distance / 20, 1));
  square.button.title = `${square.name}: ${verdicts[verdict]}`;
  square.button.setAttribute("aria-label", square.button.title);
  square.button.onclick = () => { location.hash = key; show(key); };
}

const used = side => [...new Set([...squares.values()].map(square => square[side]))].sort((a, b) => a - b);
const consumers = used("consumer");
const map = document.getElementById("map");
const head = add(add(map, "thead"), "tr");
add(head, "th");
for (const consumer of consumers) add(head, "th", data.kinds[consumer]);
const body = add(map, "tbody");
for (const producer of used("producer")) {
  const row = add(body, "tr");
  add(row, "th", data.kinds[producer]);
  for (const consumer of consumers) {
    const place = add(row, "td");
    const key = `${producer}-${consumer}`;
    if (squares.has(key)) draw(place, key, squares.get(key));
  }
}

document.title = `wavesim verify: ${data.target}, wave${data.wave_size}, table ${data.rules}`;
document.getElementById("title").textContent = document.title;
document.getElementById("llc-key").hidden = !data.llc;
const {agree, unsafe, wasteful} = data.cells;
document.getElementById("summary").textContent =
    `${agree + unsafe + wasteful} cells: ${agree} agree, ${unsafe} unsafe, ${wasteful} wasteful.` +
    ` Of the simulator's hazards, ${data.derivations.derived} are derived from ports, and` +
    ` ${data.derivations.restated} restate a row of the table.` +
    (data.llc ? ` ${data.llc.version}: ${data.llc.unsafe} unsafe, ${data.llc.wasteful} wasteful.` : "") +
    (data.random ? ` Random programs: ${data.random.unsafe} of ${data.random.programs} unsafe.` : "");
onhashchange = () => show(location.hash.slice(1));
onhashchange();
