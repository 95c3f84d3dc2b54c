R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>wavesim run</title>
<style>
  :root { color-scheme: light dark; --ink: #1c2330; --faint: #667085; --paper: #fff;
          --line: #e3e7ee; --mark: #fff3c4; --bad: #c62828; --link: #1a5fd0; }
  @media (prefers-color-scheme: dark) {
    :root { --ink: #e4e8f0; --faint: #98a2b3; --paper: #14181f; --line: #2a313d;
            --mark: #4a4018; --bad: #ff7b72; --link: #79b0ff; }
  }
  body { margin: 0; padding: 14px 20px 0; box-sizing: border-box; height: 100vh; display: flex;
         flex-direction: column; gap: 8px; background: var(--paper); color: var(--ink);
         font: 14px/1.4 system-ui, sans-serif; }
  h1 { margin: 0; font-size: 19px; }
  p, ul { margin: 0; padding: 0; list-style: none; }
  a { color: var(--link); }
  #file, #notes, #detail, th { color: var(--faint); }
  #findings { max-height: 12vh; overflow: auto; flex: none; }
  #findings a, .hazard .text { color: var(--bad); font-weight: 600; }
  #shares { display: flex; height: 12px; flex: none; }
  .legend { display: flex; flex-wrap: wrap; gap: 2px 14px; font-size: 13px; }
  .swatch { display: inline-block; width: 10px; height: 10px; margin-right: 5px; }
  #controls { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; font-size: 13px; }
  #units { margin-left: auto; }
  #chart { flex: none; max-height: 42vh; overflow: hidden auto; border: 1px solid var(--line); }
  canvas { display: block; width: 100%; cursor: crosshair; touch-action: pan-y; }
  #detail { height: 20px; flex: none; overflow: hidden; white-space: pre; }
  #tables { flex: 1; min-height: 120px; overflow: auto; }
  #detail, table { font: 12.5px/1.5 ui-monospace, "DejaVu Sans Mono", monospace; }
  table { border-collapse: collapse; width: 100%; margin-bottom: 10px; }
  th { position: sticky; top: 0; background: var(--paper); font-weight: normal;
       border-bottom: 1px solid var(--line); }
  th, td { padding: 0 8px; text-align: right; white-space: pre; }
  .text { text-align: left; max-width: 72ch; overflow: hidden; text-overflow: ellipsis; }
  .text:last-child { width: 100%; max-width: 0; min-width: 30ch; }
  tbody tr { cursor: pointer; }
  tbody tr:hover { background: var(--line); }
  tbody tr.selected { background: var(--mark); }
  .bar { display: flex; width: 120px; height: 9px; }
</style>
<header>
  <h1 id="headline"></h1>
  <p id="file"></p>
  <p id="bottleneck"></p>
  <ul id="notes"></ul>
</header>
<ul id="findings"></ul>
<div id="shares"></div>
<ul id="legend" class="legend"></ul>
<div id="controls">
  <button id="in">Zoom in</button><button id="out">Zoom out</button><button id="all">Show all</button>
  <select id="batch" aria-label="Compute unit or kernel"></select>
  <ul id="units" class="legend"></ul>
</div>
<div id="chart"><canvas id="canvas" role="img" aria-label="The waves against time"></canvas></div>
<p id="detail">Scroll to zoom, drag to move, click to find the line.</p>
<div id="tables"><table id="loops"></table><table id="listing"></table></div>
)html"
