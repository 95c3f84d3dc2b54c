"use strict";
const {report, history} = JSON.parse(document.getElementById("data").textContent);
const $ = id => document.getElementById(id);
const number = n => n.toLocaleString("en-US");
const percent = share => Math.round(100 * share) + "%";

const CAUSES = Object.keys(report.stalls);
const UNITS = [...Object.keys(report.units), "control"];
const UNIT_COLOURS = {valu: "#2e9e5b", matrix: "#7b4bd0", scalar: "#2f7de1", branch: "#5b6b82",
                      lds: "#0f9fb0", vmem: "#c2571a", control: "#8a94a6"};
const STALL_COLOURS = {issue: "#2e9e5b", counter: "#f6c85f", barrier: "#f2a0b4", nop: "#b8c0cc",
                       dependency: "#d9cf9a", branch: "#a9b8d0", fetch: "#d5d9e0", valu: "#b5e2c4",
                       matrix: "#d3c2f3", scalar: "#b7d3f6", lds: "#aee3e9", vmem: "#f5b78e"};
const MARGIN = 150, AXIS = 20;

// Everything from the user's file goes in as text, never as markup.
function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  child.className = className;
  return child;
}

function addKey(list, colour, text) {
  const item = add(list, "li");
  add(item, "span", "", "swatch").style.background = colour;
  item.append(text);
}

function addLink(parent, text, index) {
  const link = add(parent, "a", text);
  link.href = "#";
  link.onclick = event => {
    event.preventDefault();
    event.stopPropagation();
    select(index, true);
  };
}

function parts({cycles, stalls}) {
  const stalled = Object.entries(stalls).filter(([, n]) => n > 0).sort((a, b) => b[1] - a[1]);
  return [["issue", cycles - stalled.reduce((sum, [, n]) => sum + n, 0)], ...stalled];
}

function fillBar(bar, item, whole) {
  for (const [cause, cycles] of parts(item)) {
    Object.assign(add(bar, "span").style,
                  {width: 100 * cycles / whole + "%", background: STALL_COLOURS[cause]});
  }
}

function showSummary() {
  document.title = "wavesim run " + report.file;
  $("headline").textContent = report.headline;
  $("file").textContent = [report.file, ...report.paths.slice(0, 1).map(p => p.description)].join(": ");
  $("bottleneck").textContent = report.bottleneck;
  for (const note of report.notes) add($("notes"), "li", "Note: " + note);
  if (!report.complete) add($("notes"), "li", "The search for hazards was incomplete.");
  if (!report.whole_history) add($("notes"), "li", "The timeline holds only the start of this run.");
  for (const {severity, consumer, message, index} of report.findings) {
    addLink(add($("findings"), "li"), `${severity} at line ${consumer.line}: ${message}`, index);
  }
  const all = {cycles: report.waves.reduce((sum, wave) => sum + wave.cycles, 0), stalls: report.stalls};
  fillBar($("shares"), all, all.cycles);
  for (const [cause, cycles] of parts(all)) {
    addKey($("legend"), STALL_COLOURS[cause], `${cause} ${percent(cycles / (all.cycles || 1))}`);
  }
  for (const [unit, use] of Object.entries(report.units)) {
    addKey($("units"), UNIT_COLOURS[unit], `${unit} ${percent(use)} busy`);
  }
}

// Returns the rows by instruction.
function showTable(table, items, [first, count, title], name, text) {
  const rows = new Map();
  if (items.length === 0) return rows;
  const recorded = "recorded" in items[0];
  const head = table.createTHead().insertRow();
  for (const heading of [first, count, "cycles", ...(recorded ? ["recorded"] : []), ""]) add(head, "th", heading);
  for (const heading of [title, "stalls"]) add(head, "th", heading, "text");
  const body = table.createTBody();
  const most = items.reduce((most, item) => Math.max(most, item.cycles), 1);
  for (const item of items) {
    const row = add(body, "tr");
    add(row, "td", name(item));
    for (const n of [item[count], item.cycles, ...(recorded ? [item.recorded] : [])]) add(row, "td", number(n));
    fillBar(add(add(row, "td"), "div", "", "bar"), item, most);
    add(row, "td", text(item), "text").title = [text(item), item.source ?? ""].join("\n");
    const remarks = add(row, "td", parts(item).slice(1).map(([c, n]) => `${c} ${number(n)}`).join(", "), "text");
    if (item.waits_for) {
      remarks.append("; waits for ");
      addLink(remarks, "line " + placeOf(item.waits_for), item.waits_for.index);
    }
    row.onclick = () => select(item.index, table !== $("listing"));
    rows.set(item.index, row);
  }
  return rows;
}

