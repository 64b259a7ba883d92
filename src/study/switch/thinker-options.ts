import { z } from "zod";
import { parsePolicy } from "../../catalog/arms.js";
import { isName, isUrl, type PolicySpec } from "../../catalog/specs.js";
import type { ThinkerSpec } from "../../catalog/thinkers.js";
import { InputError } from "../../io/input-error.js";
import { parseDurationMs, parseShare } from "../../io/quantities.js";

export const ORACLE = "oracle";
/** Reasoning to the limit of tokens takes about two minutes on one graphics card. */
const DEFAULT_TIMEOUT = "180s";
const MAX_TIMEOUT_MS = 86_400_000;

export interface ThinkerOptions {
  /** `oracle` (the default), a chat server as `URL[,model=NAME]`, or a file of a thinker's replies. */
  readonly thinker?: string;
  /** The share of questions that the oracle gets wrong, such as `10%`. The default is none. */
  readonly errorRate?: string | number;
  /** Lets a chat model reason before it replies. */
  readonly reasoning?: boolean;
  /** How long one call of a chat server may take. The default is `180s`. */
  readonly thinkerTimeout?: string;
}

export const thinkerOptions = z.strictObject({
  thinker: z.string().min(1).optional(),
  errorRate: z.union([z.string(), z.number()]).optional(),
  reasoning: z.boolean().optional(),
  thinkerTimeout: z.string().optional(),
});

/** The thinker that the options name. `teacher` is the policy that the oracle answers as. */
export function thinkerOf(
  { thinker = ORACLE, errorRate, reasoning, thinkerTimeout }: z.output<typeof thinkerOptions>,
  teacher: PolicySpec | undefined,
): ThinkerSpec {
  if (thinker === ORACLE) {
    if (reasoning || thinkerTimeout)
      throw new InputError(
        "--reasoning and --thinker-timeout are for a chat server, and the thinker is the oracle.",
      );
    if (!teacher)
      throw new InputError("The oracle answers as the teacher, and the scene has none. Give --teacher.");
    return { kind: "oracle", policy: teacher, errorRate: parseShare(String(errorRate ?? 0), "--error-rate") };
  }
  if (errorRate !== undefined)
    throw new InputError("--error-rate is the oracle's, and --thinker names another thinker.");
  const { source, model } = parsePolicy(thinker);
  if (isName(source) || /^[\w.-]+:\d+(\/|$)/.test(source)) {
    throw new InputError(
      `--thinker: expected oracle, a URL that starts with http:// or https://, or a file, but found "${source}".`,
    );
  }
  if (!isUrl(source)) return { kind: "replay", path: thinker };
  if (!URL.canParse(source)) throw new InputError(`--thinker: "${source}" is not a valid URL.`);
  const timeoutMs = parseDurationMs(thinkerTimeout ?? DEFAULT_TIMEOUT, "--thinker-timeout");
  if (timeoutMs < 1 || timeoutMs > MAX_TIMEOUT_MS)
    throw new InputError(
      `--thinker-timeout: expected a time from 1 ms to a day, but found ${thinkerTimeout}.`,
    );
  return { kind: "chat", url: source, model, reasoning, timeoutMs };
}
