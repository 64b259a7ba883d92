import { z } from "zod";
import type { Counts } from "../engine/metric.js";
import type { Episode, Scene } from "../engine/scene.js";
import { InputError, validate } from "../io/input-error.js";
import { checkPeriodMs } from "../io/quantities.js";
import { FIXED_FIELDS, OPTIONAL_FIELDS } from "../stats/rows.js";
import { readWaitingRule, WAITING_RULES } from "./waiting.js";

/** The fixed columns of an episode's row, which no count may be named after. */
const TAKEN_NAMES: readonly string[] = [...FIXED_FIELDS, ...OPTIONAL_FIELDS].map((name) =>
  name.toLowerCase(),
);

const method = z.custom((value) => typeof value === "function", "expected a function");
const action = z.custom((value) => value !== undefined, "expected an action");
const policy = z.object({ start: method }, "expected a policy, such as statelessPolicy(decide) makes");

export const metricShape = z.strictObject({
  count: z.string().min(1),
  per: z.string().min(1).optional(),
  unit: z.string().optional(),
  better: z.enum(["higher", "lower"]),
  margin: z.number().positive().optional(),
  least: z.number().optional(),
  most: z.number().optional(),
});

const sceneShape = z.object({
  tickMs: z.number().positive(),
  lag: z.int().min(0).max(1000).optional(),
  periodMs: z.number().positive().optional(),
  onSkip: z
    .string()
    .refine((text) => readWaitingRule(text) === text, `expected ${WAITING_RULES}`)
    .optional(),
  idle: action,
  metrics: z
    .record(z.string(), metricShape)
    .refine((metrics) => Object.keys(metrics).length > 0, "expected at least one metric"),
  start: method,
  actions: z
    .array(z.object({ name: z.string().min(1), description: z.string(), action }))
    .min(1)
    .refine(
      (actions) => new Set(actions.map(({ name }) => name)).size === actions.length,
      "two have one name",
    )
    .optional(),
  candidates: method.optional(),
  sentences: z.record(z.string(), method).optional(),
  teacher: policy.optional(),
  sentenceTeacher: policy.optional(),
  policies: z.record(z.string(), policy).optional(),
});

const episodeShape = z.object({ done: z.boolean(), observe: method, step: method, counts: method });

const countsShape = z.record(
  z.string().refine((name) => !TAKEN_NAMES.includes(name.toLowerCase())),
  z.number("expected a finite number"),
  {
    error: ({ code }) =>
      code === "invalid_key" ? "every episode has a column of this name, so choose another" : undefined,
  },
);

// Each check returns the original value and not a copy, since its methods may need their `this`.

export function readScene(value: unknown, place: string): Scene {
  const { tickMs, periodMs = tickMs } = validate(sceneShape, value, place);
  checkPeriodMs(periodMs, tickMs, place ? `${place}: periodMs` : "periodMs");
  return value as Scene;
}

export function readEpisode(value: unknown): Episode {
  refusePromise(value, "start");
  validate(episodeShape, value, "The scene's start(seed)");
  return value as Episode;
}

/** A copy, since a scene may go on counting in the object that it returns. */
export function readCounts(value: unknown): Counts {
  return validate(countsShape, value, "The scene's counts()");
}

/** Refuses an asynchronous scene method. The loop would not await it, and would run on without the step. */
export function refusePromise(value: unknown, name: string): void {
  if (value instanceof Promise)
    throw new InputError(`The scene's ${name}() gave a promise, but a scene must be synchronous.`);
}
