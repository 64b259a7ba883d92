import { axisLabel, INK, marginRule, QUALITY } from "../../report/charts.js";
import {
  describeSample,
  describeTiming,
  grouped,
  MetricFormat,
  percent,
  plural,
} from "../../report/numbers.js";
import {
  type Block,
  type Cells,
  type Finding,
  type ListBlock,
  type PlotBlock,
  present,
  table,
  type View,
} from "../../report/view.js";
import type { RunContext } from "../../run/context.js";
import { POWER_FACTOR } from "../../stats/task-statistic.js";
import { nextRun } from "../next.js";
import type { ErrorKind, ExplainResult } from "./explain.js";

/** With more actions the grid is too wide to read, and the list of errors holds the same cells. */
const MAX_GRID_ACTIONS = 12;
/** Over longer names than this, columns are headed by their row's number. */
const MAX_HEAD_LENGTH = 10;
const KINDS_WITH_EXAMPLES = 3;
const KINDS_IN_BRIEF = 5;

const GAINS_NOTE =
  "A gain can be negative, and gains need not add up. The intervals hold for all kinds at once, and allow for rare effects that no seed showed.";

function formatOf({ definition, scores }: ExplainResult): MetricFormat {
  return new MetricFormat(definition, [scores.teacher, scores.policy]);
}

function disagreementCells({ states }: ExplainResult): Cells {
  const readsSentences = states[0].unseenShare !== null;
  return [
    [
      "States",
      "decisions",
      "disagreement",
      ...(readsSentences ? ["unseen sentences", "disagreement there"] : []),
    ],
    ...states.map(({ driver, schedule, decisions, disagreement, unseenShare, disagreementOnUnseen }) => [
      `The ${driver}'s, on ${schedule}`,
      grouped(decisions),
      percent(disagreement),
      ...(readsSentences ? [percent(unseenShare), percent(disagreementOnUnseen)] : []),
    ]),
  ];
}

/** The teacher's choice by row and the policy's by column. Empty when there are too many actions. */
function confusionCells({ confusion }: ExplainResult): Cells {
  const actions = [...new Set(confusion.flatMap(({ teacher, policy }) => [teacher, policy]))];
  if (actions.length > MAX_GRID_ACTIONS) return [];
  actions.sort((one, other) => one.localeCompare(other, "en", { numeric: true }));
  const grid = actions.map(() => actions.map(() => 0));
  for (const { teacher, policy, decisions } of confusion)
    grid[actions.indexOf(teacher)][actions.indexOf(policy)] += decisions;
  const numbered = actions.some((name) => name.length > MAX_HEAD_LENGTH);
  return [
    ["", ...actions.map((name, column) => (numbered ? String(column + 1) : name))],
    ...actions.map((name, row) => [
      numbered ? `${row + 1} ${name}` : name,
      ...grid[row].map((decisions) => (decisions > 0 ? grouped(decisions) : "·")),
    ]),
  ];
}

/** One name for an error, wherever it is shown: what the policy chose, and then what the teacher would. */
function nameOfKind({ teacher, policy }: Pick<ErrorKind, "teacher" | "policy">): string {
  return `${policy}, not ${teacher}`;
}

function errorCells(result: ExplainResult, most?: number): Cells {
  const format = formatOf(result);
  return [
    ["The policy chose", "Share of decisions", "Episodes changed", "Fixing it gains"],
    ...result.errors
      .slice(0, most)
      .map(({ teacher, policy, share, gamesChanged, gain }) => [
        nameOfKind({ teacher, policy }),
        share < 0.00005 ? "<0.01%" : percent(share, 2),
        grouped(gamesChanged),
        format.difference(gain),
      ]),
  ];
}

function describeKind({ teacher, policy }: ErrorKind): string {
  return `chose ${policy} where the teacher chooses ${teacher}`;
}

function examplesOf(kind: ErrorKind): ListBlock {
  const items = kind.examples.map(
    ({ seed, tick, state }) => `seed ${seed}, tick ${tick}: ${state.replace(/\p{Cc}+/gu, " ")}`,
  );
  return { caption: `It ${describeKind(kind)}`, items, isCode: true };
}

