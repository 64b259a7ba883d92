import type { ExampleState } from "../../stats/confusion.js";
import type { ErrorKind, ExplainResult } from "../../study/explain.js";
import { describeSample, describeTiming } from "../findings/split.js";
import { grouped, MetricFormat, percent, plural } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";

/** With more actions the grid is too wide to read, and the list of errors holds the same cells. */
const MAX_GRID_ACTIONS = 12;
/** Over longer names than this, columns are headed by their row's number. */
const MAX_HEAD_LENGTH = 10;
const KINDS_WITH_EXAMPLES = 3;

export const GAINS_NOTE =
  "A gain can be negative, and gains need not add up. The intervals hold for all kinds at once.";

function formatOf({ definition, scores }: ExplainResult): MetricFormat {
  return new MetricFormat(definition, [scores.teacher, scores.policy]);
}

export function explainHeading(result: ExplainResult): string {
  const { scene, policy, schedule, metric, scores } = result;
  const format = formatOf(result);
  return [
    `${scene}: ${policy} on ${schedule}, ${describeSample(result)}`,
    describeTiming(result.timing),
    `${metric}: teacher ${format.score(scores.teacher)}, ${policy} ${format.score(scores.policy)}`,
  ].join("\n");
}

export function disagreementCells({ states }: ExplainResult): string[][] {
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
export function confusionCells({ confusion }: ExplainResult): string[][] {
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

export function errorCells(result: ExplainResult): string[][] {
  const format = formatOf(result);
  return [
    ["Teacher", "Policy", "of decisions", "games changed", "gain"],
    ...result.errors.map(({ teacher, policy, share, gamesChanged, gain }) => [
      teacher,
      policy,
      share < 0.00005 ? "<0.01%" : percent(share, 2),
      grouped(gamesChanged),
      format.difference(gain),
    ]),
  ];
}

export function describeKind({ teacher, policy }: ErrorKind): string {
  return `chose ${policy} where the teacher chooses ${teacher}`;
}

export function describeExample({ seed, tick, state }: ExampleState): string {
  return `seed ${seed}, tick ${tick}: ${state.replace(/\p{Cc}+/gu, " ")}`;
}

/** The costliest kind whose gain is sure, and what all the errors cost together. */
export function describeErrors(result: ExplainResult): string {
  const { policy, errors, quality } = result;
  const format = formatOf(result);
  if (errors.length === 0) return `${policy} chose the teacher's action at every decision of its own play.`;
  const sure = errors.find(({ gain }) => gain.low !== null && gain.low > 0);
  const finding = sure
    ? `${policy} ${describeKind(sure)}: fixing this gains ${format.difference(sure.gain)}.`
    : "On these games no single kind of error has a sure cost.";
  const harmful = errors.filter(({ gain }) => gain.high !== null && gain.high < 0).length;
  const caution = harmful > 0 ? ` For ${plural(harmful, "kind")}, a fix of that kind alone does harm.` : "";
  const control =
    result.controlDisagreement > 0
      ? `The teacher samples: it disagrees with a copy of itself at ${percent(result.controlDisagreement)} of decisions, and with ` +
        `${policy} at ${percent(result.disagreement)}. So a gain counts only as far as the same fix does not gain that copy too. `
      : "";
  return `${control}${finding}${caution} Fixing every error gains ${format.difference(quality)}.`;
}

export function renderExplain(result: ExplainResult): string {
  const { errors } = result;
  const confusion = confusionCells(result);
  const examples = errors
    .slice(0, KINDS_WITH_EXAMPLES)
    .flatMap((kind) => [
      `It ${describeKind(kind)}`,
      ...kind.examples.map((each) => `  ${describeExample(each)}`),
    ]);
  return blocks(
    explainHeading(result),
    `Disagreement with the teacher\n${table(disagreementCells(result))}`,
    confusion.length > 0
      ? `Choices in the policy's own play: the teacher's by row, the policy's by column\n${table(confusion)}`
      : `With over ${MAX_GRID_ACTIONS} actions, the confusion table is left to --json.`,
    errors.length > 0 &&
      `What fixing one kind of error gains\n${table(errorCells(result), 2)}\n${paragraph(GAINS_NOTE)}`,
    examples.join("\n"),
    paragraph(describeErrors(result)),
  );
}
