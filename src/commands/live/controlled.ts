// `live` for a Python scene: the controller plays each policy against the simulator, on the wall clock.

import { join } from "node:path";
import { type Controlled, hasFailedRequest } from "../../emulator/controlled.js";
import type { PlacedRecording } from "../../emulator/recording.js";
import { isReading, metricFault } from "../../experiment/count-checks.js";
import { checkBaseline, type Experiment, summarizeScene } from "../../experiment/experiment.js";
import { preflight } from "../../experiment/first-seed.js";
import { prepareExperiment } from "../../experiment/prepare.js";
import { type Trial, trialsOf } from "../../experiment/trial.js";
import { completeCounts } from "../../experiment/trial-rows.js";
import { InputError, option } from "../../io/input-error.js";
import { formatDuration } from "../../io/quantities.js";
import { countSeeds, listSeeds } from "../../io/seeds.js";
import { Recorder } from "../../live/recorder.js";
import { type Arm, formatPolicy } from "../../loaders/arms.js";
import type { PolicySpec } from "../../loaders/policies.js";
import { milliseconds, percent, plural } from "../../report/numbers.js";
import { folderForFiles } from "../../run/context.js";
import type { OutputOf } from "../../run/job.js";
import type { Session } from "../../run/session.js";
import { parseSchedule, timingOf, withSettings } from "../../schedules/schedules.js";
import { cutSchedule, type ScheduleSpec } from "../../schedules/spec.js";
import { sum } from "../../stats/moments.js";
import { type EpisodeRow, groupBy, NO_WAITING, TEACHER } from "../../stats/rows.js";
import { splitRows } from "../../stats/split.js";
import { checkFidelity } from "../fidelity/check.js";
import { withFileNames } from "./arms.js";
import { type ArmTiming, latencyQuantiles, timingWarnings } from "./findings.js";
import { controlledJob } from "./job.js";
import { gateSuspects, type Prediction, predict } from "./prediction.js";
import { CONTROLLER_ENGINE, type LiveFindings } from "./result.js";
import { type CheckedLiveOptions, limitLiveEpisodes, openRecordingFolder } from "./setup.js";

/** Imposes nothing, since every request takes a tick. */
const OWN_LATENCY = parseSchedule("fixed:0ms");
/** A loop whose ticks are this much too long, or this often late, is not the one that was scored. */
const [MOST_DRIFT, MOST_LATE_SHARE] = [0.05, 0.02];

interface Player {
  /** Fit for a file's name. */
  readonly name: string;
  readonly trial: Trial;
  readonly isImposed: boolean;
}

interface Turn extends Omit<OutputOf<typeof controlledJob>, "recording">, PlacedRecording<Controlled> {
  readonly player: Player;
}

/** A schedule with `--requests` among its settings. */
function withRequests(schedule: ScheduleSpec, requests: string | undefined): ScheduleSpec {
  if (requests === undefined) return schedule;
  const { kind, settings } = cutSchedule(`requests,${requests}`, "--requests");
  if (
    kind !== "requests" ||
    [...settings.keys()].some((key) => !["inflight", "overtake", "pad", "timeout"].includes(key))
  )
    throw new InputError(
      `expected any of inflight=, overtake=, pad= and timeout=, but found "${requests}".`,
      option("requests"),
    );
  return withSettings(schedule, Object.fromEntries(settings));
}

function planPlayers(
  { arms, teacher, schedules, facts }: Experiment,
  { impose, requests }: CheckedLiveOptions,
): Player[] {
  const all: readonly Arm[] =
    teacher && arms.every(({ label }) => label !== TEACHER)
      ? [{ label: TEACHER, policies: [teacher] }, ...arms]
      : arms;
  return withFileNames(
    all.flatMap((arm) => {
      const imposed = arm.schedule ?? (impose === undefined ? undefined : schedules[0]);
      const schedule = withRequests(imposed ?? OWN_LATENCY, requests);
      if (timingOf(schedule, facts).lag === 0)
        throw new InputError(
          "A lag of 0 needs a world that waits for the answer, and one on the wall clock never does.",
        );
      return trialsOf(arm, [schedule]).map((trial) => ({
        name: arm.label,
        trial,
        isImposed: imposed !== undefined,
      }));
    }),
  );
}

