import { join } from "node:path";
import { gapTicks } from "../../emulator/gaps.js";
import type { Recording } from "../../emulator/recording.js";
import { type Experiment, summarizeScene } from "../../experiment/experiment.js";
import { InputError, option } from "../../io/input-error.js";
import { formatDuration } from "../../io/quantities.js";
import { listSeeds } from "../../io/seeds.js";
import { Recorder } from "../../live/recorder.js";
import type { PolicySpec } from "../../loaders/policies.js";
import { parseScene, runsInPython } from "../../loaders/scenes.js";
import { present } from "../../report/view.js";
import type { RunContext } from "../../run/context.js";
import { folderForFiles } from "../../run/context.js";
import { parseOptions } from "../../run/options.js";
import { Session } from "../../run/session.js";
import { NO_WAITING_SCHEDULE, timingOf } from "../../schedules/schedules.js";
import { groupBy } from "../../stats/rows.js";
import type { Entrant } from "../../stats/runs.js";
import { checkFidelity } from "../fidelity/check.js";
import type { LiveArm } from "./arms.js";
import { runControlled } from "./controlled.js";
import { analyzeLive, type Turn } from "./findings.js";
import { CALIBRATION_EPISODES, calibrate, closeLanes, playOne } from "./lanes.js";
import { gateSuspects, type Prediction, predict } from "./prediction.js";
import type { LiveFindings, LiveResult } from "./result.js";
import {
  type CheckedLiveOptions,
  type LiveOptions,
  type LiveSetup,
  liveOptions,
  openRecordingFolder,
  prepareLive,
} from "./setup.js";

/** Says how long play will take, and gives the lanes that a calibration allows. */
async function settleLanes(
  session: Session,
  { experiment, arms, episodes, episodeMs }: LiveSetup,
  { engine, lanes: wanted }: CheckedLiveOptions,
): Promise<Pick<LiveFindings, "lanes" | "calibration">> {
  const [out, { onNotice }] = [folderForFiles(session.context), session.context];
  const announce = (lanes: number, extraEpisodes: number): void =>
    onNotice?.(
      `Playing ${episodes} episodes on the wall clock, ${lanes} at a time, will take about ` +
        `${formatDuration((episodes / lanes + extraEpisodes) * episodeMs)}. Recordings go to ${join(out, "live-*.jsonl")}.`,
    );
  announce(wanted, wanted > 1 ? 2 * CALIBRATION_EPISODES : 0);
  if (wanted === 1) return { lanes: 1, calibration: null };
  const { setup, seeds } = experiment;
  const trial = { scene: setup.scene, engine, seat: arms[arms.length - 1].player, seed: seeds.first };
  const calibration = await calibrate(session, trial, wanted);
  if (calibration.passed) return { lanes: wanted, calibration };
  announce(1, 0);
  session.note(`${wanted} lanes skipped other shares of ticks than solo play did, so one lane was used.`);
  return { lanes: 1, calibration };
}

/** Every arm plays a seed before any plays the next, so that a change in the machine's load falls on all alike. */
async function playTurns(
  session: Session,
  { experiment: { setup, seeds }, arms }: LiveSetup,
  { runs, engine, lanes }: CheckedLiveOptions,
): Promise<Turn[]> {
  const order = Array.from({ length: runs }, (_, shift) =>
    listSeeds(seeds).flatMap((seed) =>
      arms.map((_, place) => ({ run: shift + 1, seed, arm: arms[(place + shift) % arms.length] })),
    ),
  ).flat();
  const recorder = new Recorder(folderForFiles(session.context));
  const turns = new Array<Turn>(order.length);
  const queue = order.entries();
  let done = 0;
  const playLane = async (): Promise<void> => {
    for (const [index, { run, seed, arm }] of queue) {
      const input = { scene: setup.scene, engine, seat: arm.player, seed, repetition: `${arm.name} ${run}` };
      const { recording, ...outcome } = await playOne(session, input);
      const placed = recorder.add(arm.name, { arm: arm.arm, schedule: arm.schedule, run, ...recording });
      turns[index] = { arm, ...outcome, ...placed };
      session.context.onProgress?.({ activity: "playing live", done: ++done, total: order.length });
    }
  };
  await Promise.all(Array.from({ length: lanes }, playLane));
  return turns;
}

