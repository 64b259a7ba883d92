import { getSystemErrorMap } from "node:util";
import type { z } from "zod";

/** A fault in what the user gave us. Its message names the place and the cause, and needs no stack trace. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's words for a failed call, such as "connection refused". zlib's errors have numbers of their own. */
export function systemCauseOf(error: unknown): string | undefined {
  const { errno = 0, syscall } = error as NodeJS.ErrnoException;
  return syscall && getSystemErrorMap().get(errno)?.[1];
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
