import { getSystemErrorMap } from "node:util";
import type { z } from "zod";

/** The option in which a fault lies. */
export interface Where {
  readonly option: string;
  /** Which of its several values: a policy's label, or a schedule's position. */
  readonly item?: string | number;
  /** Set where the message names its subject itself, and so does not begin with the flag. */
  readonly isImplied?: boolean;
}

/** An option, or words such as "log.csv, line 7". */
export type Place = Where | string;

export function option(name: string): Where {
  return { option: name };
}

/** An option's flag: `--on-skip` for `onSkip`. */
export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The kinds of error that a program can tell apart. Messages may be reworded, and these codes stay. */
export type ErrorCode =
  | "invalid-input"
  | "invalid-option"
  | "unreadable-file"
  | "invalid-table"
  | "invalid-log"
  | "invalid-model"
  | "over-limit"
  | "would-overwrite"
  | "inputs-changed"
  | "training-seeds"
  | "hidden-queue"
  | "needs-waiting-rule"
  | "user-code-failed"
  | "server-failed"
  | "queue-failed";

/** An error in the user's input. Its message names the place and the cause, and needs no stack trace. */
export class InputError extends Error {
  override readonly name = "InputError";
  /** The message without its flag, for a caller that names the option in its own way, as a study does. */
  readonly what: string;
  readonly where?: Where;
  readonly code: ErrorCode;

  constructor(cause: string, place?: Place, code?: ErrorCode) {
    const what = typeof place === "string" ? `${place}: ${cause}` : cause;
    const where = typeof place === "string" ? undefined : place;
    super(where && !where.isImplied ? `${flagOf(where.option)}: ${what}` : what);
    this.what = what;
    this.where = where;
    this.code = code ?? (where ? "invalid-option" : "invalid-input");
  }
}

export function codedError(code: ErrorCode, cause: string, place?: Place): InputError {
  return new InputError(cause, place, code);
}

/** The code of an error that is reported again with more context, unless it has only the most general one. */
export function specificCodeOf(error: unknown): ErrorCode | undefined {
  return error instanceof InputError && error.code !== "invalid-input" ? error.code : undefined;
}

/** Attributes to an option any input error of the work that names none. The message stays as it is. */
export function within<Value>(where: Where, work: () => Value): Value {
  const blame = (error: unknown): never => {
    if (!(error instanceof InputError) || error.where) throw error;
    throw new InputError(error.what, { ...where, isImplied: true }, specificCodeOf(error));
  };
  try {
    const value = work();
    return value instanceof Promise ? (value.catch(blame) as Value) : value;
  } catch (error) {
    return blame(error);
  }
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Of a message with a traceback, the line that says what went wrong. */
export function lastLineOf(error: unknown): string | undefined {
  return messageOf(error)
    .split("\n")
    .findLast((line) => /^\S/.test(line));
}

/** The system's words for a failed call, such as "connection refused". zlib's errors have numbers of their own. */
export function systemCauseOf(error: unknown): string | undefined {
  const { errno = 0, syscall } = error as NodeJS.ErrnoException;
  return syscall && getSystemErrorMap().get(errno)?.[1];
}

/** zod's words for a fault, without its heading and the type that it found. */
export function plainly(message: string): string {
  return message.replace(/^(Invalid \w+|Too \w+): |, received \w+$/g, "");
}

/** The value as the schema reads it, or an error such as "line.yaml: costs.escape: expected a number". */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  place: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InputError([place, path.join("."), message].filter(Boolean).join(": "));
}
