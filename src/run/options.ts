// An option is declared once, as a schema with its help. Its type, its flag and its key in a study all come from that.

import { z } from "zod";
import { InputError, option, plainly } from "../io/input-error.js";

/** An option as the command line and the reference show it. */
export interface Flag {
  readonly name: string;
  /** Such as `<count>` or `<policy...>`. It is empty for a switch. */
  readonly value: string;
  readonly help: string;
  /** Given by its position, and not by its flag. */
  readonly isArgument: boolean;
  /** The option's schema without its default, and not optional. */
  readonly schema: z.ZodType;
}

const declared = z.registry<Pick<Flag, "value" | "help" | "isArgument">>();

export function flag<Schema extends z.ZodType>(
  value: string,
  help: string,
  schema: Schema,
  isArgument = false,
): Schema {
  const own = schema.clone();
  declared.add(own as z.ZodType, { value, help, isArgument });
  return own;
}

export function argument<Schema extends z.ZodType>(value: string, help: string, schema: Schema): Schema {
  return flag(value, help, schema, true);
}

/** Lists a schema's flags. The outermost help and default win, so that a command can override a shared option. */
export function flagsOf({ shape }: z.ZodObject): Flag[] {
  return Object.entries(shape).map(([name, outermost]) => {
    const layers: z.ZodType[] = [outermost];
    for (let layer = outermost; "innerType" in layer.def; layer = layer.def.innerType)
      layers.push(layer.def.innerType);
    const [{ value, help, isArgument }] = layers.flatMap((layer) => declared.get(layer) ?? []);
    const usual = [layers.find((layer) => layer instanceof z.ZodDefault)?.def.defaultValue ?? []]
      .flat()
      .join(" ");
    return {
      name,
      value,
      help: usual && value ? `${help} (default: ${usual})` : help,
      isArgument,
      schema: layers[layers.length - 1],
    };
  });
}

/** The options as the schema reads them. Functions and commands share their options, so a fault is named by its flag. */
export function parseOptions<Schema extends z.ZodType>(schema: Schema, options: unknown): z.output<Schema> {
  const parsed = schema.safeParse(options, { reportInput: true });
  if (parsed.success) return parsed.data;
  const [{ path, message, input, code }] = parsed.error.issues;
  if (path.length === 0) throw new InputError(`${message}.`, "Options");
  const found =
    code === "custom" || input === undefined
      ? ""
      : `, but found ${typeof input === "number" ? input : JSON.stringify(input)}.`;
  throw new InputError(`${plainly(message)}${found}`, option(String(path[0])));
}

export const textOption = z.string().trim().min(1, "expected a value");

/** A number, or its text from the command line. */
export function numberOption(schema: z.ZodNumber): z.ZodType<number, number> {
  const fromText = (value: unknown): unknown =>
    typeof value === "string" && value.trim() !== "" && !Number.isNaN(Number(value)) ? Number(value) : value;
  return z.preprocess(fromText, schema) as z.ZodType<number, number>;
}

export function rangeOption(least: number, most: number): z.ZodType<number, number> {
  const error = `expected a number from ${least} to ${most}`;
  return numberOption(z.number(error).min(least, error).max(most, error));
}

export function wholeOption(least: number, most: number): z.ZodType<number, number> {
  const error = `expected a whole number from ${least} to ${most}`;
  return numberOption(z.int(error).min(least, error).max(most, error));
}

/** A flag that repeats: one text or several. */
export const listOption = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z.array(textOption).min(1, "expected at least one value").max(1000),
) as z.ZodType<string[], string | readonly string[]>;

// The usual kinds. Each is optional until it is given a default.

export function textFlag(value: string, help: string): z.ZodOptional<z.ZodString> {
  return flag(value, help, z.string().regex(/\S/, "expected a value")).optional();
}

export function listFlag(value: string, help: string): z.ZodOptional<typeof listOption> {
  return flag(value, help, listOption).optional();
}

export function wholeFlag(
  value: string,
  help: string,
  least: number,
  most: number,
): z.ZodOptional<z.ZodType<number, number>> {
  return flag(value, help, wholeOption(least, most)).optional();
}

export function switchFlag(help: string): z.ZodOptional<z.ZodBoolean> {
  return flag("", help, z.boolean()).optional();
}
