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
  /** The finding in one sentence, and then any others. */
  readonly findings: readonly string[];
  /** What was run, in a line or two. */
  readonly facts: string;
  readonly sections: readonly Section[];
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
      const kind = column === minorColumn ? "text minor" : column < textColumns && "text";
      // A figure may part from its interval when room is short, but the interval stays whole.
      const text = row[column]?.replace(/\[\S+, \S+\]/g, (interval) => interval.replace(" ", "\u00a0"));
      return markup`<${tag}${kind && markup` class="${kind}"`}>${text}</${tag}>`;
    });
    return markup`<tr>${cells}</tr>`;
  };
  const left = rows.length - head.length - body.length;
  if (left > 0) body.push([`and ${left} more in result.json`]);
  return markup`${caption && markup`<h3>${caption}</h3>`}<div class="scroll" tabindex="0"><table><thead>${head.map((row) => line(row, "th"))}</thead><tbody>${body.map((row) => line(row, "td"))}</tbody></table></div>`;
}

/** Parts that most readers can pass over. */
export function folded(summary: string, content: Content): Markup {
  return markup`<details><summary>${summary}</summary>${content}</details>`;
}
