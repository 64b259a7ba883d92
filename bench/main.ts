// npm run bench [-- --python PATH] [NAME…]: each piece of work beside its baseline, from one run.
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { play, sweep } from "../dist/index.js";
import { renderTable } from "../dist/report/terminal.js";
import { totalOf } from "../dist/stats/rows.js";
import { benchAnalyze } from "./analyze.js";
import { benchBootstrap } from "./bootstrap.js";
import { benchDecision, benchTraining } from "./decider.js";
import { benchEpisodes } from "./episodes.js";
import { benchForecaster } from "./forecaster.js";
import { BIN, median, pythonHas, runNode, runPython, timeCommand, timeRepeats } from "./measure.js";
import { benchBaselines, benchCartPole, benchTorch } from "./python-splits.js";
import { benchServe } from "./serve.js";

type Times = readonly number[] | undefined;

const { values, positionals } = parseArgs({
  options: { python: { type: "string", default: "python3" } },
  allowPositionals: true,
});
const { python } = values;
const rows = [["Work", "Baseline", "Ours", "Theirs", "Ratio"]];
const notes: string[] = [];

const round = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

function describe(times: Times, unit: string): string {
  if (!times) return "absent";
  const spread = times.length > 1 ? ` (${round(Math.min(...times))}–${round(Math.max(...times))})` : "";
  return `${round(median(times))} ${unit}${spread}`;
}

function compare(work: string, baseline: string, unit: string, ours: Times, theirs: Times): void {
  const ratio = ours && theirs ? `${round(median(theirs) / median(ours))}×` : "–";
  rows.push([work, baseline, describe(ours, unit), describe(theirs, unit), ratio]);
}

function once<Value>(measure: () => Promise<Value>): () => Promise<Value> {
  let measured: Promise<Value> | undefined;
  return () => {
    measured ??= measure();
    return measured;
  };
}

const episodes = once(() => benchEpisodes(python));
const decisions = once(() => benchDecision(python));

async function repeatCommands(repeats: number, ...commands: string[]) {
  const runs = commands.map(() => ({ seconds: [] as number[], peakMb: 0 }));
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [index, command] of commands.entries()) {
      const { seconds, peakMb } = await timeCommand(command);
      runs[index].seconds.push(seconds);
      runs[index].peakMb = Math.max(runs[index].peakMb, peakMb);
    }
  }
  return runs;
}

const CALLS = [
  ["chunks", "A cure of a chunk policy", "Its calls and steps in a plain loop"],
  ["batched", "The same, batched", "The same"],
  ["vector", "play of vector CartPole", "A plain loop of single ones"],
  ["again", "A second, tiny call", "The first"],
];

