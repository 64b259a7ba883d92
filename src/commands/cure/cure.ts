import type { z } from "zod";
import { expiryWarnings, summarizeChunks } from "../../experiment/chunks.js";
import { checkBaseline, type Experiment, schedulesOf } from "../../experiment/experiment.js";
import { describeJob } from "../../experiment/jobs.js";
import { gatherReportData } from "../../experiment/report-data.js";
import { TrialRunner } from "../../experiment/runner.js";
import { waitingCosts } from "../../experiment/scan.js";
import { prepareSuite, type Suite, suiteOptions, summarizeSuite } from "../../experiment/suite.js";
import { pausedOf, sideOf, trialsOf } from "../../experiment/trial.js";
import { InputError, option } from "../../io/input-error.js";
import { formatSeeds, parseSeeds } from "../../io/seeds.js";
import { type Arm, formatPolicy } from "../../loaders/arms.js";
import { defaultPolicy } from "../../loaders/bundled.js";
import type { PolicySpec } from "../../loaders/policies.js";
import { hasClient } from "../../loaders/policy-settings.js";
import { commandLine } from "../../run/command-line.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions } from "../../run/options.js";
import type { Plan } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { fullText } from "../../schedules/schedules.js";
import type { Interval } from "../../stats/interval.js";
import { sum } from "../../stats/moments.js";
import { type EpisodeRow, isSameEpisode, nameOfSide, PAUSED } from "../../stats/rows.js";
import { sampleWarnings } from "../../stats/split-warnings.js";
import type { Statistic } from "../../stats/statistic.js";
import { checkRequiredLabels, checkRequirements, parseRequirements } from "../requirements.js";
import { Board, type Case, type Deployment, deploymentOf } from "./board.js";
import { changesTo, INSTANT, instantOf, TODAY } from "./changes.js";
import { type ForecasterOutcome, tryForecaster } from "./forecasting.js";
import { chunkLengthJob } from "./job.js";
import { type CureOptions, cureOptions } from "./options.js";
import { actionChangeOf, choosePolicy, otherScores, rankCures, smoothnessOf } from "./ranking.js";
import { choose, confirmChoice, freshSeeds } from "./recommend.js";
import type { CureResult, PolicyCures } from "./result.js";
import { combined, combineHardware, combineSettings } from "./search.js";
import { findLeastSpeedUp } from "./speed-up.js";
import { taskScores } from "./tasks.js";

async function planChanges(session: Session, suite: Suite, arm: Arm): Promise<Case> {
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
  const now = trialsOf(arm, [schedule]);
  const own: Case = {
    label: arm.label,
    today: deploymentOf([], now),
    circumstances,
    changes: changesTo(now, circumstances),
    played: [],
    screened: 0,
  };
  own.played.push(
    ...combined(
      own,
      own.changes.map((change) => [change]),
    ),
  );
  return own;
}

function playCommand(
  { options }: Plan,
  { batchSizes }: Experiment,
  { trials }: Deployment,
  seeds?: string,
): string {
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
    seeds: seeds ?? options.seeds,
    batch: policies.some(({ source }) => batchSizes.has(source)) ? options.batch : undefined,
  });
}

/**
 * Whether each of its changes alters some episode, beside the same deployment without that change. A waiting rule, say,
 * cannot matter to a policy that never waits.
 */
function hasEffect({ scores }: Board, { label }: Case, { name, changes }: Deployment): boolean {
  const rowsOf = (variant: string): readonly EpisodeRow[] => scores.rows.get(label)?.get(variant) ?? [];
  const own = rowsOf(name);
  const constructionOf = (row: EpisodeRow): string => row.sameAs ?? nameOfSide(row);
  return changes.every((change) => {
    const without = rowsOf(
      deploymentOf(
        changes.filter((other) => other !== change),
        [],
      ).name,
    );
    if (without.length !== own.length) return true;
    if (constructionOf(own[0]) === constructionOf(without[0])) return false;
    return change.effort !== "setting" || own.some((row, index) => !isSameEpisode(row, without[index]));
  });
}