/** The gaps that a recording's latencies should have led to. */
function dueGaps(
  { seed, latencyMs, failed = [] }: Recording,
  { player }: LiveArm,
  { facts }: Experiment,
): number[] {
  const imposed = player.impose && timingOf(player.impose, facts).gaps(seed);
  const failures = new Set(failed);
  return latencyMs.map(
    (each, index) =>
      (failures.has(index) ? -1 : 1) * Math.max(gapTicks(each, facts.tickMs), Math.abs(imposed?.() ?? 1)),
  );
}

async function runLive(session: Session, options: CheckedLiveOptions): Promise<LiveFindings> {
  const setup = await prepareLive(session, options);
  const { experiment, gameOf, policies } = setup;
  await session.begin(experiment.plan);
  openRecordingFolder(session.context);

  const { lanes, calibration } = await settleLanes(session, setup, options);
  const turns = await playTurns(session, setup, { ...options, lanes });
  await closeLanes(session);

  const analysis = analyzeLive(experiment, turns, gameOf, policies, options.baseline);
  const policyOf = new Map(turns.map(({ file, arm }) => [file, arm.player.policy]));
  const { warnings, ...fidelity } = await checkFidelity(
    session,
    turns.map(({ file, line, recording }) => ({ file, line, recording })),
    ({ file }) => ({ scene: experiment.setup.scene, policy: policyOf.get(file) as PolicySpec }),
  );
  const predictions: Record<string, Prediction> = {};
  for (const { arm: label, schedule } of policies) {
    const isOwn = (each: Entrant): boolean => each.arm === label && each.schedule === schedule;
    const measured = [
      ...groupBy(
        turns.filter(({ arm }) => isOwn(arm)),
        ({ arm }) => arm,
      ),
    ].map(([arm, own]) => ({
      trial: { arm: label, policy: arm.player.policy, schedule: NO_WAITING_SCHEDULE, model: arm.model },
      gaps: own.flatMap(({ recording }) => dueGaps(recording, arm, experiment)),
    }));
    const suspects = present(
      ...gateSuspects(label, fidelity),
      options.engine === "vizdoom" &&
        "ViZDoom skips the tick after its first observation, which the emulator does not.",
    );
    predictions[label] = await predict(session, experiment, measured, analysis.rows.filter(isOwn), suspects);
  }
  return {
    ...summarizeScene(experiment),
    engine: turns[0].recording.engine ?? options.engine,
    runs: options.runs,
    lanes,
    calibration,
    ...analysis,
    predictions,
    fidelity,
    passed: fidelity.passed,
    warnings: [...analysis.warnings, ...warnings],
  };
}

/**
 * Plays on the wall clock, checks the emulator's prediction, and puts the recordings through the fidelity gate. A Python
 * scene is played by the controller, and any other by the paper's T0, S and D, whose gap is split. Recordings are
 * written to `context.out`, or else to the working folder. Each lane is a thread, so `context.threads` has no effect.
 *
 * @example
 * const { splits, passed } = await live({ policy: "http://127.0.0.1:8080", seeds: "1..10" }, { out: "trial" });
 */
export async function live(options: LiveOptions = {}, context: RunContext = {}): Promise<LiveResult> {
  const checked = parseOptions(liveOptions, options);
  if (context.queue !== undefined)
    throw new InputError("live play measures this machine, so it takes no queue.", option("queue"));
  if (runsInPython(parseScene(checked.scene)))
    return Session.open({ ...context, threads: 1 }, (session) => runControlled(session, checked));
  return Session.open({ ...context, threads: checked.lanes }, (session) => runLive(session, checked));
}
