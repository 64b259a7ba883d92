import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { MetricChoice } from "../catalog/metrics.js";
import { isPythonScene } from "../catalog/scenes.js";
import type { PolicySpec } from "../catalog/specs.js";
import { DOOM_COUNTS } from "../doom/scenes.js";
import { onFile } from "../io/files.js";
import { InputError } from "../io/input-error.js";
import { formatDuration } from "../io/quantities.js";
import { countSeeds, listSeeds } from "../io/seeds.js";
import { Recorder } from "../live/recorder.js";
import { totalOf } from "../stats/rows.js";
import { countsOfMetric, findGames, playCells } from "./experiment/cells.js";
import {
  type Experiment,
  prepareExperiment,
  type SceneSummary,
  summarizeScene,
} from "./experiment/experiment.js";
import { type ExperimentOptions, experimentOptions } from "./experiment/options.js";
import { type GateFindings, runGate } from "./fidelity.js";
import type { EngineName } from "./jobs/live.js";
import { type LiveArm, planArms } from "./live/arms.js";
import { analyzeLive, type LiveAnalysis, type Turn } from "./live/findings.js";
import { CALIBRATION_EPISODES, type Calibration, calibrate, closeLanes, playOne } from "./live/lanes.js";
import type { RunContext } from "./run/context.js";
import { parseOptions, wholeOption } from "./run/options.js";
import type { Result } from "./run/result.js";
import { Session } from "./run/session.js";

export interface LiveOptions
  extends Pick<ExperimentOptions, "scene" | "policy" | "teacher" | "seeds">,
    MetricChoice {
  /** How often every arm plays every seed, up to 1,000. The default is 1. */
  readonly runs?: number;
  /** A schedule, such as `iid:8%`, that the teacher and every policy are made to keep to. */
  readonly impose?: string;
  /** Episodes at once, up to 64, if a calibration allows it. The default is 1. */
  readonly lanes?: number;
  /** What runs the scene: our own `twin` (the default), or the user's `vizdoom`. */
  readonly engine?: EngineName;
  /** The label of the policy that the others' improvement is measured from. */
  readonly baseline?: string;
}

export interface LiveFindings extends SceneSummary, LiveAnalysis {
  /** Such as `twin` or `vizdoom 1.2.5`. */
  readonly engine: string;
  readonly runs: number;
  /** As many as were used. */
  readonly lanes: number;
  readonly calibration: Calibration | null;
  readonly fidelity: Omit<GateFindings, "warnings">;
  /** The gate's verdict. */
  readonly passed: boolean;
}

export type LiveResult = LiveFindings & Result;

/** Their recordings stay in memory. One lane would take a week to play this many games of defend-the-center. */
const MAX_LIVE_EPISODES = 20_000;
const VIZDOOM_COUNTS: readonly string[] = [...DOOM_COUNTS, "reward"];

const liveOptions = experimentOptions
  .pick({
    scene: true,
    policy: true,
    teacher: true,
    seeds: true,
    metric: true,
    margin: true,
    lowerIsBetter: true,
  })
  .extend({
    runs: wholeOption(1, 1000).default(1),
    impose: z.string().trim().min(1).optional(),
    lanes: wholeOption(1, 64).default(1),
    engine: z.enum(["twin", "vizdoom"]).default("twin"),
    baseline: z.string().min(1).optional(),
  });

type Checked = z.output<typeof liveOptions>;

/** Refuses now what would otherwise come to light only after all the play. */
function checkAnalysis(
  { definition, arms }: Experiment,
  { engine, baseline }: Checked,
  counted: ReadonlySet<string>,
): void {
  for (const count of countsOfMetric(definition)) {
    if (!counted.has(count)) throw new InputError(`--metric: the scene has no count "${count}".`);
    if (engine === "vizdoom" && !VIZDOOM_COUNTS.includes(count)) {
      throw new InputError(`--metric: ViZDoom does not report "${count}". Choose another, or use the twin.`);
    }
  }
  if (baseline !== undefined && !arms.some(({ label }) => label === baseline)) {
    throw new InputError(`--baseline: "${baseline}" is not among the policies. Add it with --policy.`);
  }
}