/** Today's deployment beside the recommended one, in the task that gains most. */
async function filmCure(
  board: Board,
  own: Case,
  chosen: Deployment,
): Promise<Pick<CureResult, "reportData">> {
  const { session, suite } = board.runner;
  const [today, other] = [
    own.today.trials[0],
    chosen === own.today ? pausedOf(own.today.trials)[0] : chosen.trials[0],
  ];
  const gainIn = ({ task = "" }: Experiment): number => {
    const view = board.scores.tasks.get(task);
    return view?.lead(view.of(own.label, sideOf(other).schedule), view.of(own.label, TODAY))?.value ?? 0;
  };
  const task = suite.reduce((one, next) => (gainIn(next) > gainIn(one) ? next : one));
  const cast = [
    { ...today, title: `${own.label} today` },
    { ...other, title: chosen === own.today ? `${own.label} paused` : `with ${chosen.name}` },
  ];
  return gatherReportData(
    session,
    task,
    board.tasks[suite.indexOf(task)],
    [today.schedule],
    today.schedule,
    cast,
  );
}

async function runCure(
  session: Session,
  suite: Suite,
  plan: Plan,
  { baseline, forecastTicks }: z.output<typeof cureOptions>,
): Promise<Omit<CureResult, "version" | "plan">> {
  const [experiment] = suite;
  const { arms, metric, definition } = experiment;
  const cases: Case[] = [];
  for (const arm of arms) cases.push(await planChanges(session, suite, arm));
  const board = new Board(new TrialRunner(session, suite), cases);
  await board.update();
  const forecasters = new Map<Case, ForecasterOutcome | undefined>();
  for (const own of cases) {
    await combineSettings(board, own);
    forecasters.set(own, await tryForecaster(board, own, forecastTicks));
    await combineHardware(board, own);
  }

  const { rows, scores, runner } = board;
  const measures = await session.compute(() => ({
    scores,
    others: otherScores(suite, rows),
    smoothness: smoothnessOf(rows),
  }));
  const shown = new Map(
    cases.map((own) => [own, own.played.filter((deployment) => hasEffect(board, own, deployment))]),
  );
  const simultaneous = sum([...shown].map(([{ screened }, { length }]) => screened + length));
  const learntHere = [...forecasters.values()].flatMap((outcome) =>
    outcome && "file" in outcome ? parseSeeds(outcome.trainedOn) : [],
  );
  const seeds = freshSeeds(experiment, learntHere);
  const [policies, freshRows, choices]: [[string, PolicyCures][], EpisodeRow[][], Map<string, Deployment>] = [
    [],
    [],
    new Map(),
  ];
  for (const [own, deployments] of shown) {
    const { label, today, circumstances } = own;
    const [{ schedule }] = today.trials;
    const chosen = choose(scores, label, [today, ...deployments]);
    const fresh = await confirmChoice(
      board,
      own,
      chosen,
      seeds,
      playCommand(plan, experiment, chosen, formatSeeds(seeds)),
    );
    const costOf = waitingCosts(
      runner,
      instantOf(today.trials),
      rows.filter(({ arm }) => arm === label),
      today.trials,
    );
    const [now, paused] = [TODAY, PAUSED].map((variant) => board.scoreOf(own, variant));
    const lossTo = (variant: string): Interval =>
      (scores.loss(paused, board.scoreOf(own, variant)) as Statistic).interval();
    const withoutEffect = own.played
      .filter((each) => each.changes.length === 1 && !deployments.includes(each))
      .map(({ name }) => name);
    freshRows.push(fresh.rows);
    choices.set(label, chosen);
    policies.push([
      label,
      {
        schedule: schedule.text,
        now: now.interval(),
        paused: paused.interval(),
        loss: lossTo(TODAY),
        loopLag: lossTo(INSTANT),
        ...(baseline !== undefined &&
          baseline !== label && { improvement: scores.lead(now, scores.of(baseline, TODAY))?.interval() }),
        actionChange: actionChangeOf(measures.smoothness, label, TODAY).actionChange,
        recommended: fresh.recommended,
        forecaster: forecasters.get(own),
        ...(scores.tasks.size > 0 && { tasks: taskScores(scores, fresh.scores, label) }),
        ...(withoutEffect.length > 0 && { withoutEffect }),
        cures: await session.compute(() =>
          rankCures(measures, label, deployments, simultaneous, (deployment) =>
            playCommand(plan, experiment, deployment),
          ),
        ),
        leastSpeedUp: await findLeastSpeedUp(runner, schedule, circumstances, costOf),
      },
    ]);
  }
  const deploy =
    cases.length > 1
      ? choosePolicy(
          scores,
          cases.map(({ today }) => sideOf(today.trials[0])),
        )
      : undefined;
  const featured = cases.find(({ label }) => label === deploy?.policy) ?? cases[0];
  return {
    ...summarizeSuite(suite),
    metric,
    definition,
    ...scores.sample,
    boundsCrashes: scores.boundsCrashes,
    baseline,
    deploy,
    policies: Object.fromEntries(policies),
    warnings: [
      ...runner.warnings,
      ...expiryWarnings(
        summarizeChunks(rows.filter(({ variant }) => variant === TODAY)),
        policies.map(([, { schedule }]) => schedule),
      ),
      ...sampleWarnings(scores),
    ],
    rows: [rows, ...freshRows].flat(),
    ...(await filmCure(board, featured, choices.get(featured.label) as Deployment)),
  };
}