/** Where no gain is sure: the largest, and about how many seeds would show it four times in five if it held. */
function describeLikeliest(result: ExplainResult): string {
  const [{ gain, ...kind }] = result.errors;
  const { estimate, low } = gain;
  if (estimate === null || estimate <= 0) return "On these seeds no single kind of error has a cost.";
  const likeliest = `The likeliest costly error is that ${result.policy} ${describeKind(kind)}: fixing this gains ${formatOf(result).difference(gain)}, which is not significant.`;
  if (low === null) return likeliest;
  const widening = (POWER_FACTOR * (estimate - low)) / estimate;
  return `${likeliest} About ${grouped(Number((result.seeds * widening * widening).toPrecision(2)))} seeds would probably settle it.`;
}

/** The costliest kind whose gain is sure, and what all the errors cost together. */
function describeErrors(result: ExplainResult): Finding {
  const { policy, errors, quality, controlDisagreement, disagreement } = result;
  const format = formatOf(result);
  if (errors.length === 0) return [`${policy} chose the teacher's action at every decision of its own play.`];
  const sure = errors.find(({ gain }) => gain.low !== null && gain.low > 0);
  const harmful = errors.filter(({ gain }) => gain.high !== null && gain.high < 0).length;
  return present(
    sure
      ? `${policy} ${describeKind(sure)}: fixing this gains ${format.difference(sure.gain)}.`
      : describeLikeliest(result),
    harmful > 0 &&
      `For ${plural(harmful, "other kind")} of error (see --details), fixing that kind alone lowers the score.`,
    `Fixing every error gains ${format.difference(quality)}.`,
    controlDisagreement > 0 &&
      `The teacher is stochastic: it disagrees with a copy of itself at ${percent(controlDisagreement)} of decisions, and with ` +
        `${policy} at ${percent(disagreement)}. So each gain is reduced by what the same fix gains that copy.`,
  );
}

function gainsPlot(result: ExplainResult): PlotBlock {
  const { errors, quality, metric } = result;
  const format = formatOf(result);
  const rows = [
    ...errors.map(({ teacher, policy, share, gain }) => ({
      label: `${nameOfKind({ teacher, policy })} (${percent(share, 2)})`,
      interval: gain,
      colour: QUALITY,
      note: format.plain(gain),
    })),
    { label: "every error", interval: quality, colour: INK, note: format.plain(quality) },
  ];
  return {
    name: "errors",
    title: "What fixing one kind of error gains",
    caption:
      "Each row is what the policy chose in place of the teacher's action, with its share of all decisions.",
    chart: { rows, axis: axisLabel(`gain in ${metric}`, format.differenceUnit), rules: marginRule(result) },
  };
}

export function explainView(result: ExplainResult, context?: RunContext): View {
  const { scene, policy, schedule, metric, scores, errors } = result;
  const format = formatOf(result);
  const examples = errors.map(examplesOf);
  const costs: Block[] = [
    gainsPlot(result),
    table(errorCells(result), { caption: "Every kind that was measured" }),
    GAINS_NOTE,
    ...examples.slice(0, KINDS_WITH_EXAMPLES),
    errors.length > KINDS_WITH_EXAMPLES && {
      summary: "States in which the other errors happened",
      folded: examples.slice(KINDS_WITH_EXAMPLES),
    },
  ];
  return {
    facts: [
      `${scene}: ${policy} on ${schedule}, ${describeSample(result)}`,
      describeTiming(result.timing),
      `${metric}: teacher ${format.score(scores.teacher)}, ${policy} ${format.score(scores.policy)}`,
    ],
    schedules: [schedule],
    summary: [table(errorCells(result, KINDS_IN_BRIEF)), errors.length > 0 && examples[0]],
    next: nextRun("cure", result.plan, {}, context),
    sections: [
      { title: "Which errors cost", blocks: errors.length > 0 ? costs : [] },
      {
        title: "Where the policy and the teacher differ",
        blocks: [
          table(disagreementCells(result), { caption: "Disagreement with the teacher" }),
          table(confusionCells(result), {
            caption: "Choices in the policy's own play: the teacher's by row, the policy's by column",
          }) || `With over ${MAX_GRID_ACTIONS} actions, the confusion table is left to --json.`,
        ],
      },
    ],
    findings: [describeErrors(result)],
  };
}
