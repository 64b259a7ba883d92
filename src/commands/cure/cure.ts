import type { Metric } from "../../engine/metric.js";
import { expiryWarnings, summarizeChunks } from "../../experiment/chunks.js";
import { type Experiment, type SceneSummary, schedulesOf } from "../../experiment/experiment.js";
import { playIdle, withIdling } from "../../experiment/floor.js";
import { describeJob } from "../../experiment/jobs.js";
import { TrialRunner } from "../../experiment/runner.js";
import { waitingCosts } from "../../experiment/scan.js";
import { prepareSuite, type Suite, suiteOptions, summarizeSuite } from "../../experiment/suite.js";
import { pausedOf, sideOf, type Trial, trialsOf, varied } from "../../experiment/trial.js";
import { InputError, option } from "../../io/input-error.js";
import { type Arm, formatPolicy } from "../../loaders/arms.js";
import { defaultPolicy } from "../../loaders/bundled.js";
import type { PolicySpec } from "../../loaders/policies.js";
import { hasClient } from "../../loaders/policy-settings.js";
import { commandLine } from "../../run/command-line.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions } from "../../run/options.js";
import type { Plan, Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { fullText } from "../../schedules/schedules.js";
import type { Interval } from "../../stats/interval.js";
import { sum } from "../../stats/moments.js";
import { countOf, type EpisodeRow, PAUSED } from "../../stats/rows.js";
import type { Sample } from "../../stats/sample.js";
import { Scores } from "../../stats/scores.js";
import { sampleWarnings } from "../../stats/split-warnings.js";
import type { Statistic } from "../../stats/statistic.js";
import { type Change, type Circumstances, changesTo, INSTANT, instantOf, TODAY } from "./changes.js";
import { chunkLengthJob } from "./job.js";
import { type CureOptions, cureOptions } from "./options.js";
import { type Choice, type Cure, choosePolicy, rankCures } from "./ranking.js";
import { findLeastSpeedUp, type LeastSpeedUp } from "./speed-up.js";

export interface PolicyCures {
  readonly schedule: string;
  readonly now: Interval;
  /** The score with no waiting, lag or observation delay. Results before version 3 lack it, and the next two. */
  readonly paused?: Interval;
  /** From the paused score to `now`. */
  readonly loss?: Interval;
  /** From the paused score to that with no waiting, which no speed-up can win back. */
  readonly loopLag?: Interval;
  /** Largest gain first. */
  readonly cures: readonly Cure[];
  readonly leastSpeedUp: LeastSpeedUp | null;
}

/** What each change to each policy's deployment gains. */
export interface CureResult extends Result, SceneSummary, Sample {
  readonly metric: string;
  readonly definition: Metric;
  /** Whether idling or the metric's range shows how bad an episode can be. */
  readonly boundsCrashes?: boolean;
  /** With several policies: which to deploy. */
  readonly deploy?: Choice;
  /** By label. */
  readonly policies: Readonly<Record<string, PolicyCures>>;
  /** Each row's `variant` is a cure's name, `today` or `paused`. */
  readonly rows: readonly EpisodeRow[];
}

interface Planned {
  readonly label: string;
  readonly now: readonly Trial[];
  readonly circumstances: Circumstances;
  readonly changes: readonly Change[];
}

async function planChanges(session: Session, suite: Suite, arm: Arm): Promise<Planned> {
  const [experiment] = suite;
  const { setup, seeds, teacher, probed } = experiment;
  const [schedule] = schedulesOf(arm, experiment);
  // The shortest tick needs the most requests in flight, and the largest speed-up.
  const clock = suite.reduce((one, other) => (other.facts.tickMs < one.facts.tickMs ? other : one)).facts;
  const [described] = await session.runAfresh(describeJob, { schedules: [schedule], clock });
  const mayChunk = (policy: PolicySpec): boolean =>
    probed.get(formatPolicy(policy))?.outcome.chunked !== false;
  const lengths = arm.policies.every(mayChunk)
    ? await session.run(
        chunkLengthJob,
        arm.policies.map((policy) => ({ setup, arm: arm.label, policy, schedule, seed: seeds.first })),
      )
    : [null];
  const circumstances = {
    facts: { ...clock, isDiscrete: suite.some(({ facts }) => facts.isDiscrete) },
    rules: setup.rules,
    described,
    chunkLength: lengths.includes(null) ? null : Math.min(...(lengths as number[])),
    teacher,
    hasOwnClient: arm.policies.some(({ source }) => hasClient(suite[0].ownSettings.get(source) ?? {})),
    isStoredWork: session.isStoredWork,
  };
  const now = varied(trialsOf(arm, [schedule]), { variant: TODAY });
  return { label: arm.label, now, circumstances, changes: changesTo(now, circumstances) };
}

function playCommand({ options }: Plan, { batchSizes }: Experiment, { trials }: Change): string {
  const [{ arm: label, schedule, rules }] = trials;
  const policies = trials.map(({ policy }) => policy);
  const isNamed = policies.length > 1;
  return commandLine("play", suiteOptions, {
    ...options,
    policy: policies.map((policy) => `${isNamed ? `${label}=` : ""}${formatPolicy(policy)}`),
    // Only the paper's unit has the teacher play too.
    teacher: options.unit === "game" ? options.teacher : undefined,
    schedule: fullText(schedule),
    onSkip: rules?.onSkip ?? options.onSkip,
    predict: rules?.predict,
    margin: undefined,
    batch: policies.some(({ source }) => batchSizes.has(source)) ? options.batch : undefined,
  });
}

async function runCure(
  session: Session,
  suite: Suite,
  plan: Plan,
): Promise<Omit<CureResult, "version" | "plan">> {
  const [experiment] = suite;
  const { arms, metric, definition, unit } = experiment;
  const planned: Planned[] = [];
  for (const arm of arms) planned.push(await planChanges(session, suite, arm));
  const runner = new TrialRunner(session, suite);
  const tasks = await runner.play(
    planned.flatMap(({ now, changes }) => [
      ...now,
      ...pausedOf(now),
      ...changes.flatMap(({ name, trials }) => varied(trials, { variant: name })),
    ]),
  );
  for (const [index, task] of suite.entries())
    tasks[index] = withIdling(
      task,
      tasks[index],
      await playIdle(session, task, tasks[index], INSTANT),
      INSTANT,
    );
  const rows = tasks.flat();
  const scores = await session.compute(() => new Scores(rows, definition, unit));
  // A cure can raise accuracy by shooting less, say, so the scene's other metrics are watched too.
  const watched = Object.entries(suite.length === 1 ? experiment.facts.metrics : {}).filter(
    ([name, other]) =>
      name !== metric &&
      other.count + other.per !== definition.count + definition.per &&
      rows.every((row) =>
        [other.count, other.per ?? other.count].every((count) => countOf(row, count) !== undefined),
      ),
  );
  const others = await session.compute(() => Scores.ofEach(rows, watched, unit));
  const simultaneous = sum(planned.map(({ changes }) => changes.length));

  const policies: [string, PolicyCures][] = [];
  for (const { label, now, circumstances, changes } of planned) {
    const [{ schedule }] = now;
    const costOf = waitingCosts(
      runner,
      instantOf(now),
      rows.filter(({ arm }) => arm === label),
    );
    const paused = scores.of(label, PAUSED) as Statistic;
    const lossOn = (variant: string): Interval =>
      (scores.loss(paused, scores.of(label, variant)) as Statistic).interval();
    policies.push([
      label,
      {
        schedule: schedule.text,
        now: (scores.of(label, TODAY) as Statistic).interval(),
        paused: paused.interval(),
        loss: lossOn(TODAY),
        loopLag: lossOn(INSTANT),
        cures: await session.compute(() =>
          rankCures(scores, others, sideOf(now[0]), changes, simultaneous, (change) =>
            playCommand(plan, experiment, change),
          ),
        ),
        leastSpeedUp: await findLeastSpeedUp(runner, schedule, circumstances, costOf),
      },
    ]);
  }
  const sides = planned.map(({ now }) => sideOf(now[0]));
  return {
    ...summarizeSuite(suite),
    metric,
    definition,
    ...scores.sample,
    boundsCrashes: scores.boundsCrashes,
    ...(sides.length > 1 && { deploy: choosePolicy(scores, sides) }),
    policies: Object.fromEntries(policies),
    warnings: [
      ...runner.warnings,
      ...expiryWarnings(
        summarizeChunks(rows.filter(({ variant }) => variant === TODAY)),
        planned.map(({ now }) => now[0].schedule.text),
      ),
      ...sampleWarnings(scores),
    ],
    rows,
  };
}

/**
 * Plays each change that could be made to a policy's deployment, and ranks what they gain. It needs no teacher.
 *
 * @example
 * const { policies } = await cure({ policy: "original", schedule: "fixed:50ms" });
 * console.log(policies.original.cures[0]);
 */
export async function cure(options: CureOptions = {}, context: RunContext = {}): Promise<CureResult> {
  const checked = parseOptions(cureOptions, options);
  checked.policy ??= defaultPolicy(checked.scene[0], checked.teacher);
  return Session.open(context, async (session) => {
    const { suite, plan } = await prepareSuite(session, "cure", checked);
    if (suite[0].schedules.length > 1)
      throw new InputError(
        "cure takes one schedule. A policy may have its own, as in small.py@fixed:30ms.",
        option("schedule"),
      );
    return runCure(session, suite, await session.begin(plan));
  });
}
