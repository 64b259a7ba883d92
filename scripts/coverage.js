// Prints the table of "How often it is wrong" in docs/method.md.
import { simulate, TRUTHS } from "./known-truths.js";

const TRIALS = 2000;
const SEEDS = [10, 20, 50, 100];

const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
const percents = (results, key, decimals) =>
  results.map((each) => (100 * each[key]).toFixed(decimals)).join(", ");

row(["Truth (T0, S, D0, D)", "Coverage", "Wrong", "Right", "Plain rule: wrong", "Plain rule: right"]);
row(Array(6).fill("---"));
for (const truth of TRUTHS) {
  const [ours, plain] = ["tickgap", "plain"].map((rule) =>
    SEEDS.map((seeds) => simulate(truth, seeds, TRIALS, rule)),
  );
  const means = truth.levels.map((level) => Number(truth.kind.mean(level).toPrecision(3)));
  row([
    `${truth.name} (${means.join(", ")})`,
    percents(ours, "coverage", 1),
    percents(ours, "wrong", 1),
    percents(ours, "right", 0),
    percents(plain, "wrong", 0),
    percents(plain, "right", 0),
  ]);
}
