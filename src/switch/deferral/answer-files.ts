import { basename, dirname, parse, resolve } from "node:path";
import { codedError, option } from "../../io/input-error.js";
import { readTable } from "../../io/table/read-table.js";
import { type Column, listNames, type Row, type Table } from "../../io/table/table.js";
import { groupBy } from "../../stats/rows.js";
import { type Answer, type AnswerSet, kindOf } from "./answers.js";
import { byIndex, type Entry, findColumn, type Join, joinWith, need, readEntries, setOf } from "./entries.js";
import { foldSpelling, Vocabulary } from "./spellings.js";

const MAX_SETS = 200;
const HEADER = /^(conf|confidence|correct|right)$/i;
/** The kind of question that the paper analyses. */
const USUAL_KIND = "command";
/** The paper's records tell the order of the options by their folder, and its follow-up's by the end of their name. */
const SHUFFLED_SUFFIX = /(?<=.)_shuffled$/i;
const ORDER_OF_FOLDER = new Map([
  ["fixed_order", "fixed"],
  ["shuffled_options", "shuffled"],
]);
const THINKER_CORRECT = ["thinker_correct", "thinker_right"];

/** Files that add to the actors' records, question by question. */
export interface Companions {
  /** A thinker's records. */
  readonly thinker?: string;
  /** A test set, whose records give each question's game, category and options. */
  readonly questions?: string;
  /** The kind of question to keep, where records have several. */
  readonly kind?: string;
}

function readThinker(path: string, names: Vocabulary, warnings: string[]): Join {
  const table = readTable(path, HEADER);
  const correct = need(table, [...THINKER_CORRECT, "correct", "right"]);
  const entries = readEntries(table, names).map((entry) => ({
    ...entry,
    thinkerCorrect: correct.boolean(entry.row),
  }));
  warnings.push(...table.warnings);
  return joinWith(table, entries);
}

function readQuestions(path: string, names: Vocabulary): Join {
  const table = readTable(path);
  const prefix = "question.criteria.";
  const offers = table.columns.filter(({ name }) => name.startsWith(prefix));
  const optionsOf = (row: Row): string[] =>
    offers.flatMap((column) => (column.value(row) === undefined ? [] : column.name.slice(prefix.length)));
  return joinWith(
    table,
    readEntries(table, names).map((entry) => ({
      ...entry,
      options: offers.length > 0 ? optionsOf(entry.row) : undefined,
    })),
  );
}

function keepKind(entries: Entry[], path: string, wanted: string | undefined, warnings: string[]): Entry[] {
  const kinds = [...new Set(entries.flatMap(({ kind }) => kind ?? []))];
  const chosen = kinds.find((kind) => foldSpelling(kind) === foldSpelling(wanted ?? USUAL_KIND));
  if (wanted === undefined && (kinds.length < 2 || chosen === undefined)) return entries;
  const kept = entries.filter(({ kind }) => kind !== undefined && kind === chosen);
  if (kept.length === 0)
    throw codedError(
      "invalid-table",
      `${path} has no questions of the kind "${wanted}". It has ${listNames(kinds) || "no kinds"}.`,
      option("kind"),
    );
  if (wanted === undefined)
    warnings.push(
      `The records have questions of the kinds ${listNames(kinds)}. Only ${USUAL_KIND} is analysed; --kind picks another.`,
    );
  return kept;
}

