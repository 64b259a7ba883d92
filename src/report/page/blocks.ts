// A view's notes, lists and tables as HTML.

import { sum } from "../../stats/moments.js";
import type { Estimate } from "../numbers.js";
import { type Cells, type ListBlock, present, type Shown, type TableBlock } from "../view.js";
import { type Content, type Markup, markup } from "./markup.js";
import { WIDE } from "./plots/svg.js";

export function paragraph(text: Content): Markup {
  return markup`<p>${text}</p>`;
}

export function list(items: readonly Content[], className = ""): Markup | false {
  return (
    items.length > 0 && markup`<ul class="${className}">${items.map((item) => markup`<li>${item}</li>`)}</ul>`
  );
}

/** Parts that most readers can pass over. */
export function folded(summary: string, content: Content): Markup {
  return markup`<details><summary>${summary}</summary>${content}</details>`;
}

const MAX_TABLE_ROWS = 200;
/** A cell of more characters than this may wrap. */
const LONG_CELL = 20;

/** Pixels for a character of a table, for a cell's padding, and for a table on a phone. They err on the wide side. */
const [CHARACTER_PX, PADDING_PX, PHONE_PX] = [7.6, 14, 350];

/** The style shows this cue only where the table overflows. Browsers that cannot tell go by an estimate of its width. */
function scrollCue(rows: Cells): Markup {
  const full = rows.filter((row) => row.length > 1);
  const widthPx = (lengthOf: (cell: Shown) => number): number =>
    sum(
      Array.from({ length: Math.max(0, ...full.map((row) => row.length)) }, (_, column) => {
        const longest = Math.max(...full.map((row) => lengthOf(row[column] ?? "")));
        return PADDING_PX + CHARACTER_PX * Math.min(LONG_CELL, longest);
      }),
    );
  const onPhone = widthPx((cell) =>
    typeof cell === "string" ? cell.length : Math.max(cell.value.length, cell.bounds?.length ?? 0),
  );
  const kind =
    widthPx((cell) => String(cell).length) > WIDE ? "cue-wide" : onPhone > PHONE_PX && "cue-narrow";
  return markup`<div class="cue ${kind}">Scroll sideways for more columns →</div>`;
}

/** A command that wraps only between its options. */
export function commandMarkup(pieces: readonly string[]): Markup {
  return markup`<code class="command">${pieces.map((piece) => markup`<span>${piece}</span> `)}</code>`;
}

export function piecesOf(command: string): string[] {
  return command.split(/ (?=--\w)/);
}

export function tableMarkup({
  cells,
  caption,
  headRows = 1,
  textColumns = 1,
  lastIsText,
  minorColumn,
}: TableBlock): Markup {
  const [head, body] = [cells.slice(0, headRows), cells.slice(headRows, headRows + MAX_TABLE_ROWS)];
  const columns = Math.max(...[...head, ...body].map((row) => row.length));
  const hasBounds = (cell: Shown): cell is Estimate => typeof cell !== "string" && cell.bounds !== undefined;
  const line = (row: readonly Shown[], tag: "th" | "td"): Markup => {
    if (row.length === 1 && columns > 1)
      return markup`<tr><th colspan="${columns}" class="text group"><span>${String(row[0])}</span></th></tr>`;
    const written = Array.from({ length: columns }, (_, column) => {
      const cell = row[column] ?? "";
      const kinds = present(
        (column < textColumns || (lastIsText && column === columns - 1)) && "text",
        column === minorColumn && "minor",
        typeof cell === "string" && cell.length > LONG_CELL && "long",
      );
      const content = hasBounds(cell) ? markup`${cell.value} <small>${cell.bounds}</small>` : String(cell);
      return markup`<${tag}${kinds.length > 0 && markup` class="${kinds.join(" ")}"`}>${content}</${tag}>`;
    });
    return markup`<tr>${written}</tr>`;
  };
  // With many intervals in a row, each goes under its estimate.
  const isDense = body.some((row) => row.filter(hasBounds).length > 4);
  const left = cells.length - head.length - body.length;
  if (left > 0) body.push([`and ${left} more in result.json`]);
  return markup`${caption && markup`<h3>${caption}</h3>`}<div class="scroll" tabindex="0">${scrollCue([...head, ...body])}<table${isDense && markup` class="dense"`}><thead>${head.map((row) => line(row, "th"))}</thead><tbody>${body.map((row) => line(row, "td"))}</tbody></table></div>`;
}

export function listMarkup({ caption, items, isCode }: ListBlock): Markup | false {
  const shown = list(items.map((item) => (isCode ? commandMarkup(piecesOf(item)) : item)));
  return shown && markup`${caption && paragraph(caption)}${shown}`;
}