const placeOf = line => line.line || "0x" + (line.address ?? 0).toString(16);
const lines = new Map(report.listing.map(line => [line.index, line]));
showSummary();
showTable($("loops"), report.loops, ["loop", "trips", ""], loop => loop.label,
          loop => number(Math.round(loop.cycles / loop.trips)) + " cycles a trip");
const rows = showTable($("listing"), report.listing, ["line", "hits", "instruction"], placeOf,
                       line => (line.label ? line.label + ": " : "") + line.text);
for (const {index} of report.findings) rows.get(index)?.classList.add("hazard");

// A step is five numbers: instruction, cycles stalled, cycles issuing, cause, unit.
const waves = report.waves.map((wave, id) => {
  const steps = history[id], times = new Float64Array(steps.length / 5 + 1);
  times[0] = wave.start;
  for (let i = 1; i < times.length; ++i) times[i] = times[i - 1] + steps[5 * i - 4] + steps[5 * i - 3];
  return {...wave, steps, times};
});

const canvas = $("canvas");
const view = {from: 0, to: 1, end: 1, lanes: [], height: 16, selected: -1};
const cyclesPerPixel = () => (view.to - view.from) / (canvas.clientWidth - MARGIN);
const timeAt = x => view.from + (x - MARGIN) * cyclesPerPixel();

// The step that the wave is in at this time.
function stepAt({times}, time) {
  let low = 0, high = times.length - 1;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle; else high = middle;
  }
  return low;
}

// A lane is a wave slot, which waves fill one after the other.
function showBatch(batch) {
  const lanes = new Map();
  view.end = 1;
  for (const wave of waves.filter(wave => wave.compute_unit === batch)) {
    const key = wave.simd * 65536 + wave.slot;
    if (!lanes.has(key)) lanes.set(key, []);
    lanes.get(key).push(wave);
    view.end = Math.max(view.end, wave.times.at(-1));
  }
  view.lanes = [...lanes].sort((a, b) => a[0] - b[0]).map(([, lane]) => lane);
  view.height = Math.max(9, Math.min(26, Math.floor(0.38 * innerHeight / view.lanes.length)));
  setRange(0, view.end);
}

function setRange(from, span) {
  span = Math.min(Math.max(span, 16), Math.max(view.end, 16));
  view.from = Math.max(0, Math.min(from, view.end - span));
  view.to = view.from + span;
  draw();
}

function zoom(factor, time = (view.from + view.to) / 2) {
  setRange(time - (time - view.from) * factor, (view.to - view.from) * factor);
}

function drawAxis(pen) {
  const rough = 110 * cyclesPerPixel(), power = 10 ** Math.floor(Math.log10(Math.max(rough, 1)));
  const step = power * [1, 2, 5, 10].find(multiple => multiple * power >= rough);
  pen.fillText("cycles", 6, AXIS / 2);
  for (let time = Math.ceil(view.from / step) * step; time <= view.to; time += step) {
    const x = MARGIN + (time - view.from) / cyclesPerPixel();
    pen.fillRect(x, 4, 1, AXIS - 4);
    pen.fillText(number(time), x + 4, AXIS / 2);
  }
}