function scheduleOf({ trial, isImposed }: Player): string {
  return isImposed ? `imposed:${trial.schedule.text}` : `live:${trial.arm}`;
}

async function playTurns(
  session: Session,
  { setup, seeds, facts }: Experiment,
  players: readonly Player[],
  runs: number,
): Promise<Turn[]> {
  const recorder = new Recorder(folderForFiles(session.context));
  const total = runs * players.length * countSeeds(seeds);
  const turns: Turn[] = [];
  for (let run = 1; run <= runs; run++) {
    // Every policy plays a seed before any plays the next, so that a change in the machine's load falls on all alike.
    for (const [seed, player] of listSeeds(seeds).flatMap((seed) =>
      players.map((player) => [seed, player] as const),
    )) {
      const {
        name,
        trial: { arm, policy, schedule },
        isImposed,
      } = player;
      const [outcome] = await session.run(controlledJob, [
        { setup, policy, schedule, isImposed, seed, repetition: `${name} ${run}` },
      ]);
      const { recording } = outcome;
      const rules = { ...recording.rules, onSkip: setup.rules.onSkip, maxTicks: setup.scene.maxTicks };
      const named = { scene: setup.scene.name, policy: formatPolicy(policy), arm, run };
      turns.push({ player, ...outcome, ...recorder.add(name, { ...recording, ...named, rules }) });
      if (turns.length === 1)
        session.context.onNotice?.(
          `Playing ${plural(total, "episode")} on the wall clock will take about ${formatDuration(total * recording.actions.length * facts.tickMs)}. ` +
            `Recordings go to ${join(folderForFiles(session.context), "live-*.jsonl")}.`,
        );
      session.context.onProgress?.({ activity: "playing live", done: turns.length, total });
    }
  }
  return turns;
}

function timingOfPlayer(turns: readonly Turn[]): ArmTiming & Required<Pick<ArmTiming, "loop">> {
  const [{ player, file }] = turns;
  const total = (each: (turn: Turn) => number): number => sum(turns.map(each));
  const ticks = total(({ recording }) => recording.actions.length);
  const requests = turns.flatMap(({ recording }) =>
    recording.requests.filter(({ status }) => status !== "pending"),
  );
  return {
    name: player.name,
    arm: player.trial.arm,
    schedule: scheduleOf(player),
    file,
    episodes: turns.length,
    calls: requests.length,
    failedCalls: requests.filter(hasFailedRequest).length,
    skippedShare: 1 - total(({ recording }) => recording.answers.length) / ticks,
    latencyMs: latencyQuantiles(requests.map(({ latencyMs }) => latencyMs)),
    adherence: player.isImposed ? total(({ met }) => met) / requests.length : null,
    loop: {
      waitedShare: total(({ waitedTicks }) => waitedTicks) / ticks,
      lateShare: total(({ lateTicks }) => lateTicks) / ticks,
      tickMs: total(({ tickMs, recording }) => tickMs * recording.actions.length) / ticks,
    },
  };
}

function loopWarnings({ name, loop }: ReturnType<typeof timingOfPlayer>, tickMs: number): string[] {
  if (loop.tickMs <= (1 + MOST_DRIFT) * tickMs && loop.lateShare <= MOST_LATE_SHARE) return [];
  return [
    `The loop of ${name} did not keep its tick of ${milliseconds(tickMs)}: a tick took ${milliseconds(loop.tickMs)} on average, and ` +
      `${percent(loop.lateShare)} were late. The simulator is too slow or the machine is busy, so latencies cost fewer ticks than on a robot.`,
  ];
}

