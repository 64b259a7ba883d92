// A split's figures in tables: the few that a verdict rests on, and all of them.

import { axisLabel } from "../../report/charts.js";
import type { Cells } from "../../report/view.js";
import type { Interval } from "../../stats/interval.js";
import { TEACHER } from "../../stats/rows.js";
import type { ArmScores, PolicySplit, ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";
import { formatOf, nameRemedy, VERBS } from "./words.js";

type Figure = Interval | null | undefined;
type Line = readonly [
  words: string,
  key: string,
  valueOf: (policy: PolicySplit, split: ScheduleSplit) => Figure,
];

/** A difference between arms that are the same by construction says nothing. */
export function unlessNothing(interval: Figure): Figure {
  return interval?.low === 0 && interval.high === 0 ? undefined : interval;
}

function unlessAmong(score: Figure, ...others: readonly Figure[]): Figure {
  return others.some((other) => other?.estimate === score?.estimate) ? undefined : score;
}

function ifSentenceLoses({ input }: PolicySplit, part: Figure): Figure {
  return input?.estimate ? part : undefined;
}

/** Lines that are set in add up to the one above them. */
const GROUPS: Readonly<Record<string, readonly Line[]>> = {
  Scores: [
    ["Teacher, no waiting", "T0", (_, { teacher }) => teacher.noWaiting],
    ["Teacher, waiting", "S", (_, { teacher }) => teacher.onSchedule],
    ["Policy, no waiting", "D0", ({ scores }) => scores.noWaiting],
    ["Policy, waiting", "D", ({ scores }) => scores.onSchedule],
    [
      "Policy, in a world that pauses",
      "paused",
      ({ scores }) => unlessAmong(scores.paused, scores.noWaiting),
    ],
    [
      "Policy, with latency as skipped ticks",
      "converted",
      ({ scores }) => unlessAmong(scores.converted, scores.onSchedule, scores.paused, scores.noWaiting),
    ],
  ],
  "The gap, by way of the waiting teacher (negative is a gain)": [
    ["Behind an instant teacher", "gap", ({ gap }) => gap],
    ["  The teacher's loss to lateness", "time", ({ gap }, { time }) => gap && time],
    ["  Behind the teacher, both waiting", "quality", ({ quality }) => quality],
    ["    lost in the sentence", "input", (policy) => ifSentenceLoses(policy, policy.input)],
    ["    lost by the policy", "policy", (policy) => ifSentenceLoses(policy, policy.policy)],
  ],
  "The same gap, by way of the policy with no waiting": [
    ["The policy's loss to lateness", "speedGain", ({ speedGain }) => speedGain],
    ["Behind the teacher, neither waiting", "qualityNoWait", ({ qualityNoWait }) => qualityNoWait],
  ],
  Besides: [
    [
      "How much more lateness costs the policy",
      "interaction",
      ({ interaction }) => unlessNothing(interaction),
    ],
    ["The policy's loss to a running world", "loopLag", ({ loopLag }) => unlessNothing(loopLag)],
  ],
};

/** A column for each policy, under one header row. */
export function figureCells(split: ScheduleSplit, result: SplitAnalysis): Cells {
  const format = formatOf(result);
  const policies = Object.values(split.policies);
  const rows = Object.entries(GROUPS).flatMap(([title, lines]) => {
    const shown = lines.flatMap(([words, key, intervalOf]) => {
      const intervals = policies.map((policy) => intervalOf(policy, split));
      return intervals.some(Boolean)
        ? [[`  ${words}`, key, ...intervals.map((interval) => format.plain(interval))]]
        : [];
    });
    const hasNoGap = title.startsWith("The same gap") && !policies.some(({ gap }) => gap);
    return shown.length > 0 ? [[hasNoGap ? "Losses (negative is a gain)" : title], ...shown] : [];
  });
  return [["", "", ...Object.keys(split.policies)], ...rows];
}

/** Each player with and without waiting, and its own loss. */
export function scoreCells({ teacher, time, policies }: ScheduleSplit, result: SplitAnalysis): Cells {
  const format = formatOf(result);
  const row = (name: string, { noWaiting, onSchedule }: ArmScores, loss: Figure): Cells =>
    onSchedule
      ? [
          [
            name,
            ...[noWaiting, onSchedule].map((score) => format.plain(score && { ...score, low: null })),
            format.plain(loss),
          ],
        ]
      : [];
  return [
    [axisLabel(result.metric, format.scoreUnit), "No waiting", "Waiting", "Lost to lateness"],
    ...row(TEACHER, teacher, time),
    ...Object.entries(policies).flatMap(([label, { scores, speedGain }]) =>
      label === TEACHER ? [] : row(label, scores, speedGain),
    ),
  ];
}

/** Empty without a teacher, since a policy's own loss is then all there is. */
export function remedyCells({ policies }: ScheduleSplit, result: SplitAnalysis): Cells {
  const format = formatOf(result);
  const isOne = Object.keys(policies).length === 1;
  const rows = Object.entries(policies).flatMap(([label, policy]) => {
    const remedies = [
      { name: VERBS["speed-up"], gains: policy.speedGain, leaves: policy.speedUpLeaves },
      { name: VERBS.retrain, gains: policy.quality, leaves: policy.retrainLeaves },
    ].filter(({ gains }) => gains && policy.quality);
    remedies.sort((one, other) => (other.gains?.estimate ?? 0) - (one.gains?.estimate ?? 0));
    return remedies.map(({ name, gains, leaves }) => [
      isOne ? name : `${label}: ${name}`,
      format.difference(gains),
      format.difference(leaves),
    ]);
  });
  return [["Remedy", "Gains", "Leaves to lose"], ...rows];
}

export function taskCells({ schedule }: ScheduleSplit, result: SplitAnalysis): Cells {
  const format = formatOf(result);
  const rows = Object.entries(result.tasks ?? {}).flatMap(([task, { splits }]) => {
    const { policies } = splits.find((split) => split.schedule === schedule) as ScheduleSplit;
    return Object.entries(policies).map(([label, policy], _, all) => [
      all.length > 1 ? `${task}: ${label}` : task,
      ...[policy.scores.onSchedule, policy.speedGain, policy.quality].map((interval) =>
        format.plain(interval),
      ),
      nameRemedy(policy, result.definition.margin),
    ]);
  });
  return [["Task", "Waiting", "Lost to lateness", "Behind the teacher", "Remedy"], ...rows];
}
