import { InputError, messageOf } from "./input-error.js";

export interface JsonLine {
  /** Counted from 1. */
  readonly line: number;
  readonly value: unknown;
}

/** A string, or one of the words that Python writes for numbers that JSON lacks. */
const PYTHON_NUMBER = /("(?:[^"\\]|\\.)*")|NaN|-?Infinity/g;

/** Parses JSON as Python writes it too: its bare NaN and Infinity become null. */
export function parseJson(text: string, place: string): unknown {
  const standard = /NaN|Infinity/.test(text)
    ? text.replace(PYTHON_NUMBER, (_, quoted?: string) => quoted ?? "null")
    : text;
  try {
    return JSON.parse(standard);
  } catch (error) {
    throw new InputError(`${place}: not valid JSON (${messageOf(error)}).`);
  }
}

/**
 * The value on each line that is not blank. A crash can leave half a line at the end of a file: with `onCutOff`
 * that line is reported there and passed over, and without it the line is an error like any other.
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
      value = parseJson(content, `${path}, line ${line}`);
    } catch (error) {
      if (!onCutOff || line < lines.length || !content.startsWith("{")) throw error;
      onCutOff(`${path}, line ${line}: the last line is cut off, and is left out.`);
      return;
    }
    yield { line, value };
  }
}
