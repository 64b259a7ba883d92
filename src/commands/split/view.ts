import type { ChunkSummary } from "../../experiment/chunks.js";
import type { SceneSummary } from "../../experiment/experiment.js";
import type { ReportData } from "../../experiment/report-data.js";
import { rivalBlocks } from "../../report/candidates.js";
import { episodeSections } from "../../report/episode-sections.js";
import { describeAge, percent, runFacts } from "../../report/numbers.js";
import {
  type Block,
  type Cells,
  type Finding,
  present,
  type Section,
  table,
  type View,
} from "../../report/view.js";
import type { Interval } from "../../stats/interval.js";
import type { Verdict } from "../../stats/remedy.js";
import type { EpisodeRow } from "../../stats/rows.js";
import type { ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";
import { describeRequirements, type RequirementChecks } from "../requirements.js";
import { components, forest, gamePairs, waterfall } from "./plots.js";
import { featuredSplit } from "./split.js";
import { figureCells, remedyCells, scoreCells, taskCells } from "./tables.js";
import { describeFinding, FIX_TERMS, formatOf } from "./words.js";

/** A split from any source. Imported episodes come with no timing, and perhaps no scene. */
export type AnySplit = SplitAnalysis &
  Partial<RequirementChecks> & {
    readonly scene: string | null;
    readonly timing?: SceneSummary["timing"];
    readonly delays?: SceneSummary["delays"];
    readonly latenciesMs?: SceneSummary["latenciesMs"];
    readonly pairedBy?: string;
    readonly chunks?: readonly ChunkSummary[];
    readonly rows?: readonly EpisodeRow[];
    readonly reportData?: ReportData;
  };

const VERDICT_WORDS: Readonly<Record<Verdict, string>> = {
  failure: "failure: no significant gain",
  partial: "partial: a significant gain, but it may still be behind the teacher",
  strong: "strong: a significant gain, which brings it within the margin of the teacher",
};

const MAX_PAIR_PLOTS = 3;
/** Past this many schedules, only the featured one is drawn in full. */
const MAX_DRAWN_SCHEDULES = 3;

export function chunksOn(split: ScheduleSplit, { chunks = [] }: AnySplit): ChunkSummary[] {
  return chunks.filter(({ schedule }) => schedule === split.schedule);
}

function chunkCells(split: ScheduleSplit, result: AnySplit): Cells {
  const rows = chunksOn(split, result).map(({ arm, starvedShare, ageTicks, expiredShare }) => [
    arm,
    percent(starvedShare),
    describeAge(ageTicks, result.timing?.tickMs ?? Number.NaN),
    percent(expiredShare),
  ]);
  return [["Chunks of", "Queue empty", "Mean action age", "Expired on arrival"], ...rows];
}

/** The heading of a schedule's figures. With no policy under test, it is the whole finding. */
function scheduleHeading(split: ScheduleSplit, result: AnySplit): string {
  if (Object.keys(split.policies).length === 0)
    return `On ${split.schedule}, latency costs the teacher ${formatOf(result).difference(split.time)}.`;
  // A chunk plays on through ticks that are not observed, so their share says nothing of it.
  const skipped =
    split.skippedShare === null || chunksOn(split, result).length > 0
      ? ""
      : `, with ${percent(split.skippedShare)} of ticks skipped`;
  return `On ${split.schedule}${skipped}`;
}

/** Each policy's schedule is the featured one, or its own if it has another. */
function headlineSplits({ splits }: AnySplit): Map<string, ScheduleSplit> {
  const headlines = new Map<string, ScheduleSplit>();
  for (const split of [featuredSplit(splits), ...splits])
    for (const label of Object.keys(split.policies)) if (!headlines.has(label)) headlines.set(label, split);
  return headlines;
}

function describeImprovements(split: ScheduleSplit, result: AnySplit): string[] {
  return Object.entries(split.policies).flatMap(([label, { improvement, verdict }]) =>
    improvement
      ? `Improvement of ${label} over ${result.baseline}: ${formatOf(result).difference(improvement)}${verdict ? ` (${VERDICT_WORDS[verdict]})` : ""}`
      : [],
  );
}

/** The few figures behind the findings. */
export function splitSummary(result: AnySplit): Block[] {
  const { splits } = result;
  const shown =
    splits.length > MAX_DRAWN_SCHEDULES
      ? [...new Set([featuredSplit(splits), ...headlineSplits(result).values()])]
      : splits;
  return [
    ...shown.flatMap((split) => [
      table(scoreCells(split, result), splits.length > 1 ? { caption: `On ${split.schedule}` } : {}),
      table(remedyCells(split, result)),
      table(chunkCells(split, result)),
      table(taskCells(split, result), { textColumns: 2 }),
      { items: describeImprovements(split, result) },
    ]),
    shown.some((split) => remedyCells(split, result).length > 1) &&
      "The remaining loss is from the better zero-latency score of teacher and policy.",
    ...describeMatchups(result),
  ];
}

function scheduleBlocks(split: ScheduleSplit, result: AnySplit): Block[] {
  const headlines = headlineSplits(result);
  const notes = Object.keys(split.policies).flatMap((label) =>
    headlines.get(label) === split ? [] : describeFinding(label, split, result).join(" "),
  );
  const caption = scheduleHeading(split, result);
  return [
    table(figureCells(split, result), { caption, textColumns: 2, minorColumn: 1 }) ||
      (split !== featuredSplit(result.splits) && caption),
    table(chunkCells(split, result)),
    table(taskCells(split, result), { textColumns: 2 }),
    table(remedyCells(split, result)),
    ...describeImprovements(split, result),
    ...notes,
  ];
}

export function describeMatchups(result: AnySplit): string[] {
  const format = formatOf(result);
  return result.matchups.map(
    ({ policy, schedule, rival, rivalSchedule, advantage }) =>
      `Advantage of ${policy} on ${schedule} over ${rival} on ${rivalSchedule}: ${format.difference(advantage)}`,
  );
}

export function splitFindings(result: AnySplit): Finding[] {
  const findings = [...headlineSplits(result)].map(([label, split]) => describeFinding(label, split, result));
  if (findings.length === 0) findings.push([scheduleHeading(featuredSplit(result.splits), result)]);
  return [...describeRequirements(result, formatOf(result)), ...findings];
}

export function splitFacts(result: AnySplit): string[] {
  const { pairedBy, splits } = result;
  return present(
    ...runFacts(result),
    pairedBy && `episodes paired by ${pairedBy}`,
    splits.length > 1 &&
      `Of ${splits.length} schedules, the verdict is for the one on which the first policy loses most.`,
  );
}

/** The plots and tables of a split from any source. */
export function splitSections(result: AnySplit): Section[] {
  const { splits, rows = [] } = result;
  const featured = featuredSplit(splits);
  const drawn = splits.length > MAX_DRAWN_SCHEDULES ? [featured] : [...new Set([featured, ...splits])];
  const paired = Object.keys(featured.policies).slice(0, MAX_PAIR_PLOTS);
  return [
    {
      title: "Where the loss comes from",
      blocks: drawn.flatMap((split) => [waterfall(split, result), forest(split, result)]),
    },
    {
      title: "Episode by episode",
      details: () => paired.map((label) => gamePairs(label, featured, result, rows)),
    },
    ...episodeSections(result.reportData),
    {
      title: "All figures",
      blocks: [...splits.flatMap((split) => scheduleBlocks(split, result)), ...describeMatchups(result)],
    },
  ];
}

export function splitView(result: AnySplit): View {
  const [first, ...rest] = splitSections(result);
  const rivals = [...(result.latenciesMs ? headlineSplits(result) : [])].map(
    ([label, { schedule, policies }]) => {
      const { onSchedule, paused } = policies[label].scores;
      return { label, schedule, score: onSchedule as Interval, paused };
    },
  );
  const [ranking, plot] = rivalBlocks(rivals, result);
  return {
    facts: splitFacts(result),
    summary: [ranking, ...splitSummary(result)],
    terms: result.splits.some(({ teacher }) => teacher.onSchedule) ? FIX_TERMS : [],
    schedules: [...headlineSplits(result).values()].map(({ schedule }) => schedule),
    sections: [
      { title: "Which policy to deploy", blocks: [plot, ranking] },
      first,
      { title: "Across schedules", blocks: [components(result)] },
      ...rest,
    ],
    findings: splitFindings(result),
  };
}
