import type { Metric } from "../../engine/metric.js";
import { MAX_EPISODES } from "../../experiment/play-trials.js";
import { codedError } from "../../io/input-error.js";
import { type Column, listNames, type Row, type Table } from "../../io/table/table.js";
import { printableName } from "../../io/terminal-text.js";
import { collectGarbageSooner, MANY_EPISODES } from "../../run/heap.js";
import {
  compacted,
  distinctBy,
  type EpisodeRow,
  groupBy,
  idleColumn,
  SKIPPED_TICKS,
  TASK_FIELD,
} from "../../stats/rows.js";
import type { EpisodeColumns } from "./options.js";

/** An episode as its table has it. Names become roles and numbers in place, since millions of copies would be dear. */
export interface TableEpisode
  extends Pick<EpisodeRow, "sameAs" | "ticks" | "decisions" | "counts" | "whenIdle"> {
  task?: string;
  arm: string;
  schedule: string;
  seed: Identifier;
  game: Identifier;
  model?: string;
  run?: Identifier;
}

/** An episode of a file that holds one run. */
export interface RunEpisode extends Omit<TableEpisode, "arm" | "schedule" | "seed" | "game"> {
  readonly seed?: Identifier;
  readonly game?: Identifier;
  /** Among the episodes of its task, from 0. */
  readonly position: number;
}

/** The episodes of one file, and the line that each stands in. */
export interface Sheet<Episode = TableEpisode> {
  readonly table: Table;
  readonly episodes: readonly Episode[];
  readonly lines: readonly number[];
}

/** Which counts are read: the metric's, and whichever of the others are numbers. */
export interface WantedCounts {
  readonly metric: Metric;
  readonly others: readonly string[];
}

/** A whole number, or a name such as `episode-7`. */
export type Identifier = number | string;

export const SOLE_POLICY = "policy";
const NAMED_FIELDS = ["schedule", "arm", "task"] as const;
const MISSING = /^(|n\/?a|nan|null|none|#.*)$/i;

function requireColumn(
  table: Table,
  role: string,
  given: string | undefined,
  defaults: readonly string[],
): Column {
  if (given !== undefined) return table.column(given);
  return table.find(...defaults) ?? table.column(role, `Name it with --${role}-column.`);
}

/** Millions of rows share a few names, so each is kept once. */
const namesRead = new WeakMap<Column, Map<string, string>>();

/** Without control codes, and without the apostrophe that keeps a spreadsheet from running text as a formula. */
function nameIn(column: Column, row: Row): string {
  const names = namesRead.get(column) ?? new Map<string, string>();
  const written = column.text(row);
  const known = names.get(written);
  if (known) return known;
  const name = printableName(written).replace(/^'(?=[=+\-@\t\r'])/, "");
  if (name === "") throw column.fault(row, "a name");
  namesRead.set(column, names.set(written, name));
  return name;
}

function identifierIn(column: Column, row: Row): Identifier {
  const number = column.numberOrNaN(row);
  if (Number.isSafeInteger(number)) return number;
  const text = column.text(row);
  if (Number.isNaN(number) && !MISSING.test(text)) return text;
  // Seeds of 64 bits are told apart by their digits, which JSON's numbers have lost.
  if (/^\d+$/.test(text) && typeof column.value(row) === "string") return text;
  throw column.fault(row, "a whole number or a name");
}

/** True and false count as 1 and 0, so that a column of successes is a metric. */
function countIn(column: Column, row: Row): number {
  const number = column.numberOrNaN(row);
  return Number.isNaN(number) ? Number(column.booleanOrUndefined(row) ?? column.number(row)) : number;
}

/** A name without what differs when people type it again: its letter case, a final period, or 60.0 for 60. */
export function foldLabel(label: string): string {
  const folded = label.normalize("NFKC").toLowerCase().replace(/\.$/, "");
  return /^\d+[.,]0+$/.test(folded) ? String(Number.parseInt(folded, 10)) : folded;
}

