import { z } from "zod";
import { THOUGHT_CHARACTERS, writePrompt } from "../../switch/prompt.js";
import type { Occasion, Question, Reply } from "../../switch/thinker.js";
import { Dialect, reasonsAt } from "./chat-dialect.js";
import type { Effort } from "./chat-terms.js";
import { CallError, postJson, quote } from "./client.js";

/** Apart from the actor's, so that neither server is sent the other's key. */
const THINKER_KEY_VARIABLE = "TICKGAP_THINKER_API_KEY";

export interface ChatOptions {
  /** For each call. */
  readonly timeoutMs: number;
  readonly model?: string;
  /** The `reasoning_effort` to ask for. The default is the lowest that the server takes. */
  readonly effort?: Effort;
  /** The environment variable that holds the key. The default is the thinker's. */
  readonly keyVariable?: string;
  /** Whether a reply that holds no choice is asked for again, without reasoning. The default is true. */
  readonly fallsBack?: boolean;
  /** How often a transient failure is tried again. By default only a busy server is, three times. */
  readonly retries?: number;
}

const BUSY = { retries: 3, retriedStatuses: [429, 503, 529] };
const TEMPERATURE = { inGame: 0.3, offline: 0 };

const completion = z.object({
  choices: z
    .array(
      z.object({
        finish_reason: z.string().nullish(),
        message: z.object({
          content: z.string().nullish(),
          reasoning: z.unknown().optional(),
          reasoning_content: z.unknown().optional(),
        }),
      }),
    )
    .min(1),
  usage: z
    .object({
      completion_tokens: z.number(),
      completion_tokens_details: z.object({ reasoning_tokens: z.number() }).optional().catch(undefined),
    })
    .optional()
    .catch(undefined),
});
type Completion = z.output<typeof completion>;

/** OpenAI only counts the reasoning. The others give it under a key of their own, or leave it in the content. */
function showsReasoning({ choices: [{ message }], usage }: Completion): boolean {
  const inContent =
    /<\/?think>/.test(message.content ?? "") && message.content?.split("</think>")[0].replace("<think>", "");
  const isWritten = [inContent || "", message.reasoning, message.reasoning_content].some((text) =>
    String(text ?? "").trim(),
  );
  return isWritten || (usage?.completion_tokens_details?.reasoning_tokens ?? 0) > 0;
}

// Only the choice is needed: a server that ignores the schema may leave out the rest.
const answer = z.object({
  choice: z.string(),
  thought: z.string().optional().catch(undefined),
  hold_seconds: z.number().optional().catch(undefined),
});

/** The JSON object in a reply, after any reasoning that the server left in it. */
function parseContent(content: string): z.output<typeof answer> | undefined {
  const text = content.split("</think>").at(-1) as string;
  if (text.includes("<think>")) return undefined;
  try {
    return answer.parse(JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)));
  } catch {
    return undefined;
  }
}

/** A thinker on an OpenAI-style chat server. A failure is a reply too, and says why. */
export function chatThinker(
  address: string,
  { timeoutMs, model, effort, keyVariable = THINKER_KEY_VARIABLE, fallsBack = true, retries }: ChatOptions,
): (question: Question, occasion?: Pick<Occasion, "frame">) => Promise<Reply> {
  const dialect = new Dialect(address);
  const rules = {
    timeoutMs,
    keyVariable,
    ...(retries === undefined ? BUSY : { retries }),
  };

  /** Its time is that of the last attempt: being turned away is no part of thinking. */
  async function ask(
    question: Question,
    wanted: Effort | undefined,
    frame?: string,
  ): Promise<Reply & { latencyMs: number }> {
    const {
      messages: [system, user],
      schema,
    } = writePrompt(question);
    const content = [
      { type: "image_url", image_url: { url: frame } },
      { type: "text", text: user.content },
    ];
    let sentImage = false;
    const temperature = question.game ? TEMPERATURE.inGame : TEMPERATURE.offline;
    let startedAt = performance.now();
    const onAttempt = (): void => {
      startedAt = performance.now();
    };
    let reply: Reply;
    try {
      const wishes = { effort: wanted, temperature, schema, hasImage: frame !== undefined };
      const completed = await dialect.call(wishes, (url, fields, sendsImage) => {
        sentImage = sendsImage;
        const messages = [system, sendsImage ? { ...user, content } : user];
        const body = JSON.stringify({ model, stream: false, messages, ...fields });
        return postJson(url, body, completion, { ...rules, onAttempt });
      });
      reply = { ...replyIn(completed, question), reasoned: showsReasoning(completed) };
      // Some servers hide the reasoning, and show only that it used up the tokens.
      const ranDry = reply.failure === "truncated" && !completed.choices[0].message.content;
      dialect.reasonsAnyway ||= !reasonsAt(wanted) && (reply.reasoned === true || ranDry);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      reply = { failure: error.details.timedOut ? "timeout" : "server", error: error.message };
    }
    return {
      ...reply,
      ...(frame && !sentImage && reply.failure !== "server" && { isBlind: true }),
      latencyMs: Math.round(performance.now() - startedAt),
    };
  }

  function replyIn(completed: Completion, question: Question): Reply {
    const [{ finish_reason: finish, message }] = completed.choices;
    const tokens = completed.usage?.completion_tokens;
    const content = message.content ?? "";
    const parsed = parseContent(content);
    if (!parsed && finish === "length")
      return { failure: "truncated", error: "The reply was cut off at the limit of tokens.", tokens };
    if (!parsed)
      return { failure: "malformed", error: `The reply holds no choice: ${quote(content, rules)}`, tokens };
    const { choice, thought, hold_seconds: hold } = parsed;
    if (!question.options.some(({ name }) => name === choice))
      return { failure: "not-offered", error: `The choice is not on offer: ${quote(choice, rules)}`, tokens };
    return {
      choice,
      thought: thought?.trim() ? quote(thought, rules).slice(0, THOUGHT_CHARACTERS) : undefined,
      holdSeconds:
        hold === undefined
          ? undefined
          : Math.max(1, Math.min(hold, question.game?.longestHoldSeconds ?? hold)),
      tokens,
    };
  }

  return async (question, occasion) => {
    const frame = await occasion?.frame?.();
    const first = await ask(question, effort, frame);
    const { failure, tokens = 0 } = first;
    if (!fallsBack || !failure || failure === "timeout" || failure === "server") return first;
    const second = await ask(question, reasonsAt(effort) ? undefined : effort, frame);
    return {
      ...second,
      fallback: failure,
      tokens: tokens + (second.tokens ?? 0) || undefined,
      latencyMs: first.latencyMs + second.latencyMs,
    };
  };
}