const BENCHES: Record<string, () => Promise<void>> = {
  async episodes() {
    const { twinUs, vizdoomUs } = await episodes();
    compare("A tick of the teacher", "ViZDoom, paused", "µs", twinUs, vizdoomUs);
    notes.push(`The teacher plays ${round(1 / median(twinUs))} million ticks a second.`);
  },
  async play() {
    const seeds = "1..16000";
    const [{ seconds }] = await repeatCommands(
      2,
      `play --policy teacher --schedule paused --seeds ${seeds} --threads 1`,
    );
    const { totals } = await play({ policy: "teacher", schedule: "paused", seeds });
    const projected = (await episodes()).vizdoomUs?.map((us) => (us * totals.ticks) / 1e6);
    compare("play, 16,000 seeds, one thread", "ViZDoom, projected", "s", seconds, projected);
  },
  async decision() {
    const { kernelUs, scalarUs, torchUs } = await decisions();
    compare("An uncached decision", "A plain scalar loop", "µs", kernelUs, scalarUs);
    compare("An uncached decision", "PyTorch, forward only", "µs", kernelUs, torchUs);
  },
  async training() {
    const { trainSeconds, fitSeconds, torch } = await benchTraining(python);
    compare("Training", "PyTorch", "s", [fitSeconds], torch && [torch.fitSeconds]);
    notes.push(`The whole of train, with its games, takes ${round(trainSeconds)} s on one thread.`);
  },
  async bootstrap() {
    const { ours, scipy } = await benchBootstrap(python);
    compare("The paired bootstrap", "scipy.stats.bootstrap", "s", ours, scipy);
  },
  async threads() {
    const split = "split --policy original --seeds 1..1000 --threads";
    const [one, two] = await repeatCommands(2, `${split} 1`, `${split} 2`);
    compare("1,000 seeds on two threads", "One thread", "s", two.seconds, one.seconds);
  },
  async sweep() {
    const [{ seconds, peakMb }] = await repeatCommands(3, "sweep --policy original dagger --threads 2");
    // The baseline is charged for the paper's episodes alone, and not for our extra arms and the budget's scan.
    const { rows: played, splits } = await sweep({ policy: ["original", "dagger"] });
    const papers = played.filter(
      ({ arm, schedule }) => !arm.includes("sentence") && splits.some((each) => each.schedule === schedule),
    );
    const asked = totalOf(
      papers.filter(({ arm }) => arm !== "teacher"),
      "decisions",
    );
    const [{ vizdoomUs }, { torchUs }] = [await episodes(), await decisions()];
    const projected = vizdoomUs &&
      torchUs && [(totalOf(papers, "ticks") * median(vizdoomUs) + asked * median(torchUs)) / 1e6];
    compare("The paper's sweep, two threads", "ViZDoom and PyTorch, projected", "s", seconds, projected);
    notes.push(`The sweep peaks at ${round(peakMb)} MB.`);
  },
  async start() {
    const bare = await timeRepeats(15, () => runNode(["-e", ""]));
    compare("tickgap --help", "Bare node", "s", await timeRepeats(15, () => runNode([BIN, "--help"])), bare);
  },
  async torch() {
    const times = pythonHas(python, "gymnasium, torch") ? await benchTorch(python) : undefined;
    compare("A split of a PyTorch policy", "A plain loop", "s", times?.ours, times?.theirs);
  },
  async baselines() {
    const times = pythonHas(python, "stable_baselines3") ? await benchBaselines(python) : undefined;
    compare(
      "A split of a Stable-Baselines3 policy",
      "Its vector environment",
      "s",
      times?.ours,
      times?.theirs,
    );
  },
  async cartpole() {
    const times = pythonHas(python, "gymnasium") ? await benchCartPole(python) : undefined;
    compare("A CartPole split, one thread", "A plain loop", "s", times?.ours, times?.theirs);
  },
  async forecaster() {
    const { ours, theirs } = await benchForecaster(python);
    compare("1,000 steps of a forecaster's training", "PyTorch", "s", ours, theirs);
  },
  async controller() {
    if (!pythonHas(python, "numpy")) return;
    const quantilesUs = (name: string): number[] => runPython(python, "controller.py", name);
    const theirs = pythonHas(python, "lerobot") ? quantilesUs("lerobot").slice(0, 1) : undefined;
    compare("A controller's step", "LeRobot's action queue", "µs", quantilesUs("step").slice(0, 1), theirs);
    notes.push(
      `While a pure-Python policy holds the interpreter, 99% of actions are ready ${round(quantilesUs("held")[1] / 1000)} ms into their tick.`,
    );
  },
  async calls() {
    for (const [name, work, baseline] of CALLS) {
      const pair = pythonHas(python, "gymnasium, torch")
        ? runPython<number[]>(python, "calls.py", name)
        : undefined;
      compare(work, baseline, "s", pair?.slice(0, 1), pair?.slice(1));
    }
  },
  async wrapper() {
    const pairs = pythonHas(python, "gymnasium") ? runPython<number[][]>(python, "real_time.py") : undefined;
    compare(
      "A tick of Pendulum in RealTime",
      "The bare environment",
      "µs",
      pairs?.map(([late]) => late),
      pairs?.map(([, bare]) => bare),
    );
  },
  async serve() {
    const { medianMs, p99Ms, bareMedianMs, residentMb } = await benchServe();
    compare("A round trip to serve", "A server that does no work", "ms", [medianMs], [bareMedianMs]);
    notes.push(
      `Over 100,000 requests the server held ${residentMb.map(round).join(", ")} MB. Its p99 was ${round(p99Ms)} ms.`,
    );
  },
  async memory() {
    // Rows take the memory, so the scene with the shortest games serves.
    const split = "split --scene deadly-corridor --policy original dagger idle --seeds 1..100000 --threads 2";
    const { seconds, peakMb } = await timeCommand(split);
    notes.push(
      `100,000 seeds with three policies take ${round(seconds)} s, and peak at ${round(peakMb)} MB.`,
    );
  },
  async analyze() {
    const [few, many] = [await benchAnalyze(1e6), await benchAnalyze(4e6)];
    compare("analyze on 1 million rows", "4 million rows", "s", [few.seconds], [many.seconds]);
    notes.push(`1 million rows peak at ${round(few.peakMb)} MB, and 4 million at ${round(many.peakMb)} MB.`);
  },
  async scale() {
    const split = (seeds: number, threads: number): string =>
      `split --policy original --seeds 1..${seeds} --threads ${threads}`;
    const [alone, few, many] = await repeatCommands(1, split(10_000, 1), split(10_000, 2), split(100_000, 2));
    compare("10,000 seeds on two threads", "One thread", "s", few.seconds, alone.seconds);
    compare("A split of 10,000 seeds", "100,000 seeds", "s", few.seconds, many.seconds);
    notes.push(`10,000 seeds peak at ${round(few.peakMb)} MB, and 100,000 at ${round(many.peakMb)} MB.`);
  },
};

/** These take minutes each, and run only when they are named. */
const SLOW = ["memory", "analyze", "scale"];
const names =
  positionals.length > 0 ? positionals : Object.keys(BENCHES).filter((name) => !SLOW.includes(name));
const unknown = names.find((name) => !Object.hasOwn(BENCHES, name));
if (unknown) {
  console.error(`Unknown benchmark "${unknown}". There are ${Object.keys(BENCHES).join(", ")}.`);
  process.exit(2);
}
for (const name of names) {
  console.error(`Measuring ${name}…`);
  await BENCHES[name]();
}
console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, ${process.platform}, Node ${process.version}`,
);
console.log("Medians, with the least and the most. A ratio over 1 means that ours is faster.\n");
console.log([renderTable({ cells: rows, textColumns: 2 }), "", ...notes].join("\n"));
