// A split's figures in tables: the few that a verdict rests on, and all of them.

import { axisLabel } from "../../report/charts.js";
import type { Cells } from "../../report/view.js";
import type { Interval } from "../../stats/interval.js";
import { TEACHER } from "../../stats/rows.js";
import type { ArmScores, PolicySplit, ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";
import { FIX_NAMES, formatOf, nameFix, nameRemedy } from "./words.js";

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
    ["Teacher, zero latency", "T0", (_, { teacher }) => teacher.noWaiting],
    ["Teacher, with latency", "S", (_, { teacher }) => teacher.onSchedule],
    ["Policy, zero latency", "D0", ({ scores }) => scores.noWaiting],
    ["Policy, with latency", "D", ({ scores }) => scores.onSchedule],
    ["Policy, paused", "paused", ({ scores }) => unlessAmong(scores.paused, scores.noWaiting)],
    [
      "Policy, with latency but no lag",
      "converted",
      ({ scores }) => unlessAmong(scores.converted, scores.onSchedule, scores.paused, scores.noWaiting),
    ],
  ],
  "The total loss, split at the teacher with latency (negative is a gain)": [
    ["Total loss from the zero-latency teacher", "gap", ({ gap }) => gap],
    ["  The teacher's loss to latency", "time", ({ gap }, { time }) => gap && time],
    ["  Behind the teacher at the same latency", "quality", ({ quality }) => quality],
    ["    lost in the text observation", "input", (policy) => ifSentenceLoses(policy, policy.input)],
    ["    lost by the policy", "policy", (policy) => ifSentenceLoses(policy, policy.policy)],
  ],
  "The same loss, split at the zero-latency policy": [
    ["The policy's loss to latency", "speedGain", ({ speedGain }) => speedGain],
    ["Quality gap at zero latency", "qualityNoWait", ({ qualityNoWait }) => qualityNoWait],
  ],
  "Other losses": [
    [
      "Its loss to latency, less the teacher's",
      "interaction",
      ({ interaction }) => unlessNothing(interaction),
    ],
    ["The policy's loss to the loop's lag", "loopLag", ({ loopLag }) => unlessNothing(loopLag)],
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
    const hasNoGap = title.startsWith("The same loss") && !policies.some(({ gap }) => gap);
    return shown.length > 0 ? [[hasNoGap ? "Losses (negative is a gain)" : title], ...shown] : [];
  });
  return [["", "", ...Object.keys(split.policies)], ...rows];
}

/** Each policy with and without latency, and its own loss. */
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
    [axisLabel(result.metric, format.scoreUnit), "Zero latency", "With latency", "Lost to latency"],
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
      { name: FIX_NAMES["speed-up"], gains: policy.speedGain, leaves: policy.speedUpLeaves },
      { name: nameFix("retrain", policy), gains: policy.quality, leaves: policy.retrainLeaves },
    ].filter(({ gains }) => gains && policy.quality);
    remedies.sort((one, other) => (other.gains?.estimate ?? 0) - (one.gains?.estimate ?? 0));
    return remedies.map(({ name, gains, leaves }) => [
      isOne ? name : `${label}: ${name}`,
      format.difference(gains),
      format.difference(leaves),
    ]);
  });
  return [["Fix", "Gain", "Remaining loss"], ...rows];
}

export function taskCells({ schedule }: ScheduleSplit, result: SplitAnalysis): Cells {
  const format = formatOf(result);
  const rows = Object.entries(result.tasks ?? {}).flatMap(([task, { splits }]) => {
    const { policies } = splits.find((split) => split.schedule === schedule) as ScheduleSplit;
    return Object.entries(policies).map(([label, policy], _, all) => [
      all.length > 1 ? `${task}: ${label}` : task,
      nameRemedy(policy, result.definition.margin),
      ...[policy.scores.onSchedule, policy.speedGain, policy.quality].map((interval) =>
        format.plain(interval),
      ),
    ]);
  });
  return [["Task", "Fix", "Score", "Lost to latency", "Behind the teacher"], ...rows];
}