/** Gives the spellings of one name the commonest of them, unless two have played the same episode and so must differ. */
function unifyField(episodes: readonly TableEpisode[], field: (typeof NAMED_FIELDS)[number]): void {
  const names = distinctBy(episodes, (episode) => episode[field] ?? "");
  if (distinctBy([...names], foldLabel).size === names.size) return;
  const spellings = groupBy(
    groupBy(episodes, (episode) => episode[field] ?? ""),
    ([name]) => foldLabel(name),
  );
  const [one, other] = NAMED_FIELDS.filter((each) => each !== field);
  for (const group of spellings.values()) {
    if (group.length === 1) continue;
    const keys = group.flatMap(([, own]) => [
      ...new Set(own.map((episode) => `${episode[one]}\n${episode[other]}\n${episode.seed}`)),
    ]);
    if (new Set(keys).size < keys.length) continue;
    const [[commonest]] = group.sort(([, some], [, others]) => others.length - some.length);
    for (const [, own] of group) for (const episode of own) episode[field] = commonest;
  }
}

export function unifySpellings(episodes: readonly TableEpisode[]): void {
  for (const field of NAMED_FIELDS) unifyField(episodes, field);
}

type Remarks = Pick<RunEpisode, "task" | "model" | "run" | "sameAs" | "whenIdle">;

/** Reads what any episode has. `complete` adds whose it is, from the columns in `naming`. */
function readRows<Episode>(
  table: Table,
  naming: readonly Column[],
  { gameColumn, taskColumn }: EpisodeColumns,
  { metric, others }: WantedCounts,
  complete: (episode: Omit<RunEpisode, "position">, row: Row, remarks: Remarks) => Episode,
): Sheet<Episode> {
  const optional = (name: string): Column | undefined => {
    const column = table.find(name);
    return column && !naming.includes(column) ? column : undefined;
  };
  const game = gameColumn === undefined ? optional("game") : table.column(gameColumn);
  const [model, run, sameAs, ticks, decisions] = ["model", "run", "sameAs", "ticks", "decisions"].map(
    optional,
  );
  const needed = [metric.count, metric.per ?? []]
    .flat()
    .map((name) => ({ name, column: table.column(name, "Choose with --metric.") }));
  const task =
    taskColumn === undefined
      ? [optional(TASK_FIELD)].find(
          (column) =>
            column &&
            column !== game &&
            // In our own tables, such a column is the sum of a key of `info`.
            (!table.find(`${TASK_FIELD}.last`) || table.find(`count.${TASK_FIELD}`)) &&
            needed.every((count) => count.column !== column) &&
            table.first((row) => column.text(row) !== ""),
        )
      : taskColumn === "none"
        ? undefined
        : table.column(taskColumn);
  const idling = needed.flatMap(({ name }) => {
    const column = table.find(idleColumn(name));
    return column ? { name, column } : [];
  });

  const remarksIn = (row: Row): Remarks => {
    // Most episodes have none of these, and are spared the fields.
    const remarks: { -readonly [Key in keyof Remarks]: Remarks[Key] } = {};
    if (task) remarks.task = nameIn(task, row);
    if (model?.text(row)) remarks.model = nameIn(model, row);
    if (run?.text(row)) remarks.run = identifierIn(run, row);
    if (sameAs?.text(row)) remarks.sameAs = nameIn(sameAs, row);
    if (idling.length === needed.length && idling[0].column.text(row))
      remarks.whenIdle = Object.fromEntries(idling.map(({ name, column }) => [name, column.number(row)]));
    return remarks;
  };
  const extras = [...others, ...(optional(SKIPPED_TICKS) ? [SKIPPED_TICKS] : [])].map((name) => ({
    name,
    column: table.column(name),
  }));
  const required = [...naming, ...needed.map(({ column }) => column)];

  const blankCounts = compacted(Object.fromEntries([...extras, ...needed].map(({ name }) => [name, 0])));
  const episodes: Episode[] = [];
  const [lines, strayLines]: number[][] = [[], []];
  table.forEach((row) => {
    // JSON lines may mix in records of other kinds, such as steps.
    if (required.some((column) => column.value(row) === undefined)) {
      strayLines.push(row.line);
      return;
    }
    if (episodes.length === MAX_EPISODES) {
      throw codedError(
        "over-limit",
        `${table.path} is over the limit of ${MAX_EPISODES.toLocaleString("en-US")} episodes.`,
      );
    }
    const counts: Record<string, number> = { ...blankCounts };
    for (const { name, column } of extras) counts[name] = column.numberOrNaN(row);
    for (const { name, column } of needed) counts[name] = countIn(column, row);
    const episode = complete(
      {
        game: game && identifierIn(game, row),
        ticks: ticks?.numberOrNaN(row) ?? Number.NaN,
        decisions: decisions?.numberOrNaN(row) ?? Number.NaN,
        counts,
      },
      row,
      remarksIn(row),
    );
    if (episodes.push(episode) === MANY_EPISODES) collectGarbageSooner();
    lines.push(row.line);
  });
  const keys = required.map(({ name }) => name).join(", ");
  if (episodes.length === 0)
    throw codedError("invalid-table", `${table.path}: no record has all of ${keys}.`);
  if (strayLines.length > 0) {
    table.warnings.push(
      `${table.path}: records that lack one of ${keys} are left out (${table.grid.counting} ${listNames(strayLines, 5)}).`,
    );
  }
  return { table, episodes, lines };
}

