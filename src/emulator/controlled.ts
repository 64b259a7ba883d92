// An episode that Python's controller played, as python/tickgap/records.py writes it.

import { z } from "zod";
import { chunk, goingOn } from "../engine/policy.js";
import { MAX_SEED } from "../io/seeds.js";
import { ALIGNMENTS, Client, type ClientSettings, type ControlRules } from "./client.js";
import { retrace } from "./retrace.js";
import { MAX_EPISODE_TICKS } from "./stepper.js";
import type { Timeline } from "./timeline.js";
import { waitingRuleShape } from "./waiting.js";

export const CONTROLLED_VERSION = 2;

const ticks = (least: number): z.ZodInt => z.int().min(least).max(MAX_EPISODE_TICKS);

export const controlledShape = z.object({
  version: z.literal(CONTROLLED_VERSION),
  /** A recording from the user's own loop has no scene or policy name. */
  scene: z.string().min(1).optional(),
  policy: z.string().min(1).default("policy"),
  arm: z.string().min(1).optional(),
  run: z.int().optional(),
  seed: z.int().min(0).max(MAX_SEED),
  /** The policy's settings, such as `execute`. */
  settings: z.record(z.string(), z.union([z.string(), z.number()])),
  rules: z.object({
    tickMs: z.number().positive(),
    idle: z.unknown(),
    lag: z.int().min(0).max(1000),
    periodTicks: z.int().min(1).max(1000),
    maxTicks: ticks(1).optional(),
    observationDelay: z.int().min(0).max(1000),
    onSkip: waitingRuleShape,
    chunkAlign: z.enum(ALIGNMENTS),
    inflight: z.int().min(1).max(1000),
    overtakes: z.boolean(),
  }),
  /** In the order of sending. A `pending` request had no answer when the episode ended. */
  requests: z
    .array(
      z.object({
        sentAt: ticks(0),
        gap: ticks(1),
        latencyMs: z.number().min(0),
        status: z.enum(["ok", "error", "timeout", "pending"]),
      }),
    )
    .min(1),
  /** The answers that were used. One with neither key continues the previous chunk. */
  answers: z.array(
    z.object({ action: z.unknown().optional(), chunk: z.array(z.unknown()).min(1).optional() }),
  ),
  /** The action of each step. */
  actions: z.array(z.unknown()).min(1),
  counts: z.object({ return: z.number() }).catchall(z.number()),
});

export type Controlled = z.output<typeof controlledShape>;

export function hasFailedRequest({ status }: Controlled["requests"][number]): boolean {
  return status === "error" || status === "timeout";
}

/** Returns the recorded gaps as a schedule. The last gap is a success, so that cycling through them never stalls. */
export function controlledGaps({ requests }: Controlled): number[] {
  const gaps = requests.map((request) => (hasFailedRequest(request) ? -request.gap : request.gap));
  return gaps.some((gap) => gap > 0) ? gaps : [...gaps, 1];
}

/** Recorded numbers have seven digits, and Python mixes chunks in the action's own precision. */
function isClose(one: unknown, other: unknown): boolean {
  if (typeof one === "number" && typeof other === "number")
    return Math.abs(one - other) <= 1e-4 * Math.max(1, Math.abs(one));
  if (typeof one !== "object" || typeof other !== "object" || !one || !other) return one === other;
  return Object.entries(one).every(([key, part]) => isClose(part, Object(other)[key]));
}

/** The first step at which the emulator's client, given the recorded answers, plays another action. Null if there is none. */
export function firstOtherAction(
  { answers, actions, rules: { idle } }: Controlled,
  timeline: Timeline,
  rules: ControlRules & ClientSettings,
): number | null {
  const decisionAt = (call: number): unknown => {
    const { action, chunk: planned } = answers[call] ?? {};
    return planned ? chunk(planned) : (action ?? goingOn(chunk([idle])));
  };
  const steps = retrace(timeline, new Client(idle, rules), decisionAt, actions.length);
  const tick = steps.findIndex(({ action }, at) => !isClose(actions[at], action));
  return tick < 0 ? null : tick;
}
