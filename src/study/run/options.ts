import { z } from "zod";
import { InputError, messageOf } from "../../io/input-error.js";
import { parseDurationMs } from "../../io/quantities.js";

/** An option's flag: `--on-skip` for `onSkip`. */
export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The options as the schema reads them. Functions and commands share their options, so a fault is named by its flag. */
export function parseOptions<Schema extends z.ZodType>(schema: Schema, options: unknown): z.output<Schema> {
  const parsed = schema.safeParse(options, { reportInput: true });
  if (parsed.success) return parsed.data;
  const [{ path, message, input, code }] = parsed.error.issues;
  if (path.length === 0) throw new InputError(`Options: ${message}.`);
  const found =
    code === "custom" || input === undefined
      ? ""
      : `, but found ${typeof input === "number" ? input : JSON.stringify(input)}.`;
  throw new InputError(
    `${flagOf(String(path[0]))}: ${message.replace(/^(Invalid \w+|Too \w+): /, "")}${found}`,
  );
}

/** A number, or its text from the command line. */
export function numberOption(schema: z.ZodNumber): z.ZodType<number> {
  const fromText = (value: unknown): unknown =>
    typeof value === "string" && value.trim() !== "" && !Number.isNaN(Number(value)) ? Number(value) : value;
  return z.preprocess(fromText, schema);
}

export function wholeOption(least: number, most: number): z.ZodType<number> {
  const error = `expected a whole number from ${least} to ${most}`;
  return numberOption(z.int({ error }).min(least, { error }).max(most, { error }));
}

/** A time with its unit, such as `60ms`, as milliseconds. */
export const durationOption = z.string().transform((text, context) => {
  try {
    return parseDurationMs(text, "");
  } catch (error) {
    context.issues.push({ code: "custom", input: text, message: messageOf(error).replace(/^: /, "") });
    return z.NEVER;
  }
});

/** A flag that repeats: one text or several. */
export const listOption = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z.array(z.string().trim().min(1, "expected a value")).min(1, "expected at least one value").max(1000),
);
