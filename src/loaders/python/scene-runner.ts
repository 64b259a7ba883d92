import { Client, makesNewActions } from "../../emulator/client.js";
import type { Camera, PlayOptions, RunOutcome, SceneRunner } from "../../emulator/scene-runner.js";
import type { Schedule, Timeline } from "../../emulator/timeline.js";
import type { Policy } from "../../engine/policy.js";
import { type Picture, periodTicksOf } from "../../engine/scene.js";
import { InputError, option } from "../../io/input-error.js";
import { playBatchByBlock, playBatchByDecision } from "./batch.js";
import type { Bridge } from "./bridge.js";
import { pictureOf, pythonCamera } from "./camera.js";
import { Follower } from "./follower.js";
import { type Progress, refuseEndless } from "./progress.js";
import { type Description, type Opening, readSettings, type Settings, stepWarnings } from "./settings.js";
import { Stretches } from "./stretches.js";
import { wordsOf } from "./words.js";

/** Goes with an episode's first request. */
interface Start {
  readonly seed: number;
  readonly fingerprint: boolean;
}

/** A Gymnasium environment, `gym:ID` or a file's `make_env()`, in the bridge's process. */
class PythonSceneRunner implements SceneRunner {
  /** Both ways give the same episode, so remembering these only saves a false start. */
  private readonly playedByDecision = new Set<string>();

  constructor(
    private readonly bridge: Bridge,
    readonly scene: SceneRunner["scene"],
    private readonly opening: Opening,
    private readonly renders: boolean,
    readonly isCorrected: boolean,
    readonly warnings: readonly string[],
  ) {}

  readonly camera = (seed: number): Camera | undefined =>
    this.renders ? pythonCamera(this.bridge, this.opening, seed) : undefined;
  readonly picture = async (): Promise<Picture | undefined> =>
    this.renders ? pictureOf(await this.bridge.request("picture", {}, this.bridge.loadingMs)) : undefined;
  readonly progress = (): number => this.bridge.present?.earned ?? 0;

  async play(
    ...[policy, schedule, seed, options = {}]: Parameters<SceneRunner["play"]>
  ): Promise<RunOutcome> {
    const start = { seed, fingerprint: options.fingerprint ?? false };
    const source = this.bridge.sourceOf(policy);
    try {
      return (
        (await this.tryBlocks(source, options, (name) => this.playByBlock(name, schedule, start, options))) ||
        (await this.playByDecision(policy, schedule(seed), start, options))
      );
    } finally {
      this.bridge.present = undefined;
    }
  }

  async playTogether(
    ...[policy, schedule, seeds, options]: Parameters<NonNullable<SceneRunner["playTogether"]>>
  ): Promise<RunOutcome[]> {
    const batch = { source: this.bridge.sourceOf(policy) as string, schedule, seeds, options };
    for (;;) {
      const outcomes =
        (await this.tryBlocks(batch.source, options, () => playBatchByBlock(this.bridge, batch))) ||
        (await playBatchByDecision(this.bridge, batch));
      if (!(await this.bridge.request("must_repeat"))) return outcomes;
    }
  }

  /** False where the policy or its client needs more than a block can plan for. */
  private async tryBlocks<Outcome>(
    source: string | undefined,
    options: PlayOptions,
    play: (source: string) => Promise<Outcome | false>,
  ): Promise<Outcome | false> {
    if (source === undefined || this.playedByDecision.has(source)) return false;
    if (options.observer || options.execute !== undefined || makesNewActions(options)) return false;
    const outcome = await play(source);
    if (!outcome) this.playedByDecision.add(source);
    return outcome;
  }

  /** Scene and policy are both in Python, so only the timeline goes there and only the counts come back. */
  private async playByBlock(
    source: string,
    schedule: Schedule,
    start: Start,
    options: PlayOptions,
  ): Promise<RunOutcome | false> {
    const follower = new Follower(schedule(start.seed), options);
    for (let first: Start | undefined = start; ; first = undefined) {
      const { ticks, end, outgrowsBlocks, mustRepeat }: Progress = await this.bridge.request("follow", {
        source,
        block: follower.nextBlock(),
        awaited: follower.awaited,
        start: first,
      });
      if (outgrowsBlocks) return false;
      if (mustRepeat) return this.playByBlock(source, schedule, start, options);
      if (end) return follower.outcome(ticks, end);
    }
  }

  private async playByDecision(
    policy: Policy,
    timeline: Timeline,
    start: Start,
    options: PlayOptions,
  ): Promise<RunOutcome> {
    const { bridge, scene } = this;
    const player = policy.start(start.seed);
    const stretches = new Stretches(timeline, new Client(scene.idle, options));
    const { stepper } = stretches;
    const send = options.observer !== undefined || !bridge.keepsObservationInPython.has(policy);
    for (let first: Start | undefined = start; ; first = undefined) {
      const actions = stretches.next().map((action) => bridge.encodeAction(action));
      const { from, isObserved: observe } = stretches;
      const request = {
        actions,
        observe,
        send,
        each: player.observe !== undefined,
        start: first,
      };
      const {
        ticks,
        observation,
        words,
        earned = 0,
        passed = [],
        end,
      }: Progress = await bridge.request("step", request);
      for (const [step, seen] of passed.entries()) player.observe?.(seen, from + step + (first ? 0 : 1));
      if (end) return stretches.outcome(ticks, end);
      refuseEndless(ticks);
      if (!observe) continue;
      bridge.present = { observation, words, earned };
      const decision = await player.decide(observation, ticks, stepper.timing);
      options.observer?.(observation, decision, ticks);
      stepper.submit(decision);
    }
  }
}

export async function openPythonScene(bridge: Bridge, settings: Settings): Promise<SceneRunner> {
  const { name, maxTicks, counts } = settings;
  const opening = { name, reading: { max_ticks: maxTicks, counts } };
  const description = await bridge.request<Description>("open_scene", opening, bridge.loadingMs);
  const timing = readSettings(settings, description);
  await bridge
    .request("set_timing", { idle: timing.idle, period_ticks: periodTicksOf(timing) })
    .catch((error) => {
      throw error instanceof InputError ? new InputError(error.what, option("idle")) : error;
    });
  const isNumber = (named: { name: string; action: number }): boolean => named.name === String(named.action);
  const actions = description.actions?.map((named) => ({
    ...named,
    description: isNumber(named) ? `action ${named.name}` : named.name,
  }));
  return new PythonSceneRunner(
    bridge,
    {
      ...timing,
      isDiscrete: !description.isContinuous,
      hasContinuousParts: description.hasContinuousParts,
      metrics: { return: { count: "return", better: "higher" } },
      actions,
      ...wordsOf(bridge, name, description.said, { actions, idle: timing.idle }),
      // Every split plays it, so it too should leave the observations in Python.
      policies: { idle: bridge.policyOf("idle") },
    },
    opening,
    description.renders,
    description.isCorrected,
    stepWarnings(name, timing.tickMs, description),
  );
}
