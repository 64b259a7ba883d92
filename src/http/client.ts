import http from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { InputError, systemCauseOf } from "../io/input-error.js";

export interface CallRules {
  /** How long one attempt may take, up to the last byte of the reply. A time-out is never retried. */
  readonly timeoutMs: number;
  /** How often a transient failure is tried again. The default is never. */
  readonly retries?: number;
  /** The environment variable whose value, if it is set, goes out as a bearer token. */
  readonly keyVariable?: string;
}

/** A call that brought no usable answer. Its message has the URL and the cause, and never the API key. */
export class CallError extends InputError {
  constructor(
    readonly url: URL,
    readonly reason: string,
    readonly details: {
      readonly status?: number;
      readonly transient?: boolean;
      readonly timedOut?: boolean;
      readonly retryAfterMs?: number;
    } = {},
  ) {
    super(`${url.origin}${url.pathname}: ${reason}`);
  }
}

export const MAX_REPLY_BYTES = 8 << 20;
const FIRST_BACKOFF_MS = 200;
const QUOTED_CHARACTERS = 300;
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504, 529];
const TRANSIENT_CODES = ["ECONNREFUSED", "ECONNRESET", "EPIPE", "ETIMEDOUT", "EAI_AGAIN"];

// With a time-out of its own, an agent also heeds the server's, and drops a connection before the server does.
const AGENT_OPTIONS = { keepAlive: true, timeout: 60_000 };
const agents = { plain: new http.Agent(AGENT_OPTIONS), secure: new https.Agent(AGENT_OPTIONS) };

/** A server's endpoint, such as `/v1/systemone`, from its base URL, with or without `/v1`, or from the endpoint itself. */
export function endpointOf(address: string, path: `/v1/${string}`): URL {
  if (!URL.canParse(address)) throw new InputError(`"${address}" is not a valid URL.`);
  const url = new URL(address);
  const given = url.pathname.replace(/\/+$/, "");
  url.pathname = given.endsWith(path) ? given : given.replace(/\/v1$/, "") + path;
  return url;
}

interface Reply {
  readonly status: number;
  readonly retryAfter?: string;
  readonly text: string;
}

function connectionError(url: URL, error: NodeJS.ErrnoException): CallError {
  const { code = "", message } = error;
  const cause = systemCauseOf(error) ?? (message.trim() || code);
  return new CallError(url, `the connection failed (${cause}).`, {
    transient: TRANSIENT_CODES.includes(code),
  });
}

/** One request and its whole reply. A redirect is a reply like any other, so a key never travels to another host. */
function exchange(url: URL, body: string, timeoutMs: number, key?: string): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const secure = url.protocol === "https:";
    const request = (secure ? https : http).request(url, {
      method: "POST",
      agent: secure ? agents.secure : agents.plain,
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    });
    const fail = (error: Error): void => {
      clearTimeout(timer);
      reject(error instanceof CallError ? error : connectionError(url, error));
      request.destroy();
    };
    const timer = setTimeout(
      () =>
        fail(new CallError(url, `timed out, with no answer in ${timeoutMs / 1000} s.`, { timedOut: true })),
      timeoutMs,
    );
    request.on("error", fail).on("response", (response) => {
      const pieces: Buffer[] = [];
      let bytes = 0;
      response.on("error", fail).on("data", (piece: Buffer) => {
        bytes += piece.length;
        if (bytes <= MAX_REPLY_BYTES) pieces.push(piece);
        else fail(new CallError(url, `the reply is over the limit of ${MAX_REPLY_BYTES >> 20} MB.`));
      });
      response.on("end", () => {
        clearTimeout(timer);
        const text = Buffer.concat(pieces).toString();
        resolve({ status: response.statusCode ?? 0, retryAfter: response.headers["retry-after"], text });
      });
    });
    request.end(body);
  });
}

function keyIn(keyVariable: string | undefined): string | undefined {
  const key = keyVariable && process.env[keyVariable]?.trim();
  if (key && /[^ -~]/.test(key))
    throw new InputError(`${keyVariable} holds a character that no API key has.`);
  return key || undefined;
}

/** Matches a key however a reply's JSON escapes it: servers write "/" as `\/`, and "+" as `\u002B`. */
function patternOf(key: string): RegExp {
  const codes = Array.from(key, (character) => character.charCodeAt(0).toString(16));
  return new RegExp(codes.map((code) => `(?:\\\\{0,3}\\x${code}|\\\\{1,2}u00${code})`).join(""), "gi");
}

/** A server's words on one short line, fit for a message. Some servers echo the key that they refuse. */
export function quote(text: string, { keyVariable }: CallRules): string {
  const key = keyIn(keyVariable);
  const line = (key ? text.replace(patternOf(key), "***") : text).replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > QUOTED_CHARACTERS ? `${line.slice(0, QUOTED_CHARACTERS)}…` : line || "(empty)";
}

function statusError(url: URL, { status, retryAfter, text }: Reply, rules: CallRules): CallError {
  const advice =
    status >= 300 && status < 400
      ? " (a redirect, which is not followed)"
      : status === 401 && rules.keyVariable
        ? ` (the API key is read from ${rules.keyVariable})`
        : "";
  return new CallError(url, `HTTP status ${status}${advice}: ${quote(text, rules)}`, {
    status,
    transient: TRANSIENT_STATUSES.includes(status),
    retryAfterMs: 1000 * Number(retryAfter) || undefined,
  });
}

async function attempt<Schema extends z.ZodType>(
  url: URL,
  body: string,
  schema: Schema,
  rules: CallRules,
): Promise<z.output<Schema>> {
  const reply = await exchange(url, body, rules.timeoutMs, keyIn(rules.keyVariable));
  if (reply.status < 200 || reply.status > 299) throw statusError(url, reply, rules);
  let value: unknown;
  try {
    value = JSON.parse(reply.text);
  } catch {
    throw new CallError(url, `the reply is not JSON: ${quote(reply.text, rules)}`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new CallError(
    url,
    `the reply is not valid: ${quote(`${path.join(".") || "body"}: ${message}`, rules)}.`,
  );
}

/** Posts JSON text over a kept-alive connection, and gives the reply as the schema reads it or throws a `CallError`. */
export async function postJson<Schema extends z.ZodType>(
  url: URL,
  body: string,
  schema: Schema,
  rules: CallRules,
): Promise<z.output<Schema>> {
  for (let tries = 1, backoffMs = FIRST_BACKOFF_MS; ; tries++, backoffMs *= 2) {
    try {
      return await attempt(url, body, schema, rules);
    } catch (error) {
      if (!(error instanceof CallError && error.details.transient && rules.retries)) throw error;
      if (tries > rules.retries)
        throw new CallError(url, `${error.reason} (Tried ${tries} times.)`, error.details);
      await sleep(Math.min(rules.timeoutMs, Math.max(backoffMs, error.details.retryAfterMs ?? 0)));
    }
  }
}
