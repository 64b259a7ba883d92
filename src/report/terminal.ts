import Grid from "cli-table3";
import { type Block, present, type TableBlock, type View } from "./view.js";

const WIDTH = 100;

const NO_BORDERS = Object.fromEntries(
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid"
    .split(" ")
    .map((name) => [name, ""]),
);

/** Indented, and without rules. */
export function renderTable({ cells, textColumns = 1, lastIsText }: TableBlock): string {
  const columns = Math.max(...cells.map((row) => row.length));
  const grid = new Grid({
    chars: { ...NO_BORDERS, middle: " " },
    style: { head: [], border: [], "padding-left": 2, "padding-right": 0 },
    colAligns: Array.from({ length: columns }, (_, column) =>
      column < textColumns || (lastIsText && column === columns - 1) ? "left" : "right",
    ),
  });
  for (const row of cells)
    grid.push(
      row.length === 1 && columns > 1
        ? [{ content: String(row[0]), colSpan: columns }]
        : Array.from({ length: columns }, (_, column) => String(row[column] ?? "")),
    );
  return grid.toString().replace(/ +$/gm, "");
}

/** A sentence broken into lines at its spaces. */
function paragraph(text: string): string {
  return text.replace(new RegExp(`(?=.{${WIDTH + 1}})(.{1,${WIDTH}}) `, "g"), "$1\n");
}

function renderBlock(block: Block): string {
  if (!block || typeof block === "string") return paragraph(block || "");
  if ("cells" in block) return present(block.caption, renderTable(block)).join("\n");
  if (!("items" in block) || block.items.length === 0) return "";
  return present(block.caption, ...block.items.map((item) => (block.caption ? `  ${item}` : item))).join(
    "\n",
  );
}

/** The findings come last, where a terminal leaves them in sight. */
export function renderText({ title, facts = [], sections, findings, next }: View): string {
  return present(
    title,
    facts.map(paragraph).join("\n"),
    ...sections.flatMap(({ blocks = [] }) => blocks.map(renderBlock)),
    ...findings.map((sentences) => paragraph(sentences.join(" "))),
    next && `${next.words}:\n  ${next.command}`,
  ).join("\n\n");
}
