import { NO_WAITING_RULE } from "../../emulator/client.js";
import type {
  Camera,
  ControlledOutcome,
  ControllerSetup,
  Foresight,
  PlayOptions,
  RunOutcome,
  SceneRunner,
} from "../../emulator/scene-runner.js";
import type { Schedule } from "../../emulator/timeline.js";
import type { Policy } from "../../engine/policy.js";
import { lagOf, type Picture, periodTicksOf } from "../../engine/scene.js";
import { codedError, InputError, option } from "../../io/input-error.js";
import { NdArray } from "../../io/nd-array.js";
import type { Bridge } from "./bridge.js";
import { pictureOf, pythonCamera } from "./camera.js";
import { type Asked, answer, type Passed, show } from "./relay.js";
import { type Description, type Opening, readSettings, type Settings, stepWarnings } from "./settings.js";
import { FIRST_BLOCK_REQUESTS, MAX_BLOCK_REQUESTS, nextBlock, rulesInPython } from "./timeline.js";
import { wordsOf } from "./words.js";

/** Where Python's loop has stopped. */
interface Stop {
  /** The lanes that need more of their timelines. */
  readonly spent?: readonly number[];
  readonly asked?: Asked;
  readonly passed?: Passed;
  /** The episodes drew from a generator that they did not hold, and must be played again. */
  readonly mustRepeat?: boolean;
  readonly outcomes?: RunOutcome[];
}

/** A Gymnasium environment, `gym:ID` or a file's `make_env()`, which python/tickgap/loop.py plays. */
class PythonSceneRunner implements SceneRunner {
  readonly isCorrected: boolean;
  readonly lanes?: number;
  readonly identity: string;
  /** The forecasters that Python has been sent, by its name for each. */
  private readonly sent = new WeakMap<Uint8Array, Promise<number>>();

  constructor(
    private readonly bridge: Bridge,
    readonly scene: SceneRunner["scene"],
    private readonly opening: Opening,
    private readonly description: Description,
    readonly warnings: readonly string[],
  ) {
    this.isCorrected = description.isCorrected;
    this.identity = description.identity;
    this.lanes = description.lanes ?? undefined;
  }

  readonly camera = (seed: number): Camera | undefined =>
    this.description.renders ? pythonCamera(this.bridge, this.opening, seed) : undefined;
  readonly picture = async (): Promise<Picture | undefined> =>
    this.description.renders
      ? pictureOf(await this.bridge.request("picture", {}, this.bridge.loadingMs))
      : undefined;
  readonly progress = (): number => this.bridge.present?.earned ?? 0;

  async play(
    policy: Policy,
    schedule: Schedule,
    seed: number,
    options: PlayOptions = {},
  ): Promise<RunOutcome> {
    return (await this.playTogether(policy, schedule, [seed], options))[0];
  }

  async playTogether(
    policy: Policy,
    schedule: Schedule,
    seeds: readonly number[],
    options: PlayOptions,
  ): Promise<RunOutcome[]> {
    try {
      return await this.serve(policy, schedule, seeds, options);
    } catch (error) {
      if (!(error instanceof InputError && error.what.endsWith(NO_WAITING_RULE))) throw error;
      throw codedError("needs-waiting-rule", NO_WAITING_RULE, { ...option("onSkip"), isImplied: true });
    } finally {
      this.bridge.present = undefined;
    }
  }

  private async inPython({ file, leadTicks, rollout }: Foresight): Promise<object> {
    if (!this.sent.has(file))
      this.sent.set(
        file,
        this.bridge.request("load_forecaster", { file: new NdArray("|u1", [file.length], file) }),
      );
    return { forecaster: await this.sent.get(file), lead_ticks: leadTicks, rollout };
  }

  async playLive(
    policy: Policy,
    seed: number,
    { rules, settings, requests, foresight, imposed }: ControllerSetup,
  ): Promise<ControlledOutcome> {
    const { bridge, scene } = this;
    const there = bridge.inPython(policy);
    if (!there)
      throw new InputError(
        "The controller calls a Python policy. For a server, give a .py file whose policy(observation) calls your client.",
      );
    const { inflight, overtakes = false, padMs = 0, timeoutMs } = requests;
    return bridge.request("play_live", {
      ...{ source: there.source, seed, settings, imposed: imposed ?? null },
      foresight: foresight && (await this.inPython(foresight)),
      rules: rulesInPython({ ...rules, ...settings }, periodTicksOf(scene)),
      pacing: {
        every: settings.every,
        inflight,
        overtakes,
        lag: lagOf(scene),
        observation_delay: rules.observationDelay,
      },
      limits: {
        tick_s: scene.tickMs / 1000,
        patience_s: bridge.machine.timeoutMs / 1000,
        pad_s: padMs / 1000,
        timeout_s: timeoutMs && timeoutMs / 1000,
      },
    });
  }

  /** With the policy in Python too, only timelines go there and only counts come back. */
  private async serve(
    policy: Policy,
    schedule: Schedule,
    seeds: readonly number[],
    options: PlayOptions,
  ): Promise<RunOutcome[]> {
    const { bridge } = this;
    const there = (options.observer ?? options.isEnough) ? undefined : bridge.inPython(policy);
    const timelines = seeds.map((seed) => schedule(seed));
    const players = there ? [] : seeds.map((seed) => policy.start(seed));
    const sizes = seeds.map((): number => (there ? FIRST_BLOCK_REQUESTS : 1));
    const blocksOf = (places: readonly number[]): (string | null)[] =>
      places
        .map((place) => {
          const size = sizes[place];
          sizes[place] = Math.min(2 * size, MAX_BLOCK_REQUESTS);
          return nextBlock(timelines[place], size);
        })
        // At a fixed latency all lanes have the same, so null stands for the one before it.
        .map((block, at, all) => (block === all[at - 1] ? null : block));
    const beginning = {
      seeds,
      blocks: blocksOf([...seeds.keys()]),
      rules: rulesInPython(options, timelines[0].periodTicks),
      fingerprint: options.fingerprint ?? false,
      foresight: options.foresight && (await this.inPython(options.foresight)),
      noise: options.noise,
      counts_changes: options.countsChanges,
      policy: there && { ...there, isBatched: options.isBatched ?? false },
    };
    // A batch makes its environments as it begins.
    let stop = await bridge.request<Stop>("play", beginning, seeds.length > 1 ? bridge.loadingMs : undefined);
    for (;;) {
      const { spent = [], asked, passed, mustRepeat, outcomes } = stop;
      show(players, passed);
      if (outcomes) return outcomes;
      if (mustRepeat) return this.serve(policy, schedule, seeds, options);
      const reply = asked
        ? await answer(bridge, asked, players[asked.place], timelines[asked.place], options)
        : blocksOf(spent);
      stop = await (options.isEnough?.()
        ? bridge.request<Stop>("abandon")
        : bridge.request<Stop>("resume", { reply }));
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
    description,
    stepWarnings(name, timing.tickMs, description),
  );
}
