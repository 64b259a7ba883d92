import { readText } from "../files.js";
import { changeLines, withPlainLineEnds } from "../lines.js";
import { parseDelimited } from "./delimited.js";
import { gridOfRecords, type JsonRecords, parseRecords } from "./records.js";
import { Table } from "./table.js";

/** A file's text, made ready for either reader. */
export interface TableText {
  readonly text: string;
  /** The text without its opening comments, if it is JSON. */
  readonly json?: string;
}

export function tableText(source: string): TableText {
  // A Markdown fence becomes a blank line, so that the others keep their numbers.
  const text = changeLines(withPlainLineEnds(source), (lines) => lines.replace(/^```\w*$/gm, ""));
  const [comments = ""] = /^(\s*(#|\/\/).*\n){1,100}/.exec(text) ?? [];
  const isJson = /^\s*(\{|\[\s*[-\d{\]])/.test(text.slice(comments.length));
  return isJson ? { text, json: comments.replace(/.+/g, "") + text.slice(comments.length) } : { text };
}

export function tableOfRecords(records: JsonRecords, path: string): Table {
  return new Table(path, gridOfRecords(records, path));
}

/** A table from its text. Where several rows could be the header, it is the last with a `likelyName` in it. */
export function parseTable(source: string, path: string, likelyName?: RegExp): Table {
  const { text, json } = tableText(source);
  return json === undefined
    ? new Table(path, parseDelimited(text, path, likelyName))
    : tableOfRecords(parseRecords(json, path), path);
}

/**
 * The table in a file of delimited text, JSON lines or JSON, gzipped or not.
 *
 * @example
 * const table = readTable(path);
 * const [confidence, correct] = [table.column("confidence"), table.column("correct")];
 * const answers = table.map((row) => [confidence.number(row, 0, 1), correct.boolean(row)]);
 */
export function readTable(path: string, likelyName?: RegExp): Table {
  return parseTable(readText(path), path, likelyName);
}
