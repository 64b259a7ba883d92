// A policy that hands out one action a call from a queue of its own takes each call for a tick. On a schedule that skips
// ticks it then plays every action for too long, and its score says nothing of the policy.
import { isSameAction, type Policy } from "../engine/policy.js";
import { createRandom, shuffled } from "../engine/random.js";

/** Calls in each check: three times the longest common queue, which is ACT's 100. */
export const TRIAL_CALLS = 300;
/** Calls in the short first check, which a stateless policy passes. */
export const SHORT_TRIAL_CALLS = 32;
/** The answer must change this often in the short check, or a queue could pass by luck. */
const LEAST_TURNS = 8;
/**
 * Calls are given ticks this far apart, so that a policy which correctly indexes its plan by tick replans each time.
 */
const TICKS_APART = 1009;
/** If this many first answers are equal, the policy counts as constant, and not as a queue. */
const LEAST_VARYING_WITHIN = 12;

/** One call: what the policy saw, and what it answered. */
export interface Call {
  readonly observation: unknown;
  readonly answer: unknown;
}

/** Starts a fresh player, and gives the function that makes its next call. */
export type StartCalls = () => (observation: unknown) => Promise<unknown>;

export function callsOf(policy: Policy, seed: number, idle: unknown): StartCalls {
  return () => {
    const player = policy.start(seed);
    let calls = 0;
    return async (observation) => {
      const tick = TICKS_APART * calls++;
      player.observe?.(observation, tick);
      return player.decide(observation, tick, { tick, action: idle, pending: [] });
    };
  };
}

/** The first call on which a fresh player answers otherwise than it did, or undefined if there is none. */
async function firstChange(
  start: StartCalls,
  calls: readonly Call[],
  shown: (call: number) => unknown,
): Promise<number | undefined> {
  const ask = start();
  for (const [call, { answer }] of calls.entries())
    if (!isSameAction(await ask(shown(call)), answer)) return call;
  return undefined;
}

/** Whether a fresh player gives the same answers to the first of these calls. */
export async function answersRepeat(start: StartCalls, calls: readonly Call[]): Promise<boolean> {
  const first = calls.slice(0, SHORT_TRIAL_CALLS);
  return (await firstChange(start, first, (call) => first[call].observation)) === undefined;
}

/**
 * Finds a queue that is shared between players, whose position is unknown: one observation gives a repeating pattern.
 */
async function periodOnOneObservation(
  start: StartCalls,
  [one, ...others]: readonly Call[],
): Promise<number | undefined> {
  const ask = start();
  const answers: unknown[] = [];
  while (answers.length < TRIAL_CALLS) {
    answers.push(await ask(one.observation));
    if (
      answers.length === LEAST_VARYING_WITHIN &&
      answers.every((answer) => isSameAction(answer, answers[0]))
    )
      return undefined;
  }
  const settled = answers.slice(TRIAL_CALLS / 3);
  const repeatsAfter = (period: number): boolean =>
    settled.every((answer, at) => at < period || isSameAction(answer, settled[at - period]));
  const period = Array.from({ length: TRIAL_CALLS / 3 }, (_, at) => at + 1).find(repeatsAfter);
  if (period === undefined || period === 1) return undefined;
  // If no observation changes the pattern, the policy is an open-loop script, and not a queue.
  for (const { observation } of others.slice(0, 3 * period)) {
    if (!isSameAction(await ask(observation), answers[answers.length - period])) return period;
    answers.push(answers[answers.length - period]);
  }
  return undefined;
}

/** Whether the answers vary, and a fresh player gives the same in another order. No queue does that. */
export async function answersInAnyOrder(start: StartCalls, calls: readonly Call[]): Promise<boolean> {
  const mixed = shuffled(calls, createRandom(0, "order of calls"));
  const turns = mixed.filter(({ answer }, call) => call > 0 && !isSameAction(answer, mixed[call - 1].answer));
  return (
    turns.length >= LEAST_TURNS &&
    (await firstChange(start, mixed, (call) => mixed[call].observation)) === undefined
  );
}

/**
 * The length of the queue behind these calls, if there is one: the policy heeds every so many observations, and none
 * between. Those between are replaced by ones that it answered otherwise, which a saturated controller would heed too.
 */
export async function findHiddenQueue(
  start: StartCalls,
  calls: readonly Call[],
): Promise<number | undefined> {
  const contrary = (call: number): unknown =>
    (calls.findLast(({ answer }) => !isSameAction(answer, calls[call].answer)) ?? calls[call]).observation;
  const heededEvery = (length: number) => (call: number) =>
    call % length === 0 ? calls[call].observation : contrary(call);
  const noticedAt = await firstChange(start, calls, heededEvery(Number.POSITIVE_INFINITY));
  if (noticedAt === undefined || noticedAt === 1) return undefined;
  for (let length = Math.min(noticedAt, calls.length >> 1); length > 1; length--) {
    const changedAt = await firstChange(start, calls, heededEvery(length));
    if (changedAt === undefined) return length;
    if (changedAt === 0) return periodOnOneObservation(start, calls);
  }
  return noticedAt === 0 ? periodOnOneObservation(start, calls) : undefined;
}
