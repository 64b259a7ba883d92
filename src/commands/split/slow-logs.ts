// Remedies that leave a log's latencies as they are must hold on its slow version too.

import type { TrialRunner } from "../../experiment/runner.js";
import { slowTimelineOf } from "../../experiment/slow-logs.js";
import { trialsOf } from "../../experiment/trial.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { keptOnSlowLog, restsOnLatency } from "../../stats/advice.js";
import { type EpisodeRow, NO_WAITING, TEACHER } from "../../stats/rows.js";
import { splitRows } from "../../stats/split.js";
import type { ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";

/** The splits of the whole suite, and then those of each task. */
function allSplitsOf({ splits, tasks = {} }: SplitAnalysis): ScheduleSplit[] {
  return [splits, ...Object.values(tasks).map((task) => task.splits)].flat();
}

async function checkLog(
  runner: TrialRunner,
  rows: readonly EpisodeRow[],
  analysis: SplitAnalysis,
  spec: ScheduleSpec,
): Promise<SplitAnalysis> {
  const { session, suite } = runner;
  const [{ teacher, arms, metric, definition, unit, requests }] = suite;
  const own = allSplitsOf(analysis).filter(({ schedule }) => schedule === spec.text);
  const doubted = arms.filter(({ label }) =>
    own.some(({ policies }) => policies[label] && restsOnLatency(policies[label])),
  );
  const slow = teacher && doubted.length > 0 && (await slowTimelineOf(session, suite, spec));
  if (!slow) return analysis;

  let onSlow = slow.waits === "never" ? analysis : undefined;
  if (slow.waits === "sometimes") {
    const players = [
      { label: TEACHER, policies: [teacher] },
      ...doubted.filter(({ label }) => label !== TEACHER),
    ];
    const instant = rows.filter(
      ({ arm, schedule }) => schedule === NO_WAITING && players.some(({ label }) => label === arm),
    );
    const played = await runner.play(players.flatMap((arm) => trialsOf(arm, [slow.spec])));
    const request = {
      metric,
      definition,
      unit,
      policies: doubted.map(({ label }) => label),
      schedules: [slow.spec.text],
    };
    onSlow = await session.compute(() => splitRows([...instant, ...played.flat()], request));
  }
  const kept = (
    splits: readonly ScheduleSplit[],
    slowSplits: readonly ScheduleSplit[] = [],
  ): ScheduleSplit[] =>
    splits.map((split) => {
      if (split.schedule !== spec.text) return split;
      const again = slowSplits.find(
        ({ schedule }) => schedule === (onSlow === analysis ? spec : slow.spec).text,
      )?.policies;
      const policies = Object.entries(split.policies).map(([label, policy]) => [
        label,
        keptOnSlowLog(
          policy,
          again?.[label],
          definition.margin as number,
          requests[spec.text]?.requests as number,
        ),
      ]);
      return { ...split, policies: Object.fromEntries(policies) };
    });
  const tasks = Object.entries(analysis.tasks ?? {}).map(([name, task]) => [
    name,
    { ...task, splits: kept(task.splits, onSlow?.tasks?.[name].splits) },
  ]);
  return {
    ...analysis,
    splits: kept(analysis.splits, onSlow?.splits),
    ...(analysis.tasks && { tasks: Object.fromEntries(tasks) }),
  };
}

/** The analysis without the remedies that do not hold there. A slow version is played only where one is in doubt. */
export async function checkOnSlowLogs(
  runner: TrialRunner,
  rows: readonly EpisodeRow[],
  analysis: SplitAnalysis,
  specs: readonly ScheduleSpec[],
): Promise<SplitAnalysis> {
  let checked = analysis;
  for (const spec of specs) checked = await checkLog(runner, rows, checked, spec);
  return checked;
}
