import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { type SceneSummary, summarizeScene } from "../../experiment/experiment.js";
import { withFileError } from "../../io/files.js";
import { InputError, option } from "../../io/input-error.js";
import { formatDuration } from "../../io/quantities.js";
import { listSeeds } from "../../io/seeds.js";
import { Recorder } from "../../live/recorder.js";
import type { PolicySpec } from "../../loaders/policies.js";
import { parseScene, runsInPython } from "../../loaders/scenes.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions } from "../../run/options.js";
import type { Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { checkFidelity, type FidelityFindings } from "../fidelity/check.js";
import { analyzeLive, type LiveAnalysis, type Turn } from "./findings.js";
import { CALIBRATION_EPISODES, type Calibration, calibrate, closeLanes, playOne } from "./lanes.js";
import {
  type CheckedLiveOptions,
  type LiveOptions,
  type LiveSetup,
  liveOptions,
  prepareLive,
} from "./setup.js";

export interface LiveFindings extends SceneSummary, LiveAnalysis {
  /** Such as `twin` or `vizdoom 1.2.5`. */
  readonly engine: string;
  readonly runs: number;
  /** As many as were used. */
  readonly lanes: number;
  readonly calibration: Calibration | null;
  readonly fidelity: Omit<FidelityFindings, "warnings">;
  /** The gate's verdict. */
  readonly passed: boolean;
}

/** The split on the wall clock, with each arm's timing and the fidelity gate's verdict. */
export type LiveResult = LiveFindings & Result;

/** Says how long play will take, and gives the lanes that a calibration allows. */
async function settleLanes(
  session: Session,
  { experiment, arms, episodes, episodeMs }: LiveSetup,
  { engine, lanes: wanted }: CheckedLiveOptions,
): Promise<Pick<LiveFindings, "lanes" | "calibration">> {
  const { out = ".", onNotice } = session.context;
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
  const recorder = new Recorder(session.context.out ?? ".");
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

async function runLive(session: Session, options: CheckedLiveOptions): Promise<LiveFindings> {
  const { out = "." } = session.context;
  const setup = await prepareLive(session, options);
  const { experiment, gameOf, policies } = setup;
  await session.begin(experiment.plan);
  withFileError("write to", out, () => accessSync(out, constants.W_OK));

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
  return {
    ...summarizeScene(experiment),
    engine: turns[0].recording.engine ?? options.engine,
    runs: options.runs,
    lanes,
    calibration,
    ...analysis,
    fidelity,
    passed: fidelity.passed,
    warnings: [...analysis.warnings, ...warnings],
  };
}

/**
 * Plays T0, S and D on the wall clock, splits the gap, and puts the recordings through the fidelity gate. They are
 * written to `context.out`, or else to the working folder. Each lane is a thread, so `context.threads` has no effect.
 *
 * @example
 * const { splits, passed } = await live({ policy: "http://127.0.0.1:8080", seeds: "1..10" }, { out: "trial" });
 */
export async function live(options: LiveOptions = {}, context: RunContext = {}): Promise<LiveResult> {
  const checked = parseOptions(liveOptions, options);
  if (context.queue !== undefined)
    throw new InputError("live play measures this machine, so it takes no queue.", option("queue"));
  if (runsInPython(parseScene(checked.scene))) {
    throw new InputError(
      "live play takes a bundled scene or a .ts or .js file, and no Python scene.",
      option("scene"),
    );
  }
  return Session.open({ ...context, threads: checked.lanes }, (session) => runLive(session, checked));
}
