import { listOf } from "../../io/quantities.js";
import { countSeeds, parseSeeds } from "../../io/seeds.js";
import {
  describeLag,
  describeSlowLog,
  describeSlowSpeedUp,
  describeUnseen,
  mayMatter,
} from "../../report/caveats.js";
import { type Estimate, grouped, MetricFormat, plural } from "../../report/numbers.js";
import { type Finding, present } from "../../report/view.js";
import { type Interval, isAboveZero } from "../../stats/interval.js";
import type { Effort } from "./changes.js";
import type { Choice, Cure } from "./ranking.js";
import type { CureResult, PolicyCures } from "./result.js";
import type { TaskScores } from "./tasks.js";
export function formatOf({ definition, policies }: CureResult): MetricFormat {
  return new MetricFormat(
    definition,
    Object.values(policies).flatMap(({ now, paused, cures }) => [
      now,
      paused,
      ...cures.map(({ score }) => score),
    ]),
  );
}

export function describeHarm({ worsens }: Pick<Cure, "worsens">): string {
  return listOf(
    Object.entries(worsens).map(
      ([metric, { estimate }]) => `${metric} by ${grouped(Number(estimate?.toPrecision(2)))}`,
    ),
  );
}

export function describeChoice({ policy, leads }: Choice, result: CureResult): Finding {
  const format = formatOf(result);
  const on = (label: string): string => `${label} on ${result.policies[label].schedule}`;
  const open = leads.filter(({ lead }) => !isAboveZero(lead)).map(({ rival }) => on(rival));
  return [
    open.length === 0
      ? `Deploy ${on(policy)}.`
      : `${on(policy)} scores best, but its lead over ${listOf(open)} is not significant.`,
    `As they are deployed today, it leads ${listOf(leads.map(({ rival, lead }) => `${rival} by ${format.difference(lead)}`))}.`,
  ];
}

function describeSpeedUp(label: string, own: PolicyCures, result: CureResult): string[] {
  const { leastSpeedUp: least, loopLag, loss } = own;
  const [{ margin }, format] = [result.definition, formatOf(result)];
  if (!least)
    return present(
      margin === undefined &&
        "Give --margin, the largest loss that you accept, to learn whether a cure is enough.",
    );
  const { factor, schedule, isInstant, isUnsettled, slowLog, scan } = least;
  const lag = mayMatter(loopLag, margin) ? describeLag(label, loopLag, format, result, true) : [];
  const slower = scan.find((step) => step.factor < (factor ?? Number.POSITIVE_INFINITY));
  const cost = format.difference(slower?.leaves);
  if (factor === null) {
    const verdict =
      slower?.factor === 1 && isUnsettled
        ? `This run cannot show whether ${label} needs a speed-up: latency costs it ${cost}.`
        : `Speed alone is not shown to fix it: even ${scan[0].factor} times faster, latency may cost more than the margin.`;
    const advice = slowLog
      ? describeSlowLog(slowLog)
      : isUnsettled && slower?.leaves.high !== null && "More seeds would narrow that.";
    return present(verdict, advice, ...((loopLag?.low ?? 0) > 0 ? lag : []));
  }
  const isHarmless = lag.length === 0 && !mayMatter(loss, margin);
  const [, latency] = /^fixed:([\d.]+)ms$/.exec(schedule ?? "") ?? [];
  const [, share] = /^iid:([\d.]+%)$/.exec(schedule ?? "") ?? [];
  const target = isInstant
    ? "every answer within a tick"
    : latency
      ? `the latency down to ${latency} ms`
      : share
        ? `the skipped ticks down to ${share}`
        : `to the schedule ${schedule}`;
  const verdict =
    factor > 1
      ? `To ${lag.length === 0 ? "fix it" : "remove the cost of latency"} with speed alone, get ${target} (${factor} times faster).`
      : isHarmless
        ? `${label} needs no speed-up: it is within the margin of its paused score.`
        : `Latency itself costs ${label} less than the margin.`;
  const isLacking = factor === 1 && !isHarmless && lag.length === 0;
  return present(
    verdict,
    isUnsettled &&
      slowLog?.holds !== false &&
      `A smaller speed-up may do: ${slower?.factor === 1 ? "today" : `at ${slower?.factor} times faster`}, latency costs ${cost}.`,
    slowLog && describeSlowSpeedUp(slowLog, true),
    ...lag,
    isLacking &&
      `But with the lag, it loses ${format.difference(loss)} of its paused score, which may be more than the margin.`,
    (!isInstant || (factor === 1 && isHarmless && result.timing.lag > 0)) && describeUnseen(result),
  );
}

const EFFORT_WORDS: Readonly<Record<Effort, string>> = {
  none: "no change",
  setting: "only a change of settings",
  forecaster: "neither retraining nor faster hardware",
  throughput: "more throughput from the server",
  hardware: "a faster model or link",
};

export function bestCure({ cures }: PolicyCures, kind: Cure["kind"]): Cure | undefined {
  return cures.find((cure) => cure.kind === kind && isAboveZero(cure.gain));
}

