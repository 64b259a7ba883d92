import { stripVTControlCharacters } from "node:util";

/** Text that a terminal shows and does not obey: without escape sequences, or control codes but tabs and line ends. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}/gu, "");
}

/** A name from a file, as printable text on one line. */
export function printableName(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\p{Cc}+/gu, " ")
    .trim();
}
