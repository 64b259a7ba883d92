// Node's end of python/vizdoom_bridge.py.

import { DOOM_SCENES, type DoomObservation } from "../doom/scenes.js";
import type { Counts } from "../engine/metric.js";
import { InputError } from "../io/input-error.js";
import { loadingTimeoutMs, type Machine } from "../loaders/machine.js";
import { PythonProcess } from "../loaders/python/process.js";
import type { Frame, LiveEngine } from "./engine.js";

/** What the bridge reads after an action. Once the episode is done, the observation has no monsters. */
export interface BridgeFrame {
  readonly done: boolean;
  readonly dead: boolean;
  readonly observation: DoomObservation;
  readonly counts: Counts;
  readonly totalReward: number;
}

/** Starts the user's ViZDoom on a bundled scene. */
export async function openBridge(
  scene: string,
  machine: Machine,
  paused: boolean,
): Promise<{ bridge: PythonProcess; version: string }> {
  if (!Object.hasOwn(DOOM_SCENES, scene)) {
    throw new InputError(`ViZDoom plays ${Object.keys(DOOM_SCENES).join(" and ")}, but not "${scene}".`);
  }
  const bridge = new PythonProcess("vizdoom_bridge.py", { ...machine, timeoutMs: loadingTimeoutMs(machine) });
  try {
    return { bridge, version: await bridge.request<string>("open", { scene, paused }) };
  } catch (error) {
    await bridge.close();
    throw error;
  }
}

/** ViZDoom in its asynchronous mode. If it is not closed, it ends with this thread. */
export async function vizdoomEngine(scene: string, machine: Machine): Promise<LiveEngine> {
  const { bridge, version } = await openBridge(scene, machine, false);
  const twin = DOOM_SCENES[scene].start(0);
  const hasReward = "reward" in twin.counts();
  const frameOf = ({ done, dead, observation, counts, totalReward }: BridgeFrame): Frame =>
    done
      ? { tick: observation.tic, dead, counts: { ...counts, ...(hasReward && { reward: totalReward }) } }
      : { tick: observation.tic, observation };
  return {
    name: `vizdoom ${version}`,
    // Even an instant first answer finds the engine two tics on.
    headStartTicks: 1,
    start: async (seed) => frameOf(await bridge.request("start", { seed })),
    async act(buttons) {
      // The twin refuses what is no action, with its own message.
      twin.step(buttons as number);
      return frameOf(await bridge.request("act", { buttons }));
    },
    close: () => bridge.close(),
  };
}
