import http from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { InputError, systemCauseOf } from "../../io/input-error.js";
import { routeTo } from "./agents.js";

export interface CallRules {
  /** How long one attempt may take, up to the last byte of the reply. A time-out is never retried. */
  readonly timeoutMs: number;
  /** How often a transient failure is tried again. The default is never. */
  readonly retries?: number;
  /** Tries again only after these statuses, and not after every transient failure. */
  readonly retriedStatuses?: readonly number[];
  readonly onAttempt?: () => void;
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
    super(reason, `${url.origin}${url.pathname}`, "server-failed");
  }
}

/** Where a policy server's key is read from. */
export const API_KEY_VARIABLE = "TICKGAP_API_KEY";
export const MAX_REPLY_BYTES = 8 << 20;
const FIRST_BACKOFF_MS = 200;
const QUOTED_CHARACTERS = 300;
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504, 529];
const TRANSIENT_CODES = ["ECONNREFUSED", "ECONNRESET", "EPIPE", "ETIMEDOUT", "EAI_AGAIN"];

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
  readonly retryAfterMs?: number;
  readonly text: string;
}

/** `Retry-After` is seconds or a date, which is taken from the server's own clock. OpenAI and Azure add milliseconds. */
function retryAfterMs(headers: http.IncomingHttpHeaders): number | undefined {
  const { "retry-after": after = "", date = "" } = headers;
  const untilDate = Date.parse(after) - (Date.parse(date) || Date.now());
  return (
    Number(headers["retry-after-ms"]) ||
    (/^[\d.]+$/.test(after) ? 1000 * Number(after) : untilDate) ||
    undefined
  );
}

function connectionError(url: URL, error: NodeJS.ErrnoException, isProxied: boolean): CallError {
  const { code = "", message } = error;
  const cause = systemCauseOf(error) ?? (message.trim() || code);
  return new CallError(url, `the connection${isProxied ? " through the proxy" : ""} failed (${cause}).`, {
    transient: TRANSIENT_CODES.includes(code),
  });
}

/** One request and its whole reply. A redirect is a reply like any other, so a key never travels to another host. */
async function exchange(url: URL, body: string, timeoutMs: number, key?: string): Promise<Reply> {
  const { agent, isProxied } = await routeTo(url);
  return new Promise((resolve, reject) => {
    const request = (url.protocol === "https:" ? https : http).request(url, {
      method: "POST",
      agent,
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    });
    const fail = (error: Error): void => {
      clearTimeout(timer);
      reject(error instanceof CallError ? error : connectionError(url, error, isProxied));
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
        resolve({ status: response.statusCode ?? 0, retryAfterMs: retryAfterMs(response.headers), text });
      });
    });
    request.end(body);
  });
}

export function keyIn(keyVariable: string | undefined): string | undefined {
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

function statusError(url: URL, { status, retryAfterMs, text }: Reply, rules: CallRules): CallError {
  const advice =
    status >= 300 && status < 400
      ? " (a redirect, which is not followed)"
      : status === 401 && rules.keyVariable
        ? ` (the API key is read from ${rules.keyVariable})`
        : "";
  return new CallError(url, `HTTP status ${status}${advice}: ${quote(text, rules)}`, {
    status,
    transient: TRANSIENT_STATUSES.includes(status),
    retryAfterMs,
  });
}

async function attempt<Schema extends z.ZodType>(
  url: URL,
  body: string,
  schema: Schema,
  rules: CallRules,
): Promise<z.output<Schema>> {
  rules.onAttempt?.();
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
      if (rules.retriedStatuses?.includes(error.details.status ?? 0) === false) throw error;
      if (tries > rules.retries)
        throw new CallError(url, `${error.reason} (Tried ${tries} times.)`, error.details);
      await sleep(Math.min(rules.timeoutMs, Math.max(backoffMs, error.details.retryAfterMs ?? 0)));
    }
  }
}