/** Every arm plays a seed before any plays the next, so that a change in the machine's load falls on all alike. */
async function playTurns(
  session: Session,
  { setup, seeds }: Experiment,
  arms: readonly LiveArm[],
  { runs, engine, lanes }: Checked,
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
      const input = { scene: setup.scene, engine, seat: arm.seat, seed, repetition: `${arm.name} ${run}` };
      const { recording, ...outcome } = await playOne(session, input);
      const placed = recorder.add(arm.name, { arm: arm.arm, schedule: arm.schedule, run, ...recording });
      turns[index] = { arm, ...outcome, ...placed };
      session.context.onProgress?.({ activity: "playing live", done: ++done, total: order.length });
    }
  };
  await Promise.all(Array.from({ length: lanes }, playLane));
  return turns;
}

async function runLive(session: Session, options: Checked): Promise<LiveFindings> {
  const { runs, impose, engine, baseline } = options;
  const { out = ".", onNotice } = session.context;
  const schedule = [impose ?? "none"];
  const experiment = await prepareExperiment(session, "live", {
    ...experimentOptions.parse({}),
    ...options,
    schedule,
  });
  const { setup, seeds, facts } = experiment;
  const { arms, policies } = planArms(experiment, impose);
  const episodes = runs * arms.length * countSeeds(seeds);
  if (episodes > MAX_LIVE_EPISODES) {
    throw new InputError(
      `This run has ${episodes} live episodes, and the limit is ${MAX_LIVE_EPISODES}. Use fewer --seeds, --runs or policies.`,
    );
  }
  const gameOf = await findGames(session, experiment);
  const [{ arm, seat }] = arms;
  // The emulated teacher tells how long an episode lasts, and which counts it has.
  const { rows, counted } = await playCells(
    session,
    experiment,
    [{ arm, policy: seat.policy, schedule: schedule[0] }],
    gameOf,
  );
  checkAnalysis(experiment, options, counted);
  const stated = Object.entries(experiment.plan.options).filter(([key]) => key in liveOptions.shape);
  await session.begin({ ...experiment.plan, options: Object.fromEntries(stated) });
  onFile("write to", out, () => accessSync(out, constants.W_OK));

  const episodeMs = (totalOf(rows, "ticks") / rows.length) * facts.tickMs;
  const announce = (lanes: number, extraEpisodes: number): void =>
    onNotice?.(
      `Playing ${episodes} episodes on the wall clock, ${lanes} at a time, will take about ` +
        `${formatDuration((episodes / lanes + extraEpisodes) * episodeMs)}. Recordings go to ${join(out, "live-*.jsonl")}.`,
    );
  announce(options.lanes, options.lanes > 1 ? 2 * CALIBRATION_EPISODES : 0);
  const trial = { scene: setup.scene, engine, seat: arms[arms.length - 1].seat, seed: seeds.first };
  const calibration = options.lanes > 1 ? await calibrate(session, trial, options.lanes) : null;
  const lanes = calibration?.passed ? options.lanes : 1;
  if (lanes < options.lanes) announce(lanes, 0);

  const turns = await playTurns(session, experiment, arms, { ...options, lanes });
  await closeLanes(session);
  const analysis = analyzeLive(experiment, turns, gameOf, policies, baseline);
  const policyOf = new Map(turns.map(({ file, arm }) => [file, arm.seat.policy]));
  const { warnings, ...fidelity } = await runGate(
    session,
    turns.map(({ file, line, recording }) => ({ file, line, recording })),
    ({ file }) => ({ scene: setup.scene, policy: policyOf.get(file) as PolicySpec }),
  );
  const fallBack = `${options.lanes} lanes skipped other shares of ticks than solo play did, so one lane was used.`;
  return {
    ...summarizeScene(experiment),
    engine: turns[0].recording.engine ?? engine,
    runs,
    lanes,
    calibration,
    ...analysis,
    fidelity,
    passed: fidelity.passed,
    warnings: [...analysis.warnings, ...warnings, ...(lanes < options.lanes ? [fallBack] : [])],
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
    throw new InputError("--queue: live play measures this machine, so it takes no queue.");
  if (isPythonScene(checked.scene)) {
    throw new InputError(
      "--scene: live play takes a bundled scene or a .ts or .js file, and no Python scene.",
    );
  }
  return Session.open({ ...context, threads: checked.lanes }, (session) => runLive(session, checked));
}
