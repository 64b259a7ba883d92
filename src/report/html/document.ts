import { createHash } from "node:crypto";
import type { Files } from "../../study/run/out-folder.js";
import type { Result } from "../../study/run/result.js";
import { Markup, markup } from "./markup.js";
import { type Figure, folded, list, type Page, paragraph, type Section } from "./parts.js";
import { NARROW, renderSvg, WIDE } from "./plots/svg.js";
import { replayScript } from "./replay.js";
import { rerunSection } from "./rerun.js";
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

/** `report.html`, and each of its plots as an SVG file. */
export function renderDocument(
  { title, findings, facts, sections, rerun }: Page,
  { plan, warnings = [], exhibits }: Result,
): Files {
  const files: Record<string, string> = {};
  const figure = ({ name, title, caption, drawing }: Figure): Markup => {
    let file = `report-${name}.svg`;
    for (let copy = 2; file in files; copy++) file = `report-${name}-${copy}.svg`;
    files[file] = `${renderSvg(title, drawing, WIDE, true).source}\n`;
    return markup`<figure><h3>${title}</h3>
<div class="wide">${renderSvg(title, drawing, WIDE)}</div>
<div class="narrow">${renderSvg(title, drawing, NARROW)}</div>
<figcaption>${caption} <span>Saved as ${file}.</span></figcaption></figure>`;
  };
  const section = ({ title, parts }: Section): Markup | false => {
    const shown = parts.flatMap((part) => (part ? [part instanceof Markup ? part : figure(part), "\n"] : []));
    return shown.length > 0 && markup`<section><h2>${title}</h2>\n${shown}</section>\n`;
  };

  const script = exhibits?.replay && replayScript();
  const [first, ...others] = findings;
  const [finding, ...sequel] = first.split(/(?<=\.) (?=[A-Z])/);
  const page = markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy(script)}">
<meta name="viewport" content="width=device-width,initial-scale=1">
<link rel="icon" href="data:,">
<title>tickgap ${plan.command}: ${finding}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
<div class="faint">tickgap ${plan.command}${title && `: ${title}`}</div>
<h1>${finding}</h1>
${sequel.length > 0 && paragraph(sequel.join(" "))}
${shortList(others, "findings")}
<p class="faint">${facts}</p>
${shortList(
  warnings.map((warning) => `Warning: ${warning}`),
  "warnings",
  "warnings",
)}
</header>
<main>
${[...sections, rerunSection(rerun ?? plan)].map(section)}</main>
${script && markup`<script type="module">${new Markup(script)}</script>`}
</body>
</html>
`;
  return { ...files, "report.html": page.source };
}
