import { z } from "zod";
import { readText, sha256 } from "../io/files.js";
import { InputError, validate } from "../io/input-error.js";
import { parseJsonLines } from "../io/json-lines.js";
import { FAILURES, type Reply, type Thinker } from "./thinker.js";

const REPLIES_VERSION = 1;

/** A reply, under the game and the hash of the question that it answers. */
export interface KeptReply {
  readonly seed: number;
  readonly question: string;
  readonly reply: Reply;
}

const keptReply = z.object({
  version: z.literal(REPLIES_VERSION),
  seed: z.int().min(0),
  question: z.string(),
  reply: z
    .object({
      choice: z.string().optional(),
      thought: z.string().optional(),
      holdSeconds: z.number().positive().optional(),
      failure: z.enum(FAILURES).optional(),
      error: z.string().optional(),
      fallback: z.enum(FAILURES).optional(),
      reasoned: z.boolean().optional(),
      isBlind: z.boolean().optional(),
      latencyMs: z.number().min(0),
      tokens: z.number().optional(),
    })
    .refine(
      ({ choice, failure }) => (choice === undefined) !== (failure === undefined),
      "expected a choice or a failure",
    ),
});

export function formatReplies(replies: readonly KeptReply[]): string {
  return replies.map((kept) => `${JSON.stringify({ version: REPLIES_VERSION, ...kept })}\n`).join("");
}

export function readReplies(path: string): KeptReply[] {
  return Array.from(parseJsonLines(readText(path), path), ({ line, value }) => {
    const { seed, question, reply } = validate(keptReply, value, `${path}, line ${line}`);
    return { seed, question, reply };
  });
}

/** Stands where the server was, in a replay. */
export function absentThinker(path: string): Thinker {
  return (_, { tick }) => {
    throw new InputError(
      `${path} has no reply to the question at tick ${tick}. A replay needs the options of the run that kept the replies.`,
    );
  };
}

/** Gives a known question its known reply. Any other goes to the thinker, and its reply is added to `fresh`. */
export function keeping(thinker: Thinker, known: readonly KeptReply[], fresh: KeptReply[]): Thinker {
  const replies = new Map(known.map(({ seed, question, reply }) => [`${seed} ${question}`, reply]));
  return async (asked, occasion) => {
    const { seed } = occasion;
    const question = sha256(JSON.stringify(asked)).slice(0, 24);
    const kept = replies.get(`${seed} ${question}`);
    if (kept) return kept;
    const reply = await thinker(asked, occasion);
    fresh.push({ seed, question, reply });
    return reply;
  };
}
