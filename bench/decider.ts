// A decision and a training run, beside plain JavaScript and PyTorch. All times are CPU time on one thread.
import { deepStrictEqual, ok } from "node:assert";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { train } from "../dist/commands/train/train.js";
import { Decider } from "../dist/decider/decider.js";
import { encodeCandidate, encodeSentence } from "../dist/decider/encoder.js";
import { type Example, partOf } from "../dist/decider/examples.js";
import { fitModel, RECIPE } from "../dist/decider/fit.js";
import { FEATURES, OVERLAP_FEATURES } from "../dist/decider/layout.js";
import { readModel } from "../dist/decider/model-file.js";
import { defendTheCenter as scene } from "../dist/doom/defend-the-center/scene.js";
import { playEpisode } from "../dist/emulator/play-episode.js";
import { packagePath } from "../dist/io/files.js";
import { resolveSchedule } from "../dist/schedules/schedules.js";
import { scalarDecider } from "./decider-scalar.js";
import { inScratchFolder, pythonHas, runPython } from "./measure.js";

/** Microseconds for a decision, in each repeat. */
export interface DecisionTimes {
  /** Uncached, with encoding and softmax. */
  readonly kernelUs: readonly number[];
  readonly scalarUs: readonly number[];
  /** The forward pass alone, at batch 1. Absent without PyTorch. */
  readonly torchUs?: readonly number[];
}

export interface TrainingTimes {
  /** The whole of `train` with its defaults, playing the 300 games included. */
  readonly trainSeconds: number;
  /** From labelled sentences to a calibrated model. */
  readonly fitSeconds: number;
  readonly agreement: number;
  /** The same span from features that are already encoded. Absent without PyTorch. */
  readonly torch?: { readonly fitSeconds: number; readonly agreement: number };
}

const REPEATS = 7;
const SENTENCES = 3000;
/** No sentence of the scene has more features. */
const WIDTH = 96;
const PARTS = ["training", "validation", "calibration"];

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

async function demonstrations(games: number): Promise<Example[]> {
  const examples: Example[] = [];
  for (let game = 0; game < games; game++) {
    await playEpisode(scene, scene.teacher, resolveSchedule("paused", scene), 700_000 + game, {
      observer(observation, decision) {
        const label = scene.actions.findIndex(({ action }) => action === decision);
        examples.push({
          sentence: scene.sentences.plain(observation),
          candidates: scene.actions,
          label,
          part: partOf(game),
        });
      },
    });
  }
  return examples;
}

/** The arrays that decider_torch.py reads: each sentence's features padded to one width, and each candidate's in full. */
function encodeAll(sentences: readonly string[]): Record<string, NodeJS.TypedArray> {
  const encoded = scene.actions.map(({ description }) => encodeCandidate(description));
  const candidates = new Float32Array(encoded.length * FEATURES);
  for (const [index, { rows, values }] of encoded.entries()) {
    for (const [entry, row] of rows.entries()) candidates[index * FEATURES + row] = values[entry];
  }
  const rows = new Uint32Array(sentences.length * WIDTH);
  const values = new Float32Array(rows.length);
  const overlaps = new Float32Array(sentences.length * encoded.length * OVERLAP_FEATURES);
  for (const [index, sentence] of sentences.entries()) {
    const features = { rows: rows.subarray(index * WIDTH), values: values.subarray(index * WIDTH) };
    ok(
      encodeSentence(
        sentence,
        encoded,
        features,
        overlaps.subarray(index * encoded.length * OVERLAP_FEATURES),
      ) <= WIDTH,
    );
  }
  return { candidates, rows, values, overlaps };
}

/** What decider_torch.py prints, or `undefined` when this Python has no PyTorch. */
async function runTorch<Output>(
  python: string,
  task: string,
  arrays: Record<string, NodeJS.TypedArray>,
): Promise<Output | undefined> {
  if (!pythonHas(python, "torch")) return undefined;
  return inScratchFolder(async (folder) => {
    for (const [name, array] of Object.entries(arrays)) writeFileSync(join(folder, name), array);
    const settings = JSON.stringify({ ...RECIPE, width: WIDTH, repeats: REPEATS });
    return runPython<Output>(python, "decider_torch.py", task, folder, settings);
  });
}

/** The bundled `original` on distinct sentences from real games. All three must make the same choices. */
export async function benchDecision(python = "python3"): Promise<DecisionTimes> {
  const model = readModel(packagePath("models/defend-the-center/original.safetensors"));
  const sentences = [...new Set((await demonstrations(10)).map(({ sentence }) => sentence))].slice(
    0,
    SENTENCES,
  );
  const decider = new Decider(model, { cacheBytes: 0 });
  const deciders = [
    (sentence: string) => decider.decide(sentence, scene.actions),
    scalarDecider(model.weights, scene.actions),
  ];
  const [choices, scalarChoices] = deciders.map((decide) =>
    sentences.map((sentence) => decide(sentence).choice),
  );
  deepStrictEqual(scalarChoices, choices);

  const timesUs: number[][] = [[], []];
  // One more round than is kept, during which the compiler's threads are still at work.
  for (let repeat = 0; repeat <= REPEATS; repeat++) {
    for (const [index, decide] of deciders.entries()) {
      const began = cpuSeconds();
      for (const sentence of sentences) decide(sentence);
      if (repeat > 0) timesUs[index].push(((cpuSeconds() - began) * 1e6) / sentences.length);
    }
  }
  const arrays = { ...encodeAll(sentences), weights: model.weights };
  const torch = await runTorch<{ timesUs: number[]; choices: number[] }>(python, "decide", arrays);
  if (torch) deepStrictEqual(torch.choices, choices);
  return { kernelUs: timesUs[0], scalarUs: timesUs[1], torchUs: torch?.timesUs };
}

/** The default recipe on the default games. */
export async function benchTraining(python = "python3"): Promise<TrainingTimes> {
  const trainBegan = cpuSeconds();
  await train({}, { threads: 1 });
  const trainSeconds = cpuSeconds() - trainBegan;

  const examples = await demonstrations(300);
  const indices = new Map(
    [...new Set(examples.map(({ sentence }) => sentence))].map((sentence, index) => [sentence, index]),
  );
  const fitBegan = cpuSeconds();
  const { report } = fitModel(examples, { scene: "defend-the-center", sentenceStyle: "plain", seeds: [] });
  const fitSeconds = cpuSeconds() - fitBegan;

  const table = examples.flatMap(({ sentence, label, part }) => [
    indices.get(sentence) as number,
    label,
    PARTS.indexOf(part),
  ]);
  const arrays = { ...encodeAll([...indices.keys()]), examples: Int32Array.from(table) };
  const torch = await runTorch<TrainingTimes["torch"]>(python, "train", arrays);
  return { trainSeconds, fitSeconds, agreement: report.validation.agreement, torch };
}
