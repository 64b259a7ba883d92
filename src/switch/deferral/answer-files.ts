import { parse } from "node:path";
import { InputError } from "../../io/input-error.js";
import { readTable } from "../../io/table/read-table.js";
import { type Column, listNames, type Row, type Table } from "../../io/table/table.js";
import { groupBy } from "../../stats/rows.js";
import { type Answer, type AnswerSet, kindOf } from "./answers.js";

export const MAX_ANSWERS = 1_000_000;
const MAX_SETS = 200;
const HEADER = /^(conf|confidence|correct|right)$/i;
/** The kind of question that the paper analyses. */
const USUAL_KIND = "command";

/** Files that add to the actors' records, question by question. */
export interface Companions {
  /** A thinker's records. */
  readonly thinker?: string;
  /** A test set, whose records give each question's game, category and options. */
  readonly questions?: string;
  /** The kind of question to keep, where records have several. */
  readonly kind?: string;
}

/** What one row says of its question. */
type Entry = Partial<Answer> & Pick<Answer, "index"> & { readonly line: number; readonly kind?: string };

function need(table: Table, names: readonly string[], advice = ""): Column {
  const column = table.find(...names);
  if (column) return column;
  const { counting } = table.grid;
  const first = table.first()?.line ?? 2;
  throw new InputError(
    `${table.path}, ${counting} ${table.grid.separator === undefined ? first : Math.max(1, first - 1)}: there is no column ` +
      `${names.map((name) => `"${name}"`).join(" or ")}. ${table.describeColumns()}${advice}`,
  );
}

/** Reads a column that a table may lack, but in which no cell may be empty. */
function filled(column: Column | undefined, row: Row): string | undefined {
  if (column?.text(row) === "") throw column.fault(row, "a value");
  return column?.text(row);
}

/** Reads each row's facts about its question, and whatever `more` adds. Without an index, rows count from 0. */
function readEntries<More>(table: Table, more: (row: Row) => More): (Entry & More)[] {
  const [index, game] = [table.find("index", "i"), table.find("game", "source_run")];
  const [category, kind, label] = ["category", "kind", "label"].map((name) => table.find(name));
  let rows = 0;
  const entries = table.map((row) => {
    if (++rows > MAX_ANSWERS)
      throw new InputError(`${table.path} has over ${MAX_ANSWERS} rows, which is the limit.`);
    return {
      line: row.line,
      index: index?.whole(row) ?? rows - 1,
      game: filled(game, row),
      category: filled(category, row),
      kind: filled(kind, row),
      label: label?.text(row) || undefined,
      ...more(row),
    };
  });
  if (rows === 0) throw new InputError(`${table.path} has no rows.`);
  return entries;
}

function byIndex<Item extends Entry>(table: Table, entries: readonly Item[]): Map<number, Item> {
  const found = new Map<number, Item>();
  for (const entry of entries) {
    const earlier = found.get(entry.index);
    if (earlier) {
      throw new InputError(
        `${table.placeOf(entry)}: question ${entry.index} is on ${table.grid.counting} ${earlier.line} too. Tell actors apart with a column "actor".`,
      );
    }
    found.set(entry.index, entry);
  }
  return found;
}

/** Gives an actor's entry the companion's for the same question. */
type Join = (entry: Entry, place: string) => Entry;

function joinWith(table: Table, entries: readonly Entry[]): Join {
  const found = byIndex(table, entries);
  return ({ index, label }, place) => {
    const other = found.get(index);
    if (!other) throw new InputError(`${place}: ${table.path} has no record of question ${index}.`);
    if (label !== undefined && other.label !== undefined && label !== other.label) {
      throw new InputError(
        `${place}: question ${index} has the label "${label}", but "${other.label}" in ${table.placeOf(other)}. The files are about different questions.`,
      );
    }
    return other;
  };
}

function readThinker(path: string, warnings: string[]): Join {
  const table = readTable(path, HEADER);
  const correct = need(table, ["thinker_correct", "correct", "right"]);
  const entries = readEntries(table, (row) => ({ thinkerCorrect: correct.boolean(row) }));
  warnings.push(...table.warnings);
  return joinWith(table, entries);
}

function readQuestions(path: string): Join {
  const table = readTable(path);
  const prefix = "question.criteria.";
  const offers = table.columns.filter(({ name }) => name.startsWith(prefix));
  const optionsOf = (row: Row): string[] =>
    offers.flatMap((column) => (column.value(row) === undefined ? [] : column.name.slice(prefix.length)));
  return joinWith(
    table,
    readEntries(table, (row) => ({ options: offers.length > 0 ? optionsOf(row) : undefined })),
  );
}

