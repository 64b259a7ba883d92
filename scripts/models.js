// Rebuilds the bundled models bit for bit. Names such as `ranked` or `deadly-corridor/original` choose among them.

import { train } from "../dist/commands/train/train.js";
import { serializeModel } from "../dist/decider/model-file.js";
import { packagePath, writeAtomically } from "../dist/io/files.js";

const THIRD_READING = { teacher: "holds-fire", thin: "enemies 0" };
const MODELS = {
  "defend-the-center/original": {},
  "defend-the-center/ranked": { sentence: "ranked" },
  "defend-the-center/dagger": { daggerRounds: 2 },
  "defend-the-center/hindsight": { sentence: "ranked", hindsight: true, steps: 30_000 },
  "defend-the-center-timer/original": {},
  "defend-the-center-timer/third-original": THIRD_READING,
  "defend-the-center-timer/third-dagger": {
    ...THIRD_READING,
    labeller: "teacher",
    daggerRounds: 2,
    schedule: "iid:11.5%",
  },
  "deadly-corridor/original": {},
  "deadly-corridor/dagger": { daggerRounds: 2 },
  "conveyor/original": {},
  "defend-the-center-commands/original": {},
  "deadly-corridor-commands/original": {},
};

const wanted = process.argv.slice(2);
const matches = (path, name) => path === name || path.split("/").includes(name);
const unknown = wanted.find((name) => !Object.keys(MODELS).some((path) => matches(path, name)));
if (unknown) {
  console.error(`Unknown model "${unknown}". There are ${Object.keys(MODELS).join(", ")}.`);
  process.exit(2);
}

for (const [path, options] of Object.entries(MODELS)) {
  if (wanted.length > 0 && !wanted.some((name) => matches(path, name))) continue;
  const { model, sha256 } = await train({ scene: path.split("/")[0], ...options });
  const file = `models/${path}.safetensors`;
  writeAtomically(packagePath(file), serializeModel(model));
  console.log(`${sha256}  ${file}`);
}
