import { z } from "zod";
import { THOUGHT_CHARACTERS, writePrompt } from "../switch/prompt.js";
import type { Question, Reply, Thinker } from "../switch/thinker.js";
import { CallError, endpointOf, postJson, quote } from "./client.js";

/** Apart from the actor's, so that neither server is sent the other's key. */
const THINKER_KEY_VARIABLE = "TICKGAP_THINKER_API_KEY";

export interface ChatOptions {
  /** For each call. */
  readonly timeoutMs: number;
  readonly model?: string;
  readonly reasoning?: boolean;
  /** Whether a reply that holds no choice is asked for again, without reasoning. The default is true. */
  readonly fallsBack?: boolean;
  /** How often a transient failure is tried again. The default is never. */
  readonly retries?: number;
}

const MAX_TOKENS = { reasoning: 4000, direct: 200 };
const TEMPERATURE = { inGame: 0.3, offline: 0 };

const completion = z.object({
  choices: z
    .array(
      z.object({ finish_reason: z.string().nullish(), message: z.object({ content: z.string().nullish() }) }),
    )
    .min(1),
  usage: z.object({ completion_tokens: z.number() }).optional().catch(undefined),
});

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
  { timeoutMs, model, reasoning = false, fallsBack = true, retries }: ChatOptions,
): Thinker {
  const endpoint = endpointOf(address, "/v1/chat/completions");
  const rules = { timeoutMs, retries, keyVariable: THINKER_KEY_VARIABLE };
  let takesReasoningFields = true;

  async function complete(question: Question, reasons: boolean): Promise<z.output<typeof completion>> {
    const { messages, schema } = writePrompt(question);
    const body = {
      model,
      stream: false,
      temperature: question.game ? TEMPERATURE.inGame : TEMPERATURE.offline,
      max_tokens: reasons ? MAX_TOKENS.reasoning : MAX_TOKENS.direct,
      messages,
      response_format: { type: "json_schema", json_schema: { name: "pick", schema } },
    };
    // llama.cpp reads the first, and Ollama the second.
    const fields = {
      chat_template_kwargs: { enable_thinking: reasons },
      reasoning_effort: reasons ? "medium" : "none",
    };
    const post = (extra?: object): Promise<z.output<typeof completion>> =>
      postJson(endpoint, JSON.stringify({ ...body, ...extra }), completion, rules);
    if (!takesReasoningFields) return post();
    try {
      return await post(fields);
    } catch (error) {
      // A strict server refuses fields that it does not know. Reasoning that was asked for is never dropped silently.
      if (reasoning || !(error instanceof CallError && [400, 422].includes(error.details.status ?? 0)))
        throw error;
      const completed = await post();
      takesReasoningFields = false;
      return completed;
    }
  }

  async function ask(question: Question, reasons: boolean): Promise<Reply> {
    let completed: z.output<typeof completion>;
    try {
      completed = await complete(question, reasons);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      return { failure: error.details.timedOut ? "timeout" : "server", error: error.message };
    }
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

  return async (question) => {
    const startedAt = performance.now();
    let reply = await ask(question, reasoning);
    const { failure, tokens = 0 } = reply;
    if (fallsBack && failure && failure !== "timeout" && failure !== "server") {
      const second = await ask(question, false);
      reply = { ...second, fallback: failure, tokens: tokens + (second.tokens ?? 0) || undefined };
    }
    return { ...reply, latencyMs: Math.round(performance.now() - startedAt) };
  };
}