/** A list in JSON or as Python prints it, or keys joined by "|" or commas. */
function readOptions(column: Column | undefined, row: Row): string[] | undefined {
  if (!column?.text(row)) return undefined;
  const [value, text] = [column.value(row), column.text(row)];
  return Array.isArray(value)
    ? value.map(String)
    : text
        .split(text.includes("|") ? "|" : ",")
        .map((option) => option.trim().replace(/^\[?["']?|["']?\]?$/g, ""));
}

/** Gives the reader of each entry's answer. What the table itself lacks comes from the other files. */
function answerReader(
  table: Table,
  names: Vocabulary,
  thinker?: Join,
  questions?: Join,
): (entry: Entry) => Answer {
  const advice = table.find("right") ? " A thinker's records go after --thinker." : "";
  const confidence = need(table, ["conf", "confidence"], advice);
  const correct = need(table, ["correct", "right"]);
  const [thinkerCorrect, choice, options] = [THINKER_CORRECT, ["choice"], ["options"]].map((names) =>
    findColumn(table, ...names),
  );
  return (entry) => {
    const { row, index } = entry;
    const asked = questions?.(entry, table.placeOf(row));
    return {
      index,
      confidence: confidence.number(row, 0, 1),
      correct: correct.boolean(row),
      thinkerCorrect: thinker
        ? thinker(entry, table.placeOf(row)).thinkerCorrect
        : thinkerCorrect?.boolean(row),
      game: entry.game ?? asked?.game,
      category: entry.category ?? asked?.category,
      label: entry.label ?? asked?.label,
      choice: names.optionOf(choice?.text(row) || undefined),
      options: (readOptions(options, row) ?? asked?.options)?.map((each) => names.optionOf(each)),
    };
  };
}

/** Where labels are given and categories are not, they are the kinds of the labels, as the paper's are. */
function withCategories(answers: Answer[]): Answer[] {
  return answers.every(({ label, category }) => label !== undefined && category === undefined)
    ? answers.map((answer) => ({ ...answer, category: kindOf(answer.label as string) }))
    : answers;
}

type FileSet = AnswerSet & { readonly path: string };

/** `kev_shuffled` is the actor `kev` with shuffled options, and the sets beside it that state no order have the fixed one. */
function withSuffixOrders(sets: readonly FileSet[], names: Vocabulary): readonly FileSet[] {
  const isMarked = ({ actor, order }: FileSet): boolean =>
    SHUFFLED_SUFFIX.test(actor) && foldSpelling(order ?? "shuffled") === "shuffled";
  if (!sets.some(isMarked)) return sets;
  return sets.map((set) =>
    isMarked(set)
      ? {
          ...set,
          actor: names.actor.of(set.actor.replace(SHUFFLED_SUFFIX, "")),
          order: names.order.of("shuffled"),
        }
      : { ...set, order: set.order ?? names.order.of("fixed") },
  );
}

/** Actors that several files give one name are told apart by their paths. */
function withOwnNames(sets: readonly FileSet[]): AnswerSet[] {
  return sets.map(({ path, ...set }) => {
    const isShared = sets.some(
      (other) => other.actor === set.actor && other.order === set.order && other.path !== path,
    );
    if (!isShared) return set;
    return {
      ...set,
      actor: foldSpelling(set.actor) === foldSpelling(parse(path).name) ? path : `${path}: ${set.actor}`,
    };
  });
}

/** Each actor's answers, from tables or from the paper's records. A file without an `actor` column is one actor. */
export function readAnswers(
  paths: readonly string[],
  companions: Companions = {},
): { sets: AnswerSet[]; warnings: string[] } {
  const warnings: string[] = [];
  const names = new Vocabulary();
  const thinker =
    companions.thinker === undefined ? undefined : readThinker(companions.thinker, names, warnings);
  const questions =
    companions.questions === undefined ? undefined : readQuestions(companions.questions, names);

  const sets = paths.flatMap((path) => {
    const table = readTable(path, HEADER);
    const answerOf = answerReader(table, names, thinker, questions);
    const groups = groupBy(keepKind(readEntries(table, names), path, companions.kind, warnings), setOf);
    if (groups.size * paths.length > MAX_SETS)
      throw codedError(
        "over-limit",
        `${path} makes over ${MAX_SETS} pairs of actor and order, which is the limit.`,
      );
    const own = [...groups.values()].map((group) => ({
      path,
      actor: group[0].actor ?? names.actor.of(parse(path).name),
      order: group[0].order ?? names.order.of(ORDER_OF_FOLDER.get(basename(dirname(resolve(path))))) ?? null,
      answers: withCategories([...byIndex(table, group).values()].map(answerOf)),
    }));
    warnings.push(...table.warnings);
    return own;
  });
  return { sets: withOwnNames(withSuffixOrders(sets, names)), warnings: [...new Set(warnings)] };
}
