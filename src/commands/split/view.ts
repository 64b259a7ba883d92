import type { ChunkSummary } from "../../experiment/chunks.js";
import type { SceneSummary } from "../../experiment/experiment.js";
import type { ReportData } from "../../experiment/report-data.js";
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
import type { EpisodeRow } from "../../stats/rows.js";
import type { PolicySplit, ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";
import { components, forest, gamePairs, waterfall } from "./plots.js";
import { describeRequirements, type RequirementChecks } from "./requirements.js";
import { featuredSplit } from "./split.js";
import { describeFinding, formatOf, nameRemedy } from "./words.js";

/** A split from any source. Imported episodes come with no timing, and perhaps no scene. */
export type AnySplit = SplitAnalysis &
  Partial<RequirementChecks> & {
    readonly scene: string | null;
    readonly timing?: SceneSummary["timing"];
    readonly pairedBy?: string;
    readonly chunks?: readonly ChunkSummary[];
    readonly rows?: readonly EpisodeRow[];
    readonly reportData?: ReportData;
  };

type Line = readonly [
  words: string,
  symbol: string,
  valueOf: (policy: PolicySplit, split: ScheduleSplit) => Interval | null | undefined,
];

const SECTIONS: Readonly<Record<string, readonly Line[]>> = {
  Scores: [
    ["Teacher, no waiting", "T0", (_, { teacher }) => teacher.noWaiting],
    ["Teacher, waiting", "S", (_, { teacher }) => teacher.onSchedule],
    ["Policy, no waiting", "D0", ({ scores }) => scores.noWaiting],
    ["Policy, waiting", "D", ({ scores }) => scores.onSchedule],
  ],
  "Losses (negative is a gain)": [
    ["In all", "gap, T0 − D", ({ gap }) => gap],
    ["To lateness", "time, T0 − S", (_, { time }) => time],
    ["To worse decisions", "quality, S − D", ({ quality }) => quality],
    ["  by the sentence", "input", ({ input }) => input],
    ["  by the policy", "policy", ({ policy }) => policy],
    ["To its own lateness", "speedGain, D0 − D", ({ speedGain }) => speedGain],
    ["  beyond the teacher's", "interaction", ({ interaction }) => interaction],
    ["To a running world", "loopLag", ({ loopLag }) => loopLag],
  ],
  "Shortcuts would claim": [
    ["Paused", "", ({ scores }) => scores.paused],
    ["Tick-converted", "", ({ scores }) => scores.converted],
  ],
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
  return [["Chunks of", "Ticks starved", "Mean age of an action", "Expired on landing"], ...rows];
}

function taskCells({ schedule }: ScheduleSplit, result: AnySplit): Cells {
  const format = formatOf(result);
  const rows = Object.entries(result.tasks ?? {}).flatMap(([task, { splits }]) => {
    const { time, policies } = splits.find((split) => split.schedule === schedule) as ScheduleSplit;
    return Object.entries(policies).map(([label, policy], row) => [
      row === 0 ? task : "",
      label,
      ...[policy.scores.onSchedule, time, policy.quality, policy.speedGain].map((interval) =>
        format.plain(interval),
      ),
      nameRemedy(policy),
    ]);
  });
  return [["Task", "Policy", "Policy, waiting", "time", "quality", "speedGain", "Remedy"], ...rows];
}

/** The heading of a schedule's figures. With no policy under test, it is the whole finding. */
function scheduleHeading(split: ScheduleSplit, result: AnySplit): string {
  if (Object.keys(split.policies).length === 0)
    return `On ${split.schedule}, waiting costs the teacher ${formatOf(result).difference(split.time)}.`;
  // A chunk plays on through ticks that are not observed, so their share says nothing of it.
  const skipped =
    split.skippedShare === null || chunksOn(split, result).length > 0
      ? ""
      : `, with ${percent(split.skippedShare)} of ticks skipped`;
  return `On ${split.schedule}${skipped}`;
}

/** A column for each policy, under one header row. */
function figureCells(split: ScheduleSplit, result: AnySplit): Cells {
  const format = formatOf(result);
  const policies = Object.values(split.policies);
  const rows = Object.entries(SECTIONS).flatMap(([title, lines]) => {
    const shown = lines.flatMap(([words, symbol, intervalOf]) => {
      const intervals = policies.map((policy) => intervalOf(policy, split));
      return intervals.some(Boolean)
        ? [[`  ${words}`, symbol, ...intervals.map((interval) => format.plain(interval))]]
        : [];
    });
    return shown.length > 0 ? [[title], ...shown] : [];
  });
  return [["", "", ...Object.keys(split.policies)], ...rows];
}

function remedyCells({ policies }: ScheduleSplit, result: AnySplit): Cells {
  const format = formatOf(result);
  const rows = Object.entries(policies).flatMap(([label, policy]) => {
    const remedies = [
      { name: "Answer within a tick", gains: policy.speedGain, leaves: policy.speedUpLeaves },
      { name: "Match the teacher", gains: policy.quality, leaves: policy.retrainLeaves },
    ].filter(({ gains }) => gains);
    remedies.sort((one, other) => (other.gains?.estimate ?? 0) - (one.gains?.estimate ?? 0));
    return remedies.map(({ name, gains, leaves }, row) => [
      row === 0 ? label : "",
      name,
      format.difference(gains),
      format.difference(leaves),
    ]);
  });
  return [["Policy", "Remedy", "gains", "leaves"], ...rows];
}

/** Each policy's schedule is the featured one, or its own if it has another. */
function headlineSplits({ splits }: AnySplit): Map<string, ScheduleSplit> {
  const headlines = new Map<string, ScheduleSplit>();
  for (const split of [featuredSplit(splits), ...splits])
    for (const label of Object.keys(split.policies)) if (!headlines.has(label)) headlines.set(label, split);
  return headlines;
}

function scheduleBlocks(split: ScheduleSplit, result: AnySplit): Block[] {
  const headlines = headlineSplits(result);
  const notes = Object.entries(split.policies).flatMap(([label, { improvement, verdict }]) =>
    present(
      improvement &&
        `Improvement of ${label} over ${result.baseline}: ${formatOf(result).difference(improvement)}${verdict ? `, verdict: ${verdict}` : ""}`,
      headlines.get(label) !== split && describeFinding(label, split, result).join(" "),
    ),
  );
  const caption = scheduleHeading(split, result);
  return [
    table(figureCells(split, result), { caption, textColumns: 2, minorColumn: 1 }) ||
      (split !== featuredSplit(result.splits) && caption),
    table(chunkCells(split, result)),
    table(taskCells(split, result), { textColumns: 2 }),
    table(remedyCells(split, result), { textColumns: 2 }),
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
    { title: "Game by game", details: () => paired.map((label) => gamePairs(label, featured, result, rows)) },
    ...episodeSections(result.reportData),
    {
      title: "All figures",
      blocks: [...splits.flatMap((split) => scheduleBlocks(split, result)), ...describeMatchups(result)],
    },
  ];
}

export function splitView(result: AnySplit): View {
  const [first, ...rest] = splitSections(result);
  return {
    facts: splitFacts(result),
    sections: [first, { title: "Across schedules", blocks: [components(result)] }, ...rest],
    findings: splitFindings(result),
  };
}