function findArmColumn(table: Table, given?: string): Column | undefined {
  if (given) return table.column(given);
  const [arm, policy, agent] = ["arm", "policy", "agent"].map((name) => table.find(name));
  if (!arm && policy && agent) {
    throw codedError(
      "invalid-table",
      `${table.path} has the columns ${policy.name} and ${agent.name}, and either could name the policy. Choose with --arm-column.`,
    );
  }
  return arm ?? policy ?? agent;
}

/** The episodes of a table that names their schedules and seeds. Without a column of arms, all are one policy's. */
export function readEpisodes(table: Table, names: EpisodeColumns, wanted: WantedCounts): Sheet {
  const arm = findArmColumn(table, names.armColumn);
  const schedule = requireColumn(table, "schedule", names.scheduleColumn, ["schedule", "condition"]);
  const seed = requireColumn(table, "seed", names.seedColumn, ["seed"]);
  return readRows(
    table,
    arm ? [arm, schedule, seed] : [schedule, seed],
    names,
    wanted,
    ({ game, ticks, decisions, counts }, row, remarks) => {
      const id = identifierIn(seed, row);
      // One literal, since an object that grows takes half as much memory again.
      const episode = {
        arm: arm ? nameIn(arm, row) : SOLE_POLICY,
        schedule: nameIn(schedule, row),
        seed: id,
        game: game ?? id,
        ticks,
        decisions,
        counts,
      };
      return Object.assign(episode, remarks);
    },
  );
}

/** The episodes of a file that holds one run. `numbers` is the column in which its tool numbers them. */
export function readRunEpisodes(
  table: Table,
  names: EpisodeColumns,
  wanted: WantedCounts,
  numbers?: Column,
): Sheet<RunEpisode> {
  const seed = names.seedColumn === undefined ? table.find("seed") : table.column(names.seedColumn);

  const earlier = new Map<string, number>();
  return readRows(table, [], names, wanted, (episode, row, remarks) => {
    const series = `${remarks.task}\n${remarks.model}\n${remarks.run}`;
    const position = earlier.get(series) ?? 0;
    earlier.set(series, position + 1);
    return Object.assign(episode, remarks, {
      seed: seed?.text(row) ? identifierIn(seed, row) : undefined,
      position: numbers?.whole(row) ?? position,
    });
  });
}
