import { InputError, messageOf } from "./input-error.js";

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
function withoutPythonNumbers(text: string): string {
  let quoted = false;
  return text.replace(/\\.|"|(NaN|-?Infinity)/g, (token, word?: string) => {
    if (token === '"') quoted = !quoted;
    return word && !quoted ? "null" : token;
  });
}

/** Parses JSON as Python writes it too: its bare NaN and Infinity become null. */
export function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const standard = withoutPythonNumbers(text);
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
  const lines = text.trimEnd().split("\n");
  for (const [index, content] of lines.entries()) {
    if (content.trim() === "") continue;
    const line = index + 1;
    let value: unknown;
    try {
      value = parseJson(content.replace(/,\s*$/, ""), `${path}, line ${line}`);
    } catch (error) {
      if (!onCutOff || line < lines.length || !isOpenObject(content)) throw error;
      onCutOff(`${path}, line ${line}: the last line is cut off, and is left out.`);
      return;
    }
    yield { line, value };
  }
}
