import type { Command } from "commander";

// A flag means the same in every command, so each is declared once. Values are checked by the library, not here.
const FLAGS = {
  scene: [
    "--scene <scene>",
    "a bundled name, gym:ID, a .py, .ts or .js file, or a finite world in .json (default: defend-the-center)",
  ],
  policy: [
    "--policy <policy...>",
    "[LABEL=]POLICY[,hold=K][,stale=K][@SCHEDULE], with POLICY a bundled name, a model, a .py, .ts or .js file, or a URL",
  ],
  teacher: ["--teacher <policy>", "the policy to measure against (default: the scene's own)"],
  schedule: [
    "--schedule <spec...>",
    "paused, none, converted:60ms, iid:8%, bursty:10%,run=3, skip:TICK, fixed:60ms, latency:FILE or recorded:FILE",
  ],
  seeds: ["--seeds <first..last>", "the seeds to play, both ends included"],
  metric: ["--metric <name>", "one of the scene's metrics, a count, or a ratio such as hits/shots"],
  margin: [
    "--margin <loss>",
    "the largest loss that does not matter: in the metric's units, or 5% for a rate",
  ],
  lowerIsBetter: ["--lower-is-better", "the metric is a cost"],
  unit: [
    "--unit <unit>",
    "what counts once: each seed, or as in the paper each distinct game (default: seed)",
  ],
  baseline: ["--baseline <label>", "also give each policy's improvement over this one, and the verdict"],
  tick: ["--tick <time>", "a Python scene's tick, such as 20ms or 50Hz"],
  idle: ["--idle <json>", "a Python scene's action before the first decision"],
  lag: ["--lag <ticks>", "ticks from an answer's arrival to its effect (default: the scene's)"],
  observationDelay: ["--observation-delay <ticks>", "how old each observation is, in every arm (default: 0)"],
  onSkip: ["--on-skip <rule>", "repeat the last action on a skipped tick, or idle (default: repeat)"],
  chunkAlign: [
    "--chunk-align <rule>",
    "skip a chunk's elapsed steps, or play it from its start (default: elapsed)",
  ],
  python: ["--python <path>", "the Python interpreter (default: python3)"],
  timeout: ["--timeout <time>", "the longest that one call of your code or server may take (default: 60s)"],
  threads: [
    "--threads <count>",
    "worker threads; never changes a result (default: one for each core, 8 at most)",
  ],
  queue: ["--queue <url>", "a Redis URL through which jobs go to workers on other machines"],
  out: ["--out <folder>", "save the result here, and resume from here after an interruption"],
  json: ["--json", "print the result as JSON"],
} as const;

export type Flag = keyof typeof FLAGS;

export const TIMING_FLAGS: readonly Flag[] = [
  "tick",
  "idle",
  "lag",
  "observationDelay",
  "onSkip",
  "chunkAlign",
];
export const METRIC_FLAGS: readonly Flag[] = ["metric", "margin", "lowerIsBetter", "unit"];
export const RUN_FLAGS: readonly Flag[] = ["python", "timeout", "threads", "queue", "out", "json"];
export const EXPERIMENT_FLAGS: readonly Flag[] = [
  "scene",
  "policy",
  "teacher",
  "schedule",
  "seeds",
  ...METRIC_FLAGS,
  ...TIMING_FLAGS,
];

export function addFlags(command: Command, ...flags: readonly Flag[]): Command {
  for (const flag of flags) command.option(FLAGS[flag][0], FLAGS[flag][1]);
  return command;
}

/** Ends a command's help with a note on its defaults, if any, and examples. The tests run each example. */
export function addExamples(command: Command, examples: readonly string[], note = ""): Command {
  const heading = examples.length > 1 ? "Examples" : "Example";
  return command.addHelpText(
    "after",
    `${note && `\n${note}\n`}\n${heading}:\n${examples.map((line) => `  ${line}`).join("\n")}`,
  );
}
