// Chat servers share one API, but differ in where it is and in the fields that they take. Each is learned from its refusals.
import { CallError, endpointOf } from "./client.js";

const PATH = "/chat/completions";
const MAX_TOKENS = { reasoning: 4000, direct: 200 };

/** A field that a server may refuse, or a value of `reasoning_effort`. */
type Refusable =
  "max_tokens" | "temperature" | "chat_template_kwargs" | "none" | "minimal" | "low" | "medium";
type Refused = readonly Refusable[];

/** For a server that does not say which field it refuses. */
const GUESSES: readonly Refused[] = [
  ["none"],
  ["chat_template_kwargs"],
  ["chat_template_kwargs", "none", "minimal", "low"],
];

export interface Wishes {
  readonly reasons: boolean;
  readonly temperature: number;
}

/** llama.cpp and vLLM read `chat_template_kwargs`. Ollama and OpenAI read this, and some of OpenAI's models cannot stop. */
function effortOf(refused: Refused, reasons: boolean): Refusable | undefined {
  const lowest: Refused = refused.includes("chat_template_kwargs") ? ["none", "minimal", "low"] : ["none"];
  return (reasons ? (["medium"] as const) : lowest).find((effort) => !refused.includes(effort));
}

/** What a refusal blames, of what was sent. Reasoning that was asked for keeps one of its two fields. */
function blamedIn(message: string, refused: Refused, reasons: boolean): Refusable | undefined {
  const effort = effortOf(refused, reasons);
  const isSpare = !reasons || (effort !== undefined && !refused.includes("chat_template_kwargs"));
  const suspects: readonly (readonly [Refusable | undefined | false, RegExp])[] = [
    ["max_tokens", /max_completion_tokens/],
    [isSpare && effort, /reasoning.?effort/i],
    [isSpare && "chat_template_kwargs", /chat_template_kwargs|enable_thinking/],
    ["temperature", /temperature/i],
  ];
  const [blamed] = suspects.flatMap(([field, words]) =>
    field && !refused.includes(field) && words.test(message) ? field : [],
  );
  return blamed;
}

/** The likelier first: a base URL with a version in it, such as `/v1beta/openai`, needs no `/v1`. */
function endpointsOf(address: string): URL[] {
  const [usual, bare] = [endpointOf(address, `/v1${PATH}`), new URL(address)];
  const given = bare.pathname.replace(/\/+$/, "");
  if (given.endsWith(PATH)) return [bare];
  bare.pathname = given + PATH;
  if (given === "" || given.endsWith("/v1")) return [usual];
  return /\/v\d/.test(given) ? [bare, usual] : [usual, bare];
}

function hasStatus(error: unknown, ...statuses: readonly number[]): error is CallError {
  return error instanceof CallError && statuses.includes(error.details.status ?? 0);
}

/** What one server takes. A change is kept only once a call has succeeded with it. */
export class Dialect {
  /** Set when the model has reasoned though it was told not to. It then needs the room for that. */
  reasonsAnyway = false;
  private endpoints: readonly URL[];
  private refused: Refused = [];

  constructor(address: string) {
    this.endpoints = endpointsOf(address);
  }

  /** Calls `post` with the fields that stand for the wishes, until the server takes them or nothing is left to try. */
  async call<Answer>(wishes: Wishes, post: (url: URL, fields: object) => Promise<Answer>): Promise<Answer> {
    let notFound: unknown;
    for (const url of this.endpoints) {
      try {
        const answer = await this.agree(wishes, this.refused, (fields) => post(url, fields));
        this.endpoints = [url];
        return answer;
      } catch (error) {
        if (!hasStatus(error, 404, 405)) throw error;
        notFound ??= error;
      }
    }
    throw notFound;
  }

  private async agree<Answer>(
    wishes: Wishes,
    refused: Refused,
    post: (fields: object) => Promise<Answer>,
    guesses = wishes.reasons ? [] : GUESSES,
  ): Promise<Answer> {
    try {
      const answer = await post(this.fieldsFor(wishes, refused));
      this.refused = refused;
      return answer;
    } catch (error) {
      if (!hasStatus(error, 400, 422)) throw error;
      const blamed = blamedIn(error.reason, refused, wishes.reasons);
      if (blamed) return this.agree(wishes, [...refused, blamed], post, guesses);
      for (const guess of guesses.filter((fields) => fields.some((field) => !refused.includes(field)))) {
        try {
          return await this.agree(wishes, [...refused, ...guess], post, []);
        } catch (again) {
          if (!hasStatus(again, 400, 422)) throw again;
        }
      }
      throw error;
    }
  }

  private fieldsFor({ reasons, temperature }: Wishes, refused: Refused): object {
    const effort = effortOf(refused, reasons);
    const needsRoom = reasons || this.reasonsAnyway || (effort ?? "none") !== "none";
    return {
      temperature: refused.includes("temperature") ? undefined : temperature,
      // Ollama ignores the newer name, so it is sent only to a server that asks for it.
      [refused.includes("max_tokens") ? "max_completion_tokens" : "max_tokens"]: needsRoom
        ? MAX_TOKENS.reasoning
        : MAX_TOKENS.direct,
      chat_template_kwargs: refused.includes("chat_template_kwargs")
        ? undefined
        : { enable_thinking: reasons },
      reasoning_effort: effort,
    };
  }
}
