import type { Plan } from "../../study/run/plan.js";
import { type Content, type Markup, markup } from "./markup.js";
import type { Drawing } from "./plots/svg.js";

// What every page is made of.

/** A plot, which is shown in the page and saved beside it. */
export interface Figure {
  /** Of its file. It never holds users' text. */
  readonly name: string;
  readonly title: string;
  /** How to read it. */
  readonly caption?: string;
  readonly drawing: Drawing;
}

export type Part = Figure | Markup | false | undefined;

/** One with no parts is left out. */
export interface Section {
  readonly title: string;
  readonly parts: readonly Part[];
}

export interface Page {
  readonly title?: string | null;
  /** The finding in one sentence, and then any others. */
  readonly findings: readonly string[];
  /** What was run, in a line or two. */
  readonly facts: string;
  readonly sections: readonly Section[];
  /** What to run again, where that is not the result's own plan. */
  readonly rerun?: Plan;
}

export function paragraph(text: Content): Markup {
  return markup`<p>${text}</p>`;
}

export function list(items: readonly Content[], className = ""): Markup | false {
  return (
    items.length > 0 && markup`<ul class="${className}">${items.map((item) => markup`<li>${item}</li>`)}</ul>`
  );
}

export interface TableShape {
  readonly caption?: string;
  /** The default is 1, as is that of `textColumns`. The other columns are aligned right. */
  readonly headRows?: number;
  readonly textColumns?: number;
  /** A column that a phone has no room for. */
  readonly minorColumn?: number;
}

const MAX_TABLE_ROWS = 200;
/** A cell of more characters than this may wrap. */
const LONG_CELL = 20;
const INTERVAL = /^(.*) (\[-?[\d.]+, -?[\d.]+\].*)$/;

/** The cells of a text report's table. A row of one cell is a heading, and the table scrolls if it must. */
export function table(
  rows: readonly (readonly string[])[],
  { caption, headRows = 1, textColumns = 1, minorColumn }: TableShape = {},
): Markup | false {
  const [head, body] = [rows.slice(0, headRows), rows.slice(headRows, headRows + MAX_TABLE_ROWS)];
  if (body.length === 0) return false;
  const columns = Math.max(...[...head, ...body].map((row) => row.length));
  const line = (row: readonly string[], tag: "th" | "td"): Markup => {
    if (row.length === 1 && columns > 1)
      return markup`<tr><th colspan="${columns}" class="text group">${row[0]}</th></tr>`;
    const cells = Array.from({ length: columns }, (_, column) => {
      const text = row[column] ?? "";
      const kinds = [
        column < textColumns && "text",
        column === minorColumn && "minor",
        text.length > LONG_CELL && !INTERVAL.test(text) && "long",
      ].filter(Boolean);
      const [, figure = text, interval] = INTERVAL.exec(text) ?? [];
      return markup`<${tag}${kinds.length > 0 && markup` class="${kinds.join(" ")}"`}>${figure}${interval && markup` <small>${interval}</small>`}</${tag}>`;
    });
    return markup`<tr>${cells}</tr>`;
  };
  // With many intervals in a row, each goes under its estimate.
  const isDense = body.some((row) => row.filter((text) => INTERVAL.test(text)).length > 4);
  const left = rows.length - head.length - body.length;
  if (left > 0) body.push([`and ${left} more in result.json`]);
  return markup`${caption && markup`<h3>${caption}</h3>`}<div class="scroll" tabindex="0"><table${isDense && markup` class="dense"`}><thead>${head.map((row) => line(row, "th"))}</thead><tbody>${body.map((row) => line(row, "td"))}</tbody></table></div>`;
}

/** Parts that most readers can pass over. */
export function folded(summary: string, content: Content): Markup {
  return markup`<details><summary>${summary}</summary>${content}</details>`;
}
