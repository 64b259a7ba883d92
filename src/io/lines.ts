// Text of hundreds of megabytes, line by line. One split or replace over all of it would take many times its size.

const PIECE_LENGTH = 1 << 20;

/** Each line without its end, and its number from 1. */
export function* linesOf(text: string): Generator<readonly [content: string, line: number]> {
  for (let start = 0, line = 1; start < text.length; line++) {
    const end = text.indexOf("\n", start);
    yield [text.slice(start, end < 0 ? undefined : end), line];
    start = end < 0 ? text.length : end + 1;
  }
}

/** Changes a text in pieces of whole lines. */
export function changeLines(text: string, change: (lines: string) => string): string {
  const pieces: string[] = [];
  let isChanged = false;
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start + PIECE_LENGTH) + 1 || text.length;
    const piece = text.slice(start, end);
    const changed = change(piece);
    isChanged ||= changed !== piece;
    pieces.push(changed);
    start = end;
  }
  return isChanged ? pieces.join("") : text;
}

/** With one kind of line end. Python's csv module writes CR CR LF on Windows. */
export function withPlainLineEnds(text: string): string {
  return changeLines(text.includes("\n") ? text : text.replaceAll("\r", "\n"), (lines) =>
    lines.replace(/\r\r?\n|\r/g, "\n"),
  );
}
