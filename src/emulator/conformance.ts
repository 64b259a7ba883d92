import { isDeepStrictEqual } from "node:util";
import { Fingerprint } from "../engine/fingerprint.js";
import { isChunk, type Policy, statelessPolicy } from "../engine/policy.js";
import { createRandom, randomIndex } from "../engine/random.js";
import type { Episode, Scene } from "../engine/scene.js";
import { InputError, messageOf } from "../io/input-error.js";
import { readCounts, readEpisode, readScene, refusePromise } from "./scene-shape.js";
import { MAX_EPISODE_TICKS } from "./stepper.js";

const SEEDS = [0, 1, 860_000];

function expect(holds: boolean, fault: string): void {
  if (!holds) throw new InputError(fault);
}

function hashOf(value: unknown): string {
  const fingerprint = new Fingerprint();
  fingerprint.add(value);
  return fingerprint.toString();
}

interface Recording {
  readonly actions: unknown[];
  /** The hash of the observation before each action. */
  readonly observations: string[];
  readonly counts: object;
}

/** Plays one paused episode, and records the observation and the counts on every tick. */
async function record(scene: Scene, policy: Policy, seed: number): Promise<Recording> {
  const episode = readEpisode(scene.start(seed));
  const player = policy.start(seed);
  const actions = [];
  const observations = [];
  expect(!episode.done, "The episode is done before its first step.");
  while (!episode.done) {
    expect(actions.length < MAX_EPISODE_TICKS, `The episode has not ended after ${MAX_EPISODE_TICKS} ticks.`);
    const { tick } = episode;
    const seen = hashOf(episode.observe());
    readCounts(episode.counts());
    const observation = episode.observe();
    expect(hashOf(observation) === seen, "observe() or counts() changed the next observation.");
    const decision = await player.decide(observation, actions.length);
    const action = isChunk(decision) ? decision.actions[0] : decision;
    refusePromise(episode.step(action), "step");
    expect(
      episode.tick === tick + 1,
      `A step took tick from ${tick} to ${episode.tick}, and must raise it by 1.`,
    );
    actions.push(action);
    observations.push(seen);
  }
  return { actions, observations, counts: readCounts(episode.counts()) };
}

/** Whether the recorded actions give the recorded episode again. */
function replays(
  scene: Scene,
  seed: number,
  { actions, observations, counts }: Recording,
  observeEvery: number,
  neighbour?: Episode,
): boolean {
  const episode = scene.start(seed);
  for (const [index, action] of actions.entries()) {
    if (neighbour && !neighbour.done) neighbour.step(scene.idle);
    if (episode.done) return false;
    if (index % observeEvery === 0 && hashOf(episode.observe()) !== observations[index]) return false;
    episode.step(action);
  }
  return episode.done && isDeepStrictEqual(readCounts(episode.counts()), counts);
}

async function checkEpisode(scene: Scene, policy: Policy, seed: number): Promise<void> {
  const recording = await record(scene, policy, seed);
  const again = await record(
    scene,
    { start: () => ({ decide: (_, tick) => recording.actions[tick] ?? scene.idle }) },
    seed,
  );
  expect(
    isDeepStrictEqual(again, recording),
    "The same seed and actions gave two different episodes. Take all randomness from the seed.",
  );
  expect(
    replays(scene, seed, recording, 3),
    "The episode changes when ticks go unobserved. Count and draw random numbers in step() alone.",
  );
  expect(
    replays(scene, seed, recording, 1, scene.start(seed + 1)),
    "Two episodes in progress disturb each other.",
  );
  expect(
    isDeepStrictEqual(await record(scene, policy, seed), recording),
    "The policy does not repeat. Take all randomness from the seed.",
  );
  for (const [name, { count, per = count }] of Object.entries(scene.metrics)) {
    for (const needed of [count, per]) {
      const known = needed in recording.counts || needed === "ticks" || needed === "decisions";
      expect(known, `The metric ${name} needs "${needed}", which counts() lacks.`);
    }
  }
}

function randomPolicy(scene: Scene): Policy {
  return {
    start(seed) {
      const random = createRandom(seed, "conformance");
      return {
        decide(observation) {
          const offered = scene.candidates?.(observation) ?? scene.actions ?? [];
          return offered.length > 0 ? offered[randomIndex(random, offered.length)].action : scene.idle;
        },
      };
    },
  };
}

/**
 * Checks that a scene keeps the contract on which the pairing rests, by playing it idle, at random and with its own
 * policies. It rejects with an `InputError` that names the first fault. Every bundled scene passes it.
 *
 * @example
 * test("my scene conforms", () => checkScene(myScene));
 */
export async function checkScene(scene: Scene, seeds: readonly number[] = SEEDS): Promise<void> {
  readScene(scene, "The scene");
  const policies = {
    idle: statelessPolicy(() => scene.idle),
    random: randomPolicy(scene),
    ...(scene.teacher && { teacher: scene.teacher }),
    ...scene.policies,
  };
  for (const [name, policy] of Object.entries(policies)) {
    for (const seed of seeds) {
      await checkEpisode(scene, policy, seed).catch((error) => {
        throw Object.assign(new InputError(messageOf(error), `${name}, seed ${seed}`), { cause: error });
      });
    }
  }
}
