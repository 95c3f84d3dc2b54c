R"page(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>wavesim verify</title>
<style>
  :root { color-scheme: light dark; --rule: #8883; }
  body { font: 14px/1.4 system-ui, sans-serif; margin: 1.5rem; }
  h1 { font-size: 1.3rem; margin: 0; }
  h2 { font-size: 1.05rem; margin: 0 0 .5rem; }
  main { display: flex; flex-wrap: wrap; gap: 1.5rem; align-items: flex-start; }
  #scroll { overflow: auto; max-width: 100%; }
  table { border-collapse: collapse; font-size: 10px; line-height: 12px; }
  th { font-weight: normal; white-space: nowrap; text-align: right; padding: 0 4px 0 0; }
  thead th { writing-mode: vertical-rl; transform: rotate(180deg); text-align: left; padding: 4px 0 0; }
  td { padding: 0; border: 1px solid var(--rule); }
  td button, .key { display: block; width: 13px; height: 13px; border: 0; padding: 0; color: #000;
                    font: 8px/13px system-ui, sans-serif; text-align: center; }
  td button { cursor: pointer; }
  td button[aria-pressed=true] { outline: 2px solid CanvasText; position: relative; }
  .key { display: inline-block; vertical-align: -2px; margin: 0 .3em 0 1em; }
  .key:first-child { margin-left: 0; }
  .distance { background: hsl(210 75% calc(88% - var(--heat, .5) * 38%)); }
  .remedy { background: #c9c3d9; }
  .wasteful { background: #f2b134; }
  .unsafe { background: #d92b2b; color: #fff; }
  .llc { box-shadow: inset 0 0 0 2px #d92b2b; }
  aside { flex: 1 1 24rem; min-width: 0; position: sticky; top: 1rem; max-height: 95vh; overflow: auto; }
  details { border-top: 1px solid var(--rule); padding: .3rem 0; }
  summary { cursor: pointer; }
  pre { background: #8882; padding: .5rem; overflow-x: auto; font-size: 12px; }
  .sources { white-space: pre-line; font-size: 12px; }
</style>
</head>
<body>
<h1 id="title"></h1>
<p id="summary"></p>
<p>Producers run down, and consumers across. This shows consistency with a model that is set from
published wait states; it measures no hardware.</p>
<p><span class="key distance"></span>wait states<span class="key remedy"></span>another remedy, or only
in a setting<span class="key wasteful">+</span>wasteful<span class="key unsafe">!</span>unsafe<span
id="llc-key" hidden><span class="key llc"></span>llc pads too little</span></p>
<main>
  <div id="scroll"><table id="map"></table></div>
  <aside id="probes" aria-live="polite">Choose a square to see its probes and sources.</aside>
</main>
<script id="data" type="application/json">@DATA@</script>
<script>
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
for (const [producer, consumer, verdict, distance, title, demands, sources, timeline, lines, llc]
     of data.rows) {
  const key = `${producer}-${consumer}`;
  if (!squares.has(key)) squares.set(key, {producer, consumer, cells: []});
  squares.get(key).cells.push({verdict, distance, title, demands, sources, timeline, lines, llc});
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
    (data.llc ? ` ${data.llc.version}: ${data.llc.unsafe} unsafe, ${data.llc.wasteful} wasteful.` : "") +
    (data.random ? ` Random programs: ${data.random.unsafe} of ${data.random.programs} unsafe.` : "");
onhashchange = () => show(location.hash.slice(1));
onhashchange();
</script>
</body>
</html>
)page"
