// What the rows of any file of records say of their questions, and how two files are joined by them.
import { codedError } from "../../io/input-error.js";
import { type Column, foldName, type Row, type Table } from "../../io/table/table.js";
import { printableName } from "../../io/terminal-text.js";
import { type Answer, MAX_ANSWERS } from "./answers.js";
import { foldSpelling, type Vocabulary } from "./spellings.js";

/** What one row says of its question. */
export type Entry = Partial<Answer> &
  Pick<Answer, "index"> & {
    readonly row: Row;
    readonly actor?: string;
    readonly order?: string;
    readonly kind?: string;
  };

/** Passes over nested keys, where records keep a server's extras: its "confidence" is not the top probability. */
export function findColumn(table: Table, ...names: readonly string[]): Column | undefined {
  return table.find(
    ...names.filter((name) => table.columns.some((column) => foldName(column.name) === foldName(name))),
  );
}

/** A nested key will do if there is no other. */
export function need(table: Table, names: readonly string[], advice = ""): Column {
  const column = findColumn(table, ...names) ?? table.find(...names);
  if (column) return column;
  const { counting } = table.grid;
  const first = table.first()?.line ?? 2;
  throw codedError(
    "invalid-table",
    `${table.path}, ${counting} ${table.grid.separator === undefined ? first : Math.max(1, first - 1)}: there is no column ` +
      `${names.map((name) => `"${name}"`).join(" or ")}. ${table.describeColumns()}${advice}`,
  );
}

/** Reads a column that a table may lack, but in which no cell may be empty. */
function filled(column: Column | undefined, row: Row): string | undefined {
  if (column?.text(row) === "") throw column.fault(row, "a value");
  return column && printableName(column.text(row));
}

/** The names that answered a question which another spelling of theirs answered too. They must be different actors. */
function findNamesakes(table: Table, actor?: Column, order?: Column, index?: Column): Set<string> {
  const [firsts, namesakes] = [new Map<string, string>(), new Set<string>()];
  if (!actor || !index) return namesakes;
  table.first((row) => {
    const name = actor.text(row);
    const key = foldSpelling(`${name}\n${order?.text(row)}\n${index.numberOrNaN(row)}`);
    const first = firsts.get(key) ?? name;
    if (first.normalize() !== name.normalize()) namesakes.add(first).add(name);
    return firsts.set(key, first).size > MAX_ANSWERS;
  });
  return namesakes;
}

/** Without an index, each actor's rows count from 0. */
export function readEntries(table: Table, names: Vocabulary): Entry[] {
  const [index, game] = [findColumn(table, "index", "i"), findColumn(table, "game", "source_run")];
  const [actor, order, category, kind, label] = ["actor", "order", "category", "kind", "label"].map((name) =>
    findColumn(table, name),
  );
  const namesakes = findNamesakes(table, actor, order, index);
  const rowsOf = new Map<string, number>();
  let rows = 0;
  const entries = table.map((row) => {
    if (++rows > MAX_ANSWERS)
      throw codedError("over-limit", `${table.path} has over ${MAX_ANSWERS} rows, which is the limit.`);
    const who = {
      actor: actor && namesakes.has(actor.text(row)) ? actor.text(row) : names.actor.of(filled(actor, row)),
      order: names.order.of(filled(order, row)),
    };
    const earlier = rowsOf.get(setOf(who)) ?? 0;
    rowsOf.set(setOf(who), earlier + 1);
    return {
      row,
      index: index?.whole(row) ?? earlier,
      ...who,
      game: names.game.of(filled(game, row)),
      category: names.category.of(filled(category, row)),
      kind: names.kind.of(filled(kind, row)),
      label: names.optionOf(label?.text(row) || undefined),
    };
  });
  if (rows === 0) throw codedError("invalid-table", `${table.path} has no rows.`);
  return entries;
}

/** Equal for the rows of one actor in one order. */
export function setOf({ actor, order }: Pick<Entry, "actor" | "order">): string {
  return `${order}\n${actor}`;
}

export function byIndex(table: Table, entries: readonly Entry[]): Map<number, Entry> {
  const found = new Map<number, Entry>();
  for (const entry of entries) {
    const earlier = found.get(entry.index);
    if (earlier) {
      throw codedError(
        "invalid-table",
        `${table.placeOf(entry.row)}: question ${entry.index} is on ${table.grid.counting} ` +
          `${earlier.row.line} too. Tell actors apart with a column "actor".`,
      );
    }
    found.set(entry.index, entry);
  }
  return found;
}

/** Gives an actor's entry the companion's for the same question. */
export type Join = (entry: Entry, place: string) => Entry;

export function joinWith(table: Table, entries: readonly Entry[]): Join {
  const found = byIndex(table, entries);
  return ({ index, label }, place) => {
    const other = found.get(index);
    if (!other)
      throw codedError("invalid-table", `${place}: ${table.path} has no record of question ${index}.`);
    if (label !== undefined && other.label !== undefined && label !== other.label) {
      throw codedError(
        "invalid-table",
        `${place}: question ${index} has the label "${label}", but "${other.label}" in ` +
          `${table.placeOf(other.row)}. The files are about different questions.`,
      );
    }
    return other;
  };
}
