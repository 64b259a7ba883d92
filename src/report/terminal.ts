import Grid from "cli-table3";
import { explainSchedule } from "./terms.js";
import { type Block, present, type TableBlock, type View } from "./view.js";

const WIDTH = 80;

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

/** The verdict, the figures behind it, what was run, and what to run next. */
export function renderText(view: View, isDetailed = false): string {
  const { title, facts = [], summary, sections, findings, schedules = [], next } = view;
  const isBrief = summary !== undefined && !isDetailed;
  const blocks = isBrief ? summary : sections.flatMap(({ blocks = [] }) => blocks);
  const run = [...facts, ...present(...[...new Set(schedules)].slice(0, 3).map(explainSchedule))];
  const body = [...findings.map((sentences) => paragraph(sentences.join(" "))), ...blocks.map(renderBlock)];
  const hasIntervals = body.some((text) => /\d,\s-?\d[\d.]*\]/.test(text));
  return present(
    title,
    ...body,
    present(
      ...run.map(paragraph),
      isBrief &&
        `${hasIntervals ? "Brackets are 95% confidence intervals. " : ""}--details prints every figure.`,
    ).join("\n"),
    next && `${next.words}:\n  ${next.command}`,
  ).join("\n\n");
}
