const UNIT_WORDS: readonly (readonly [unit: string, words: RegExp])[] = [
  ["ns", /^(ns|nsecs?|nanos?|nanoseconds?)$/i],
  ["us", /^([uµμ]s|usecs?|micros|microseconds?)$/i],
  ["ms", /^(ms|msecs?|millis|milliseconds?)$/i],
  ["s", /^(s|secs?|seconds?)$/i],
];

export function unitOfWord(word = ""): string | undefined {
  return UNIT_WORDS.find(([, words]) => words.test(word))?.[0];
}

/** The unit at the end of a name such as `latency_ms`, `latencyMs` or `Time (s)`. A rate such as `tokens/s` has none. */
export function unitOfName(name: string): string | undefined {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").match(/[a-zµμ]+/gi) ?? [];
  return name.includes("/") || /^per$/i.test(words.at(-2) ?? "") ? undefined : unitOfWord(words.at(-1));
}
