import { episodeSections } from "../../report/episode-sections.js";
import {
  describeAge,
  describeDelays,
  describeSample,
  describeTiming,
  type Estimate,
  grouped,
  MetricFormat,
  percent,
} from "../../report/numbers.js";
import { table, type View } from "../../report/view.js";
import type { RunContext } from "../../run/context.js";
import { ALL_CONTEXT, type Command } from "../command.js";
import { nextRun } from "../next.js";
import { describeRequirements } from "../requirements.js";
import { type PlayOptions, type PlayResult, play, playOptions } from "./play.js";

function playView(result: PlayResult, context?: RunContext): View {
  const { scene, policy, schedule, timing, metrics, definitions, totals, skippedShare, plan } = result;
  const scoreOf = (name: string): Estimate =>
    new MetricFormat(definitions[name], [metrics[name]]).score(metrics[name]);
  const names = Object.keys(metrics);
  const chosen = names.find((name) => name === plan.options.metric) ?? names[0];
  const counts = Object.entries(totals).map(([name, total]) => [name, grouped(total)]);
  const [chunks] = result.chunks ?? [];
  const [share, state] = chunks
    ? [percent(chunks.starvedShare), "starved"]
    : [percent(skippedShare), "skipped"];
  const timeRows = [
    [`ticks ${state}`, share],
    ...(chunks ? [["mean age of an action", describeAge(chunks.ageTicks, timing.tickMs)]] : []),
  ];
  const scores = table(
    names.map((name) => [name, scoreOf(name)]),
    { caption: "Metrics", headRows: 0, textColumns: 2 },
  );
  const format = new MetricFormat(definitions[chosen], [metrics[chosen]]);
  const byTask = table([
    ["Task", "Score"],
    ...Object.entries(result.tasks ?? {}).map(([task, score]) => [task, format.score(score)]),
  ]);
  return {
    facts: [
      `${scene}: ${policy} on ${schedule}, ${describeSample(result)}`,
      describeTiming(timing),
      ...describeDelays(result),
    ],
    schedules: [schedule],
    summary: [names.length > 1 && scores, byTask, chunks && table(timeRows, { headRows: 0 })],
    next: nextRun("cure", plan, {}, context),
    sections: [
      {
        title: "Figures",
        blocks: [scores, byTask, table([...counts, ...timeRows], { caption: "Totals", headRows: 0 })],
      },
      ...episodeSections(result.reportData),
    ],
    findings: [
      ...describeRequirements(result, format),
      [`On ${schedule}, with ${share} of ticks ${state}, ${policy} scores ${scoreOf(chosen)} in ${chosen}.`],
    ],
  };
}

export const command: Command<PlayOptions, PlayResult> = {
  options: playOptions,
  context: ALL_CONTEXT,
  note: "The default policy is the scene's first bundled decider.",
  examples: ["tickgap play --policy teacher --schedule fixed:50ms"],
  run: play,
  view: playView,
};
