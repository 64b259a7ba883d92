import { appendFileSync } from "node:fs";
import { onFile } from "../../io/files.js";
import { messageOf } from "../../io/input-error.js";

const LEDGER_VERSION = 1;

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
    onFile("write", path, () => appendFileSync(path, `${JSON.stringify(entry)}\n`));
  };
  enter("started");
  const outcome = await run().catch((error) => {
    enter(error?.name === "AbortError" ? "interrupted" : "failed", { cause: messageOf(error) });
    throw error;
  });
  enter("finished", summarize(outcome));
  return outcome;
}
