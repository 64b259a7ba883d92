import type { Command } from "commander";

/** The flags that `switch` and `deferral` share. `file` says what a file holds for this command. */
export function addThinkerFlags(command: Command, file: string): Command {
  return command
    .option("--thinker <thinker>", `oracle (the default), a chat server as URL[,model=NAME], or ${file}`)
    .option("--error-rate <share>", "how often the oracle picks a wrong option (default: 0%)")
    .option("--reasoning", "let the chat model reason before it replies")
    .option(
      "--thinker-timeout <time>",
      "the longest that one call of the chat server may take (default: 180s)",
    );
}

export const KEY_NOTE =
  "A chat server's API key is read from TICKGAP_THINKER_API_KEY, and an actor's from TICKGAP_API_KEY.";