/** What `--require` can ask of each policy. */
const FIGURES: Readonly<Record<string, (own: PolicyCures) => Interval | undefined>> = {
  score: ({ now }) => now,
  loss: ({ loss }) => loss,
  loopLag: ({ loopLag }) => loopLag,
  improvement: ({ improvement }) => improvement,
  recommendedScore: ({ recommended }) => recommended?.score,
  gain: ({ recommended }) => recommended?.gain,
  remainingLoss: ({ recommended }) => recommended?.remainingLoss,
};

/**
 * Plays the changes that could be made to a policy's deployment, alone and together. It recommends the cheapest that is
 * as good as the best, and confirms that on fresh seeds. It needs no teacher.
 *
 * @example
 * const { policies } = await cure({ policy: "original", schedule: "fixed:50ms" });
 * console.log(policies.original.recommended);
 */
export async function cure(options: CureOptions = {}, context: RunContext = {}): Promise<CureResult> {
  const checked = parseOptions(cureOptions, options);
  const required = parseRequirements(checked.require, Object.keys(FIGURES));
  checked.policy ??= defaultPolicy(checked.scene[0], checked.teacher);
  return Session.open(context, async (session) => {
    const { suite, plan } = await prepareSuite(session, "cure", checked);
    if (suite[0].schedules.length > 1)
      throw new InputError(
        "cure takes one schedule. A policy may have its own, as in small.py@fixed:30ms.",
        option("schedule"),
      );
    checkBaseline(suite[0], checked.baseline);
    checkRequiredLabels(
      required,
      suite[0].arms.map(({ label }) => label),
    );
    // The episodes in a stored journal did not count it.
    const countsChanges =
      (!session.isStoredWork && suite.every(({ facts }) => !facts.isDiscrete)) || undefined;
    const findings = await runCure(
      session,
      suite.map((task) => ({ ...task, countsChanges })),
      await session.begin(plan),
      checked,
    );
    const subjects = Object.entries(findings.policies).map(([policy, own]) => ({
      policy,
      schedule: own.schedule,
      figures: Object.fromEntries(Object.entries(FIGURES).map(([name, figure]) => [name, figure(own)])),
    }));
    return { ...findings, ...checkRequirements(required, subjects, findings) };
  });
}