function keepKind<Item extends Entry>(
  entries: Item[],
  path: string,
  wanted: string | undefined,
  warnings: string[],
): Item[] {
  const kinds = [...new Set(entries.flatMap(({ kind }) => kind ?? []))];
  if (wanted === undefined && (kinds.length < 2 || !kinds.includes(USUAL_KIND))) return entries;
  const kept = entries.filter(({ kind }) => kind === (wanted ?? USUAL_KIND));
  if (kept.length === 0)
    throw new InputError(
      `--kind: ${path} has no questions of the kind "${wanted}". It has ${listNames(kinds) || "no kinds"}.`,
    );
  if (wanted === undefined)
    warnings.push(
      `The records have questions of the kinds ${listNames(kinds)}. Only ${USUAL_KIND} is analysed; --kind picks another.`,
    );
  return kept;
}

/** An option's list as `formatAnswers` writes it, or as a JSON array. */
function readOptions(column: Column | undefined, row: Row): string[] | undefined {
  const value = column?.value(row);
  if (Array.isArray(value)) return value.map(String);
  return column?.text(row) ? column.text(row).split(/\s*\|\s*/) : undefined;
}

/** Each actor's answers, from tables or from the paper's records. A file without an `actor` column is one actor. */
export function readAnswers(
  paths: readonly string[],
  companions: Companions = {},
): { sets: AnswerSet[]; warnings: string[] } {
  const warnings: string[] = [];
  const thinker = companions.thinker === undefined ? undefined : readThinker(companions.thinker, warnings);
  const questions = companions.questions === undefined ? undefined : readQuestions(companions.questions);

  const sets = paths.flatMap((path) => {
    const table = readTable(path, HEADER);
    const confidence = need(
      table,
      ["confidence", "conf"],
      table.find("right") ? " A thinker's records go after --thinker." : "",
    );
    const correct = need(table, ["correct", "right"]);
    const thinkerCorrect = table.find("thinker_correct", "thinker_right");
    const [actor, order, choice, options] = ["actor", "order", "choice", "options"].map((name) =>
      table.find(name),
    );
    const entries = readEntries(table, (row) => ({
      actor: filled(actor, row),
      order: filled(order, row) ?? null,
      confidence: confidence.number(row, 0, 1),
      correct: correct.boolean(row),
      thinkerCorrect: thinker ? undefined : thinkerCorrect?.boolean(row),
      choice: choice?.text(row) || undefined,
      options: readOptions(options, row),
    }));
    warnings.push(...table.warnings);
    const groups = groupBy(
      keepKind(entries, path, companions.kind, warnings),
      (entry) => `${entry.order}\n${entry.actor}`,
    );
    if (groups.size * paths.length > MAX_SETS)
      throw new InputError(`${path} makes over ${MAX_SETS} pairs of actor and order, which is the limit.`);

    return [...groups.values()].map((group) => {
      const answers = [...byIndex(table, group).values()].map((entry): Answer => {
        const asked = questions?.(entry, table.placeOf(entry));
        const label = entry.label ?? asked?.label;
        return {
          ...entry,
          label,
          game: entry.game ?? asked?.game,
          category: entry.category ?? asked?.category,
          options: entry.options ?? asked?.options,
          thinkerCorrect: thinker?.(entry, table.placeOf(entry)).thinkerCorrect ?? entry.thinkerCorrect,
        };
      });
      // The paper's categories are the kinds of its labels.
      const isLabelled = answers.every(
        ({ label, category }) => label !== undefined && category === undefined,
      );
      return {
        path,
        actor: group[0].actor ?? parse(path).name,
        order: group[0].order,
        answers: isLabelled
          ? answers.map((answer) => ({ ...answer, category: kindOf(answer.label as string) }))
          : answers,
      };
    });
  });

  const isShared = ({ actor, path }: (typeof sets)[number]): boolean =>
    sets.some((other) => other.actor === actor && other.path !== path);
  return {
    sets: sets.map((set) => ({
      actor: !isShared(set)
        ? set.actor
        : set.actor === parse(set.path).name
          ? set.path
          : `${set.path}: ${set.actor}`,
      order: set.order,
      answers: set.answers,
    })),
    warnings: [...new Set(warnings)],
  };
}
