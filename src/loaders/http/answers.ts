// The server's side of System One: a decider's answers to a request's questions.
import { z } from "zod";
import type { Decider } from "../../decider/decider.js";
import { sum } from "../../stats/moments.js";

const MAX_QUESTIONS = 64;
const MAX_OPTIONS = 255;
const MAX_DEPTH = 100;

function isShallow(value: unknown, depth = MAX_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((item) => isShallow(item, depth - 1));
}

const entry = z
  .custom<string | object | null>(
    (value) => typeof value === "string" || typeof value === "object",
    "expected a string, an object, an array or null",
  )
  .refine((value) => isShallow(value), `expected at most ${MAX_DEPTH} levels of nesting`);

function named<Schema extends z.ZodType>(schema: Schema, most: number, noun: string) {
  const hasSize = (value: unknown): boolean => {
    const { length } = typeof value === "object" ? Object.keys(value ?? {}) : [];
    return length >= 1 && length <= most;
  };
  return z.custom(hasSize, `expected an object with 1 to ${most} ${noun}`).pipe(z.record(z.string(), schema));
}

const instructions = entry.optional();
const question = z.discriminatedUnion(
  "type",
  [
    z.object({ type: z.literal("choice"), instructions, criteria: named(entry, MAX_OPTIONS, "options") }),
    z.object({ type: z.literal("score"), instructions, criteria: z.array(entry).min(2).max(10) }),
    z.object({
      type: z.literal("noul"),
      instructions,
      criteria: z.object({ true: entry.optional(), false: entry.optional() }).nullish(),
    }),
  ],
  "this server answers questions of type choice, score and noul",
);

export const requestSchema = z.object({
  model: z.string().optional(),
  state: entry,
  questions: named(question, MAX_QUESTIONS, "questions"),
});

function textOf(value: string | object | null | undefined): string {
  return typeof value === "string" ? value : value ? JSON.stringify(value) : "";
}

function answer(decider: Decider, state: string, asked: z.output<typeof question>): object {
  const options =
    asked.type === "noul"
      ? Object.entries({ yes: asked.criteria?.true ?? asked.instructions, no: asked.criteria?.false })
      : Object.entries(asked.criteria);
  const candidates = options.map(([name, description]) => ({ name, description: textOf(description) }));
  const { choice, probabilities: shares } = decider.decide(state, candidates);
  if (asked.type === "noul") return { type: "noul", noul: shares[0] };

  const { length } = options;
  const probabilities = Object.fromEntries(options.map(([name], index) => [name, shares[index]]));
  if (asked.type === "choice") {
    const confidence = length === 1 ? 1 : (shares[choice] - 1 / length) / (1 - 1 / length);
    return { type: "choice", choice: options[choice][0], confidence, probabilities };
  }
  const spread = sum(shares.map((share, level) => share * Math.abs(level - choice)));
  const evenSpread = sum(shares.map((_, level) => Math.abs(level - (length - 1) / 2))) / length;
  return {
    type: "score",
    score: sum(shares.map((share, level) => share * level)),
    confidence: Math.max(0, 1 - spread / evenSpread),
    legend: Object.fromEntries(options),
    probabilities,
  };
}

/** A decider scores descriptions against the state. So options, levels, and yes and no are all candidates to it. */
export function answerRequest(
  decider: Decider,
  { state, questions }: z.output<typeof requestSchema>,
): object {
  const sentence = textOf(state);
  const answers = Object.entries(questions).map(([name, asked]) => [name, answer(decider, sentence, asked)]);
  // A decider has no tokens. Its nearest unit is the word.
  const usage = { input_tokens: sentence.match(/\S+/g)?.length ?? 0, output_tokens: 0 };
  return { answers: Object.fromEntries(answers), usage };
}
