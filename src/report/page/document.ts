import { createHash } from "node:crypto";
import type { Files } from "../../run/out-folder.js";
import type { Plan, Result } from "../../run/result.js";
import type { Chart } from "../charts.js";
import { termsOf } from "../terms.js";
import type { Block, PlotBlock, View } from "../view.js";
import { commandMarkup, folded, list, listMarkup, paragraph, piecesOf, tableMarkup } from "./blocks.js";
import { Markup, markup } from "./markup.js";
import { drawLines } from "./plots/lines.js";
import { drawMap } from "./plots/map.js";
import { drawPairs } from "./plots/pairs.js";
import { drawRows } from "./plots/rows.js";
import { type Drawing, NARROW, renderSvg, WIDE } from "./plots/svg.js";
import { replayMarkup, replayScript } from "./replay.js";
import { STYLE } from "./style.js";

const ITEMS_SHOWN = 4;

function shortList(items: readonly string[], noun: string, className?: string): Markup {
  const rest = items.slice(ITEMS_SHOWN);
  return markup`${list(items.slice(0, ITEMS_SHOWN), className)}${rest.length > 0 && folded(`More ${noun} (${rest.length})`, list(rest, className))}`;
}

/** Nothing may be fetched or sent, and no script runs but our own. */
function securityPolicy(script?: string): string {
  const scripts =
    script === undefined ? "'none'" : `'sha256-${createHash("sha256").update(script).digest("base64")}'`;
  return `default-src 'none'; script-src ${scripts}; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
}

function drawingOf(chart: Chart): Drawing {
  if ("walls" in chart) return drawMap(chart);
  return "rows" in chart ? drawRows(chart) : "series" in chart ? drawLines(chart) : drawPairs(chart);
}

/** `command` is in pieces that are not to be broken across lines. */
function rerunMarkup({ tickgap, files }: Plan, command: readonly string[]): Markup {
  const hashes = Object.entries(files).map(
    ([name, hash]) => markup`<dt>${name}</dt><dd><code>${hash}</code></dd>`,
  );
  return markup`<section><h2>Run it again</h2>
${paragraph(`With tickgap ${tickgap}. Add --out and a folder to get this page.`)}
<pre class="rerun">${commandMarkup(command)}</pre>
${hashes.length > 0 && markup`<h3>SHA-256 of what it read</h3><dl>${hashes}</dl>`}
</section>`;
}

/** `report.html`, and each of its plots as an SVG file. */
export function renderPage(view: View, { plan, warnings = [] }: Result, command: readonly string[]): Files {
  const { title, findings, facts = [], summary = [], sections, next } = view;
  const files: Record<string, string> = {};
  let script: string | undefined;
  const plot = ({ name, title, caption, chart }: PlotBlock): Markup => {
    const drawing = drawingOf(chart);
    let file = `report-${name}.svg`;
    for (let copy = 2; file in files; copy++) file = `report-${name}-${copy}.svg`;
    files[file] = `${renderSvg(title, drawing, WIDE, true).source}\n`;
    return markup`<figure><h3>${title}</h3>
<div class="wide">${renderSvg(title, drawing, WIDE)}</div>
<div class="narrow">${renderSvg(title, drawing, NARROW)}</div>
<figcaption>${caption} <span>Saved as ${file}.</span></figcaption></figure>`;
  };
  const render = (block: Block): Markup | false => {
    if (!block || typeof block === "string") return !!block && paragraph(block);
    if ("cells" in block) return tableMarkup(block);
    if ("items" in block) return listMarkup(block);
    if ("chart" in block) return plot(block);
    if ("folded" in block) return folded(block.summary, block.folded.map(render));
    script = replayScript();
    return replayMarkup(block.replay);
  };
  const opening = markup`${summary.map(render)}`;
  // A table that the page opens with is not shown again.
  const opened = new Set(summary.map((block) => JSON.stringify(block)));
  const isNew = (block: Block): boolean =>
    !(typeof block === "object" && "cells" in block && opened.has(JSON.stringify(block)));
  const body = sections.map(({ title, blocks = [], details }) => {
    const shown = [...blocks, ...(details?.() ?? [])]
      .filter(isNew)
      .map(render)
      .flatMap((each) => (each ? [each, "\n"] : []));
    return shown.length > 0 && markup`<section><h2>${title}</h2>\n${shown}</section>\n`;
  });

  const [[verdict = facts[0], ...sequel] = [], ...others] = findings;
  const terms = termsOf(view, [...findings.flat(), ...facts, opening.source].join(" ")).map(
    ([term, meaning]) => markup`<li><dfn>${term}</dfn>: ${meaning}</li>`,
  );
  const page = markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy(script)}">
<meta name="viewport" content="width=device-width,initial-scale=1">
<link rel="icon" href="data:,">
<title>tickgap ${plan.command}: ${verdict}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
<div class="faint">tickgap ${plan.command}${title && `: ${title}`}</div>
<h1>${verdict}</h1>
${sequel.length > 0 && paragraph(sequel.join(" "))}
${shortList(
  others.map((sentences) => sentences.join(" ")),
  "findings",
)}
${opening}
${terms.length > 0 && markup`<ul class="terms">${terms}</ul>`}
${next && markup`<p>${next.words}:</p><pre>${commandMarkup(piecesOf(next.command))}</pre>`}
<p class="faint">${facts.join("\n")}</p>
${shortList(
  warnings.map((warning) => `Warning: ${warning}`),
  "warnings",
  "warnings",
)}
</header>
<main>
${body}${rerunMarkup(plan, command)}
</main>
${script && markup`<script type="module">${new Markup(script)}</script>`}
</body>
</html>
`;
  return { ...files, "report.html": page.source };
}
