// Paused play in real ViZDoom, on buttons that were chosen beforehand.

import { ALL_BUTTONS } from "../doom/core/buttons.js";
import { UNIT } from "../doom/core/fixed.js";
import { DOOM_SCENES, type DoomScene } from "../doom/scenes.js";
import { type Trace, type TraceState, traceState } from "../doom/trace.js";
import { type Policy, statelessPolicy } from "../engine/policy.js";
import { createRandom, randomIndex } from "../engine/random.js";
import type { Machine } from "../loaders/machine.js";
import { type BridgeFrame, openBridge } from "./vizdoom.js";

const CHANGE_CHANCE = 0.125;

/** Holds random buttons for some 8 ticks at a time, which reaches rules that no teacher does. */
function randomButtons(seed: number): Policy {
  const random = createRandom(seed, "trace buttons");
  let held = 0;
  return statelessPolicy(() => {
    if (random() < CHANGE_CHANCE) held = randomIndex(random, ALL_BUTTONS + 1);
    return held;
  });
}

/** The buttons that a policy presses in the twin, with the twin's state before each. */
export function playTwin(
  scene: DoomScene,
  policy: Policy,
  seed: number,
): { buttons: number[]; states: TraceState[] } {
  const episode = scene.start(seed);
  const player = policy.start(seed);
  const [buttons, states]: [number[], TraceState[]] = [[], []];
  while (!episode.done) {
    states.push(traceState(episode));
    const pressed = player.decide(episode.observe(), buttons.length) as number;
    buttons.push(pressed);
    episode.step(pressed);
  }
  return { buttons, states };
}

function countersOf({ observation, counts, totalReward }: BridgeFrame): Omit<Trace["end"], "dead"> {
  const { tic, health, ammo, ready } = observation;
  const { hits, kills, hitsTaken, damageTaken } = counts;
  return { tic, health, ammo, ready: ready ? 1 : 0, hits, kills, hitsTaken, damageTaken, totalReward };
}

/** A trace lists monsters by age, which ViZDoom does not tell. So their order, and that alone, is taken from the twin. */
function stateOf(frame: BridgeFrame, twin: TraceState | undefined): TraceState {
  const { x, y, angleDegrees } = frame.observation;
  const order = twin?.monsters.map(String) ?? [];
  const monsters = frame.observation.monsters
    .map(({ name, x, y }): [string, number, number] => [name, x * UNIT, y * UNIT])
    .sort((one, other) => order.indexOf(String(one)) - order.indexOf(String(other)));
  const angle = Math.round((angleDegrees / 360) * 0xffff_ffff);
  return { ...countersOf(frame), x: x * UNIT, y: y * UNIT, angle, monsters };
}

/** Traces with the state of every tic: the teacher's buttons on even seeds, and random ones on odd seeds. */
export async function* vizdoomTraces(
  name: string,
  seeds: readonly number[],
  machine: Machine,
): AsyncGenerator<Trace> {
  const { bridge } = await openBridge(name, machine, true);
  const scene = DOOM_SCENES[name];
  try {
    for (const seed of seeds) {
      const policy = seed % 2 === 0 ? "teacher" : "random";
      const { buttons, states } = playTwin(
        scene,
        policy === "teacher" ? scene.teacher : randomButtons(seed),
        seed,
      );
      const frames = await bridge.request<BridgeFrame[]>("trace", { seed, buttons });
      const last = frames[frames.length - 1];
      yield {
        version: 1,
        scene: name,
        seed,
        policy,
        buttons: buttons.slice(0, frames.length - 1),
        states: frames.filter(({ done }) => !done).map((frame, index) => stateOf(frame, states[index])),
        end: { ...countersOf(last), dead: last.dead },
      };
    }
  } finally {
    await bridge.close();
  }
}
