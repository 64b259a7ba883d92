import { appendFileSync, statSync } from "node:fs";
import { readBytes, withFileError } from "../../io/files.js";
import { codedError, messageOf } from "../../io/input-error.js";

const LEDGER_VERSION = 1;
/** How every entry begins. */
const ENTRY = /^\s*\{\s*"version":\s*\d+,\s*"at":\s*"[^"]*",\s*"event":/;

/** Refuses a file that holds anything else. A kill may have left half a line, which the next entry must not join. */
function openLedger(path: string): void {
  if (!withFileError("read", path, () => statSync(path, { throwIfNoEntry: false }))?.size) return;
  const text = readBytes(path).toString();
  if (!ENTRY.test(text))
    throw codedError(
      "would-overwrite",
      `${path} is not a ledger, so nothing is added to it. Name another file with --ledger.`,
    );
  if (!text.endsWith("\n")) withFileError("write", path, () => appendFileSync(path, "\n"));
}

/**
 * Enters a run in the ledger as it starts and as it ends, however it ends. A start with no end was killed.
 * Entries carry the time of day, which is why the ledger is kept apart from the result.
 */
export async function withLedger<Outcome>(
  path: string,
  subject: object,
  run: () => Promise<Outcome>,
  summarize: (outcome: Outcome) => object,
): Promise<Outcome> {
  const enter = (event: string, details: object = {}): void => {
    const entry = { version: LEDGER_VERSION, at: new Date().toISOString(), event, ...subject, ...details };
    withFileError("write", path, () => appendFileSync(path, `${JSON.stringify(entry)}\n`));
  };
  openLedger(path);
  enter("started");
  const outcome = await run().catch((error) => {
    enter(error?.name === "AbortError" ? "interrupted" : "failed", { cause: messageOf(error) });
    throw error;
  });
  enter("finished", summarize(outcome));
  return outcome;
}
