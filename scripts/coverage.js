// Prints the tables of "How often it is wrong" in docs/method.md.
import { simulate, TRUTHS } from "./known-truths.js";
import { SERVERS, simulateLogs } from "./short-logs.js";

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

console.log();
row(["Server", "Requests", "Wrong: as given, checked", "Right: as given, checked"]);
row(Array(4).fill("---"));
for (const name of Object.keys(SERVERS)) {
  for (const requests of [200, 2000]) {
    const shares = [1.02, 0.5].map((loss) => Object.values(simulateLogs(name, requests, loss, TRIALS / 2)));
    row([
      name,
      requests.toLocaleString("en-US"),
      ...shares.map((pair) => pair.map((share) => (100 * share).toFixed(1)).join(", ")),
    ]);
  }
}
