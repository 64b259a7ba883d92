// The client's side of System One: one choice question for each call.

import { z } from "zod";
import { MAX_LAST_DECISIONS } from "../../decider/last-decisions.js";
import type { Candidate } from "../../engine/scene.js";
import { InputError } from "../../io/input-error.js";
import { sum } from "../../stats/moments.js";
import { CallError, type CallRules, postJson, quote } from "./client.js";

export const SYSTEM_ONE_PATH = "/v1/systemone";

/** The official client's default. A server with one model ignores the name. */
export const DEFAULT_MODEL = "jev-latest";

/** Servers round their probabilities. */
const SUM_TOLERANCE = 0.1;

export interface SystemOneServer extends CallRules {
  readonly endpoint: URL;
  readonly model?: string;
}

const deciderNote = z.object({
  scene: z.string(),
  sentenceStyle: z.string(),
  lastDecisions: z.int().min(0).max(MAX_LAST_DECISIONS).optional(),
  sha256: z.hash("sha256"),
});

/** What `tickgap serve` adds to each reply, under `tickgap`: what its model reads, and the model's hash. */
export type DeciderNote = z.output<typeof deciderNote>;

const replySchema = z.object({
  answers: z.object({
    action: z.object({
      choice: z.string(),
      probabilities: z.record(z.string(), z.number().min(0).max(1.001)),
    }),
  }),
  tickgap: deciderNote.optional(),
});

export interface Choice {
  /** An index into the candidates. */
  readonly choice: number;
  /** In the candidates' order. */
  readonly probabilities: readonly number[];
  readonly note?: DeciderNote;
}

/** What goes with a state. */
export interface Extras {
  /** The key of a scene's further question. */
  readonly about?: string;
  /** A data URL, which llama.cpp takes. */
  readonly image?: string;
}

function formatRequest(
  model: string,
  state: string,
  candidates: readonly Candidate[],
  { about, image }: Extras,
): string {
  if (new Set(candidates.map(({ name }) => name)).size < candidates.length) {
    throw new InputError("A server chooses among candidates by name, but two of the scene's share one.");
  }
  // Written out, because an object would move names such as "2" to the front, and order sways some models.
  const criteria = candidates.map(
    ({ name, description }) => `${JSON.stringify(name)}:${JSON.stringify(description || null)}`,
  );
  const instructions = JSON.stringify(
    about === undefined ? "Pick the best action to take now." : `Pick the best ${about} now.`,
  );
  const question = `{"type":"choice","instructions":${instructions},"criteria":{${criteria.join(",")}}}`;
  return `{"model":${JSON.stringify(model)},"state":${JSON.stringify(state)},${image ? `"images":["${image}"],` : ""}"questions":{"action":${question}}}`;
}

/** Asks a server to choose a candidate. Anything but a valid choice is a `CallError`. */
export async function askChoice(
  server: SystemOneServer,
  state: string,
  candidates: readonly Candidate[],
  extras: Extras = {},
): Promise<Choice> {
  const { endpoint, model = DEFAULT_MODEL } = server;
  const reply = await postJson(
    endpoint,
    formatRequest(model, state, candidates, extras),
    replySchema,
    server,
  );
  const { action } = reply.answers;
  const choice = candidates.findIndex(({ name }) => name === action.choice);
  if (choice < 0) {
    throw new CallError(endpoint, `it chose "${quote(action.choice, server)}", which was not an option.`);
  }
  const probabilities = candidates.map(({ name }) =>
    Object.hasOwn(action.probabilities, name) ? Math.min(1, action.probabilities[name]) : 0,
  );
  const total = sum(probabilities);
  if (Math.abs(total - 1) > SUM_TOLERANCE) {
    throw new CallError(endpoint, `the options' probabilities add up to ${total.toFixed(2)}, and not to 1.`);
  }
  return { choice, probabilities, note: reply.tickgap };
}