export async function runControlled(session: Session, options: CheckedLiveOptions): Promise<LiveFindings> {
  if (options.lanes > 1 || options.engine !== "twin")
    throw new InputError(
      "--lanes and --engine are for the bundled and TypeScript scenes, and this one is Python's.",
    );
  const experiment = await prepareExperiment(session, "live", options, {
    schedule: [options.impose ?? NO_WAITING],
  });
  const { setup, facts, metric, definition, unit, seeds } = experiment;
  if (facts.lanes)
    throw new InputError("live plays a single environment, and this is a vector scene.", option("scene"));
  checkBaseline(experiment, options.baseline);
  const players = planPlayers(experiment, options);
  limitLiveEpisodes(options.runs * players.length * countSeeds(seeds));
  const unrepeatable = await preflight(
    session,
    { ...experiment, seeds: { ...seeds, last: seeds.first } },
    players.map(({ trial }) => trial),
  );
  await session.begin(experiment.plan);
  openRecordingFolder(session.context);
  const turns = await playTurns(session, experiment, players, options.runs);

  const complete = completeCounts(
    [...new Set(turns.flatMap(({ recording }) => Object.keys(recording.counts)))].filter(
      (name) => !isReading(name),
    ),
  );
  const rows = turns.map(({ player, recording: { seed, run, actions, answers, counts } }): EpisodeRow => {
    const { arm, model } = player.trial;
    return {
      ...{
        arm,
        schedule: scheduleOf(player),
        seed,
        game: seed,
        ticks: actions.length,
        decisions: answers.length,
      },
      ...{ counts: complete(counts), run, ...(model && { model }) },
    };
  });
  const fault = metricFault(experiment, new Set(Object.keys(rows[0].counts)));
  if (fault) throw fault;
  const policyOf = new Map(turns.map(({ file, player }) => [file, player.trial.policy]));
  const { warnings, ...fidelity } = await checkFidelity(
    session,
    turns.map(({ file, line, recording }) => ({ file, line, recording })),
    ({ file }) => ({ scene: setup.scene, policy: policyOf.get(file) as PolicySpec }),
  );

  const byPlayer = [...groupBy(turns, ({ player }) => player).values()];
  const arms = byPlayer.map(timingOfPlayer);
  const predictions: Record<string, Prediction> = {};
  for (const [label, own] of groupBy(byPlayer, ([{ player }]) => player.trial.arm)) {
    const measured = own.map((its) => {
      const [{ player, recording }] = its;
      const { inflight, overtakes } = recording.rules;
      return { trial: player.trial, gaps: its.flatMap(({ dueGaps }) => dueGaps), inflight, overtakes };
    });
    const suspects = [
      ...arms.filter(({ arm }) => arm === label).flatMap((timing) => loopWarnings(timing, facts.tickMs)),
      ...gateSuspects(label, fidelity),
    ];
    predictions[label] = await predict(
      session,
      experiment,
      measured,
      rows.filter(({ arm }) => arm === label),
      suspects,
    );
  }
  const schedules = [...new Set(players.map(scheduleOf))];
  const analysis = splitRows(rows, {
    metric,
    definition,
    unit,
    policies: Object.keys(predictions),
    schedules,
    baseline: options.baseline,
  });
  return {
    ...summarizeScene(experiment),
    ...{ engine: CONTROLLER_ENGINE, runs: options.runs, lanes: 1, calibration: null },
    ...analysis,
    ...{ arms, overRuns: {}, skipAdjusted: {}, predictions, fidelity, passed: fidelity.passed, rows },
    warnings: [
      ...unrepeatable,
      ...arms.flatMap((timing, index) => [
        ...timingWarnings(timing, byPlayer[index].find(({ failure }) => failure)?.failure ?? undefined),
        ...loopWarnings(timing, facts.tickMs),
      ]),
      ...warnings,
    ],
  };
}
