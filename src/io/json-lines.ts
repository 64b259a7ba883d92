import { InputError, messageOf } from "./input-error.js";
import { changeLines, linesOf } from "./lines.js";

export interface JsonLine {
  /** Counted from 1. */
  readonly line: number;
  readonly value: unknown;
}

/** Whether a line opens an object and does not close it. */
export function isOpenObject(line: string): boolean {
  const pieces = line.replace(/\\./g, "").split('"');
  const bare = pieces.filter((_, index) => index % 2 === 0).join("");
  return line.trimStart().startsWith("{") && bare.split("{").length > bare.split("}").length;
}

/** Quotes are followed one by one, since a pattern for a whole string overflows the stack on a long one. */
function replaceUnquoted(text: string, pattern: RegExp, replace: (found: string) => string): string {
  if (!pattern.test(text)) return text;
  const tokens = new RegExp(`\\\\.|"|(${pattern.source})`, "g");
  let quoted = false;
  return changeLines(text, (lines) =>
    lines.replace(tokens, (token, found?: string) => {
      if (token === '"') quoted = !quoted;
      return found && !quoted ? replace(found) : token;
    }),
  );
}

/** Puts quotes around whole numbers that a double would round, such as those of a nanosecond clock. */
export function withExactIntegers(text: string): string {
  return replaceUnquoted(text, /(?<![\d.eE+-])\d{16,}(?![\d.eE])/, (digits) => `"${digits}"`);
}

/** Parses JSON as Python writes it too: its bare NaN and Infinity become null. */
export function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const standard = replaceUnquoted(text, /NaN|-?Infinity/, () => "null");
    if (standard !== text) return parseJson(standard, place);
    throw new InputError(`${place}: not valid JSON (${messageOf(error)}).`);
  }
}

/**
 * The value on each line that is not blank, which a comma may follow. A crash can leave half a line at the end of a
 * file: with `onCutOff` that line is reported there and passed over, and without it the line is an error like any other.
 */
export function* parseJsonLines(
  text: string,
  path: string,
  onCutOff?: (warning: string) => void,
): Generator<JsonLine> {
  const whole = text.trimEnd();
  let charactersLeft = whole.length + 1;
  for (const [content, line] of linesOf(whole)) {
    charactersLeft -= content.length + 1;
    if (content.trim() === "") continue;
    let value: unknown;
    try {
      value = parseJson(
        content.trimEnd().endsWith(",") ? content.trimEnd().slice(0, -1) : content,
        `${path}, line ${line}`,
      );
    } catch (error) {
      if (!onCutOff || charactersLeft > 0 || !isOpenObject(content)) throw error;
      onCutOff(`${path}, line ${line}: the last line is cut off, and is left out.`);
      return;
    }
    yield { line, value };
  }
}
