// Chat servers share one API, but differ in where it is and in the fields that they take. Their error texts differ too,
// so the client never reads them: after a refusal it adds one field at a time, and keeps those that the server takes.
import { CHAT_PATH, type Effort, isChatEndpoint } from "./chat-terms.js";
import { CallError, endpointOf } from "./client.js";

const MAX_TOKENS = { reasoning: 4000, direct: 200 };
/** llama.cpp answers a field that its template cannot take with 500, and an image without a projector likewise. */
const REFUSALS = [400, 413, 422, 500, 501];

/** Which optional fields a request has. One that is absent here is not sent. */
export interface Form {
  /** Ollama ignores the newer name, so only a server that refuses the older one is sent it. */
  readonly limit: "max_tokens" | "max_completion_tokens";
  /** Ollama and OpenAI read `reasoning_effort`. */
  readonly effort?: Effort;
  /** llama.cpp and vLLM read `chat_template_kwargs`. */
  readonly template?: true;
  readonly temperature?: true;
  readonly format?: "json_schema" | "json_object";
  readonly image?: true;
}

export interface Wishes {
  /** Without one, the model reasons as little as the server allows. */
  readonly effort?: Effort;
  readonly temperature: number;
  readonly schema: object;
  readonly hasImage: boolean;
}

type Post<Answer> = (url: URL, fields: object, sendsImage: boolean) => Promise<Answer>;

export function reasonsAt(effort: Effort | undefined): boolean {
  return (effort ?? "none") !== "none";
}

/** For each field, its values from the best to the worst. */
function choicesFor({ effort, hasImage }: Wishes): readonly (readonly Partial<Form>[])[] {
  const efforts: readonly Effort[] = effort ? [effort] : ["none", "minimal", "low"];
  return [
    [{ limit: "max_tokens" }, { limit: "max_completion_tokens" }],
    // Before the temperature, which some of OpenAI's models take only at the effort none.
    efforts.map((each) => ({ effort: each })),
    [{ template: true }],
    [{ temperature: true }],
    [{ format: "json_schema" }, { format: "json_object" }],
    hasImage ? [{ image: true }] : [],
  ];
}

function fieldsOf(form: Form, { effort, temperature, schema }: Wishes, maxTokens: number): object {
  return {
    [form.limit]: maxTokens,
    reasoning_effort: form.effort,
    chat_template_kwargs: form.template && { enable_thinking: reasonsAt(effort) },
    temperature: form.temperature && temperature,
    response_format: form.format && {
      type: form.format,
      json_schema: form.format === "json_schema" ? { name: "pick", schema } : undefined,
    },
  };
}

/** The likelier first: a base URL with a version in it, such as `/v1beta/openai`, needs no `/v1`. */
function endpointsOf(address: string): URL[] {
  const [usual, bare] = [endpointOf(address, `/v1${CHAT_PATH}`), new URL(address)];
  if (isChatEndpoint(address)) return [bare];
  const given = bare.pathname.replace(/\/+$/, "");
  bare.pathname = given + CHAT_PATH;
  if (given === "" || given.endsWith("/v1")) return [usual];
  return /\/v\d/.test(given) ? [bare, usual] : [usual, bare];
}

function hasStatus(error: unknown, statuses: readonly number[]): error is CallError {
  return error instanceof CallError && statuses.includes(error.details.status ?? 0);
}

/** The best form that `attempt` succeeds with. There is none if even the barest fails, for then no field is at fault. */
async function findForm(
  wishes: Wishes,
  attempt: (form: Form) => Promise<unknown>,
): Promise<Form | undefined> {
  let taken: Form | undefined;
  for (const values of choicesFor(wishes)) {
    for (const value of values) {
      const form = { ...taken, ...value } as Form;
      try {
        await attempt(form);
        taken = form;
        break;
      } catch (error) {
        if (!hasStatus(error, REFUSALS)) throw error;
      }
    }
    if (!taken) return undefined;
  }
  // An effort that the user stated is never dropped to get an answer.
  return wishes.effort && !taken?.effort && !taken?.template ? undefined : taken;
}

/** What one server takes. A form is kept once a call has succeeded with it, and later errors never change it. */
export class Dialect {
  /** Set when the model has reasoned though it was told not to. It then needs the room for that. */
  reasonsAnyway = false;
  private endpoints: readonly URL[];
  private readonly forms = new Map<string, Form>();

  constructor(address: string) {
    this.endpoints = endpointsOf(address);
  }

  /** Calls `post` with the fields that stand for the wishes. The answer is that of its last call. */
  async call<Answer>(wishes: Wishes, post: Post<Answer>): Promise<Answer> {
    let notFound: unknown;
    for (const url of this.endpoints) {
      try {
        const answer = await this.callAt(url, wishes, post);
        this.endpoints = [url];
        return answer;
      } catch (error) {
        if (!hasStatus(error, [404, 405])) throw error;
        notFound ??= error;
      }
    }
    throw notFound;
  }

  private async callAt<Answer>(url: URL, wishes: Wishes, post: Post<Answer>): Promise<Answer> {
    const key = `${wishes.effort} ${wishes.hasImage}`;
    const send = (form: Form, maxTokens: number): Promise<Answer> =>
      post(url, fieldsOf(form, wishes, maxTokens), form.image === true);
    const ask = async (form: Form): Promise<Answer> => {
      const needsRoom = this.reasonsAnyway || reasonsAt(wishes.effort) || reasonsAt(form.effort);
      const answer = await send(form, needsRoom ? MAX_TOKENS.reasoning : MAX_TOKENS.direct);
      this.forms.set(key, form);
      return answer;
    };
    const known = this.forms.get(key);
    if (known) return ask(known);
    const best: Form = Object.assign({}, ...choicesFor(wishes).map(([first]) => first));
    try {
      // A 500 may be a passing fault, which must not cost the later calls a field.
      return await ask(best).catch((error) => (hasStatus(error, [500]) ? ask(best) : Promise.reject(error)));
    } catch (error) {
      const form =
        hasStatus(error, REFUSALS) && (await findForm(wishes, (each) => send(each, MAX_TOKENS.direct)));
      if (!form) throw error;
      return ask(form);
    }
  }
}
