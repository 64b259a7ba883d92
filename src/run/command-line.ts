import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { flagOf } from "../io/input-error.js";
import { flagsOf } from "./options.js";

/** One word for a POSIX shell. */
export function shellWord(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** An option's value in Python. An object goes by its function's or class's name, which may not be the user's own. */
function inPython(value: unknown): string {
  if (Array.isArray(value))
    return value.length === 1 ? inPython(value[0]) : `[${value.map(inPython).join(", ")}]`;
  const [, name, settings, schedule] = /\bobject:([\w.]+)([^@]*)@?(.*)/.exec(String(value)) ?? [];
  if (!name) return value === true ? "True" : JSON.stringify(value);
  const keywords = `${settings.replace(/=(?!-?[\d.]+(?:,|$))([^,]*)/g, (_, text) => `=${JSON.stringify(text)}`).replaceAll(",", ", ")}${schedule && `, schedule=${inPython(schedule)}`}`;
  return keywords ? `tickgap.Policy(${name}${keywords})` : name;
}

/** A command with those of the values that are its options, in pieces that are not to be broken across lines. */
export function commandPieces(
  name: string,
  options: z.ZodObject,
  values: Readonly<Record<string, unknown>>,
): string[] {
  const flags = flagsOf(options).sort((one, other) => Number(other.isArgument) - Number(one.isArgument));
  if (/\bobject:\w/.test(JSON.stringify(values))) {
    const given = flags.filter(({ name: key }) => (values[key] ?? false) !== false);
    const keywords = given.map(
      ({ name: key }) => `${flagOf(key).slice(2).replaceAll("-", "_")}=${inPython(values[key])}`,
    );
    return `tickgap.${name}(${keywords.join(",\n")})`.split("\n");
  }
  const pieces = flags.flatMap(({ name: key, isArgument }) =>
    [values[key] ?? []].flat().flatMap((value) => {
      const text = String(value);
      const isDashed = text.startsWith("-");
      if (isArgument) return shellWord(isDashed ? `./${text}` : text);
      if (typeof value === "boolean") return value ? flagOf(key) : [];
      return `${flagOf(key)}${isDashed ? "=" : " "}${shellWord(text)}`;
    }),
  );
  return [`tickgap ${name}`, ...pieces];
}

/** Formats a command on one line, and leaves out options that have their default value. */
export function commandLine(
  name: string,
  options: z.ZodObject,
  values: Readonly<Record<string, unknown>>,
): string {
  const isUsual = (key: string, value: unknown): boolean =>
    isDeepStrictEqual([options.shape[key]?.safeParse(undefined).data].flat(), [value].flat());
  const unusual = Object.entries(values).filter(([key, value]) => !isUsual(key, value));
  return commandPieces(name, options, Object.fromEntries(unusual)).join(" ");
}

/** A result holds no machine's paths, so the interpreter is added where a command is shown. */
export function withPython(command: string, context?: { readonly python?: string }): string {
  const isPythonCall = command.startsWith("tickgap.");
  return context?.python === undefined || isPythonCall
    ? command
    : `${command} --python ${shellWord(context.python)}`;
}
