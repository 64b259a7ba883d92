import Table from "cli-table3";

const WIDTH = 100;

const NO_BORDERS = Object.fromEntries(
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid"
    .split(" ")
    .map((name) => [name, ""]),
);

/** An indented table without rules. The first `textColumns` are aligned left and the rest right. */
export function table(rows: readonly (readonly string[])[], textColumns = 1): string {
  const columns = Math.max(...rows.map((row) => row.length));
  const grid = new Table({
    chars: { ...NO_BORDERS, middle: " " },
    style: { head: [], border: [], "padding-left": 2, "padding-right": 0 },
    colAligns: Array.from({ length: columns }, (_, column) => (column < textColumns ? "left" : "right")),
  });
  for (const row of rows) grid.push(Array.from({ length: columns }, (_, column) => row[column] ?? ""));
  return grid.toString().replace(/ +$/gm, "");
}

/** A sentence broken into lines at its spaces. */
export function paragraph(text: string): string {
  return text.replace(new RegExp(`(?=.{${WIDTH + 1}})(.{1,${WIDTH}}) `, "g"), "$1\n");
}

/** Blocks with an empty line between them. Empty ones are left out. */
export function blocks(...parts: readonly (string | undefined | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