function drawWave(pen, wave, top, ink) {
  const scale = 1 / cyclesPerPixel(), height = view.height - 2, marks = [];
  let painted = MARGIN;
  const paint = (from, to, colour) => {
    const left = Math.max(painted, Math.round(MARGIN + (from - view.from) * scale));
    const right = Math.min(Math.round(MARGIN + (to - view.from) * scale), canvas.clientWidth);
    if (right <= left) return [left, 0];
    pen.fillStyle = colour;
    pen.fillRect(left, top, right - left - (4 * scale > 5 ? 1 : 0), height);
    painted = right;
    return [left, right - left];
  };
  const label = ([left, width], text, colour) => {
    const letters = Math.floor((width - 6) / 6.7);
    pen.fillStyle = colour;
    if (letters > 4 && height > 11) pen.fillText(text.slice(0, letters), left + 3, top + height / 2);
  };
  for (let i = stepAt(wave, view.from); i + 1 < wave.times.length && wave.times[i] < view.to; ++i) {
    const at = wave.steps[5 * i], issue = wave.times[i] + wave.steps[5 * i + 1], end = wave.times[i + 1];
    const stalled = paint(wave.times[i], issue, STALL_COLOURS[CAUSES[wave.steps[5 * i + 3]]]);
    if (stalled[1] > 36) label(stalled, lines.get(at).text, "#1c2330");
    const issuing = paint(issue, end, UNIT_COLOURS[UNITS[wave.steps[5 * i + 4]]]);
    if (issuing[1] > 36) label(issuing, lines.get(at).text, "#fff");
    if (at === view.selected && end >= view.from) marks.push([Math.max(wave.times[i], view.from), end]);
  }
  pen.strokeStyle = ink;
  for (const [from, to] of marks) {
    pen.strokeRect(MARGIN + (from - view.from) * scale, top + 0.5, Math.max((to - from) * scale, 1), height - 1);
  }
}

function draw() {
  canvas.style.height = AXIS + view.lanes.length * view.height + "px";
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d"), ink = getComputedStyle(document.body).color;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px ui-monospace, 'DejaVu Sans Mono', monospace";
  pen.textBaseline = "middle";
  pen.fillStyle = ink;
  drawAxis(pen);
  view.lanes.forEach((lane, row) => {
    const top = AXIS + row * view.height;
    pen.fillStyle = ink;
    pen.fillText(`SIMD ${lane[0].simd}, slot ${lane[0].slot}`, 6, top + view.height / 2);
    for (const wave of lane) drawWave(pen, wave, top, ink);
  });
  canvas.dataset.range = `${Math.round(view.from)}-${Math.round(view.to)}`;
}

function select(index, scroll) {
  rows.get(view.selected)?.classList.remove("selected");
  view.selected = index;
  rows.get(index)?.classList.add("selected");
  if (scroll) rows.get(index)?.scrollIntoView({block: "center"});
  draw();
}

function pointedAt(event) {
  const box = canvas.getBoundingClientRect(), x = event.clientX - box.left, time = timeAt(x);
  const lane = view.lanes[Math.floor((event.clientY - box.top - AXIS) / view.height)] ?? [];
  const wave = lane.find(({times}) => x >= MARGIN && times[0] <= time && time < times.at(-1));
  if (!wave) return null;
  const i = stepAt(wave, time), [at, stalled, , cause] = wave.steps.slice(5 * i, 5 * i + 5);
  const line = lines.get(at), stall = stalled ? `, ${CAUSES[cause]} ${number(stalled)}` : "";
  return {at, text: `${wave.name}, cycle ${number(wave.times[i])}${stall}, line ${placeOf(line)}: ${line.text}`};
}

let drag = null;
canvas.onpointerdown = event => { drag = {x: event.clientX, from: view.from, moved: false}; };
canvas.onpointermove = event => {
  $("detail").textContent = pointedAt(event)?.text ?? "";
  if (!drag || !event.buttons || (!drag.moved && Math.abs(event.clientX - drag.x) < 3)) return;
  drag.moved = true;
  setRange(drag.from - (event.clientX - drag.x) * cyclesPerPixel(), view.to - view.from);
};
canvas.onclick = event => {
  const step = drag?.moved ? null : pointedAt(event);
  drag = null;
  if (!step) return;
  $("detail").textContent = step.text;
  select(step.at, true);
};
canvas.onwheel = event => {
  event.preventDefault();
  zoom(event.deltaY < 0 ? 0.8 : 1.25, timeAt(event.clientX - canvas.getBoundingClientRect().left));
};
$("in").onclick = () => zoom(0.5);
$("out").onclick = () => zoom(2);
$("all").onclick = () => setRange(0, view.end);
for (const name of report.batches) add($("batch"), "option", name);
$("batch").hidden = report.batches.length < 2;
$("batch").onchange = () => showBatch($("batch").selectedIndex);
onresize = draw;
showBatch(0);