function describeRecommendation(label: string, own: PolicyCures, result: CureResult): string[] {
  const { recommended, cures, forecaster } = own;
  const format = formatOf(result);
  const [best, ideal] = [bestCure(own, "played"), bestCure(own, "ideal")];
  const plainly = (score: Interval): Estimate => format.score({ ...score, low: null });
  const standing = `On ${own.schedule}, ${label} scores ${plainly(own.now)}${own.paused ? ` against ${plainly(own.paused)} paused` : ""}`;
  if (!recommended)
    return [
      best
        ? `${standing}, and the best cure is ${best.name}, which gains ${format.difference(best.gain)}.`
        : `${standing}, and no cure has a significant gain.`,
    ];
  const { changes, effort, score, gain, remainingLoss, confirmed, enough, matches, slowLog } = recommended;
  const name = changes.join(" + ");
  const fresh = `${plural(countSeeds(parseSeeds(recommended.seeds)), "fresh seed")}`;
  const { margin } = result.definition;
  const left =
    margin !== undefined &&
    (enough
      ? "That is within the margin of the paused score."
      : slowLog
        ? describeSlowLog(slowLog)
        : `The remaining loss from the paused score is ${format.difference(remainingLoss)}, which ${(remainingLoss.low ?? 0) > margin ? "is" : "may be"} more than the margin.`);
  if (changes.length === 0)
    return present(
      `${standing}, and no change is worth making.`,
      margin === undefined
        ? "No cure is significantly better."
        : "No cure is estimated to gain more than the margin.",
      `On ${fresh} it scores ${format.score(score)}.`,
      left,
      !enough &&
        ideal &&
        `For reference, ${ideal.name}, which cannot be deployed, would gain ${format.difference(ideal.gain)}.`,
    );
  const chosen = cures.find((cure) => cure.name === name);
  const sign = result.definition.better === "higher" ? 1 : -1;
  const before = plainly({ ...score, estimate: (score.estimate ?? 0) - sign * (gain.estimate ?? 0) });
  const lead = (best?.gain.estimate ?? 0) - (chosen?.gain.estimate ?? 0);
  return present(
    `${standing}, and the recommended cure is ${name}.`,
    `To deploy it, ${listOf(recommended.takes.map((takes) => takes[0].toLowerCase() + takes.slice(1, -1)))}.`,
    `That needs ${EFFORT_WORDS[effort]}.`,
    matches.length > 0 && `The matching setting is ${listOf(matches)}.`,
    confirmed
      ? `Confirmed on ${fresh}: it scores ${format.score(score)}, against ${before} without the cure, a gain of ${format.difference(gain)}.`
      : `It was not confirmed on ${fresh}: it scores ${format.score(score)}, and its gain of ${format.difference(gain)} is not significant. Play more seeds before you rely on it.`,
    left,
    best &&
      best.effort !== effort &&
      format.isGain(-lead) &&
      `${best.name} takes more effort, and gains only ${format.amount(lead)} more.`,
    describeHarm(recommended) && `But it worsens ${describeHarm(recommended)}.`,
    chosen?.isJerkier &&
      `It makes the actions jerkier: they change by ${describeChange(chosen.actionChange)} in a tick, against ${describeChange(own.actionChange)} today.`,
    changes.includes("forecaster") &&
      forecaster &&
      "file" in forecaster &&
      `The forecaster is ${forecaster.file}. It has learnt the simulator, and the real system may differ.`,
  );
}

export function describeChange(change: number | undefined): string {
  return change === undefined ? "–" : String(Number(change.toPrecision(2)));
}

function describeTasks({ tasks = {}, recommended }: PolicyCures, result: CureResult): string[] {
  const format = formatOf(result);
  const named = (test: (task: TaskScores) => boolean, score: (task: TaskScores) => Interval): string =>
    listOf(
      Object.entries(tasks).flatMap(([name, task]) =>
        test(task)
          ? `${name} (${format.score({ ...score(task), low: null })} against ${format.score({ ...task.paused, low: null })} paused)`
          : [],
      ),
    );
  const [today, still] = [
    named(
      ({ collapses }) => collapses,
      ({ now }) => now,
    ),
    named(
      ({ stillCollapses }) => stillCollapses,
      (task) => task.recommended,
    ),
  ];
  return present(
    today && `The mean hides a collapse in ${today}.`,
    still &&
      (recommended?.changes.length || !today) &&
      `With the recommendation there is still a collapse in ${still}.`,
  );
}

export function describeCures(label: string, own: PolicyCures, result: CureResult): Finding[] {
  const { improvement, forecaster } = own;
  return [
    describeRecommendation(label, own, result),
    describeTasks(own, result),
    present(
      improvement &&
        `Today ${label} improves on ${result.baseline} by ${formatOf(result).difference(improvement)}.`,
      ...describeSpeedUp(label, own, result),
      forecaster && "skipped" in forecaster && forecaster.skipped,
    ),
  ].filter((finding) => finding.length > 0);
}
