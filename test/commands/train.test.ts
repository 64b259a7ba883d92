import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readModel, serializeModel } from "../../dist/decider/model-file.js";
import { sha256 } from "../../dist/io/files.js";
import { BIN, expectRefusal, scratchFile, scratchFolder, tickgap, tickgapJson } from "../support/cli.js";

const QUICK = "train --scene deadly-corridor --seeds 700000..700011 --steps 30";

test("a file and a folder get the same model on any number of threads, and it plays on other seeds only", async () => {
  const [file, folder] = [join(scratchFolder(), "new/a.safetensors"), scratchFolder()];
  const command = `${QUICK} --dagger-rounds 1 --dagger-games 25`;
  const { stdout } = await tickgap(`${command} --threads 1 --details --out ${file}`);
  const result = await tickgapJson(`${command} --threads 3 --out ${folder}`);
  expect(stdout).toMatch(/Saved\s.*DAgger round 1 +iid:8% +700012..700036.*Brier score.*≥ 0.99/s);
  expect([file, join(folder, "model.safetensors")].map((path) => sha256(readFileSync(path)))).toEqual([
    result.sha256,
    result.sha256,
  ]);
  expect(JSON.parse(readFileSync(join(folder, "result.json"), "utf8"))).toEqual(result);
  expect(result).not.toHaveProperty("model");

  const play = `play --scene deadly-corridor --policy ${file} --seeds`;
  expect((await tickgap(`${play} 700037..700038`)).code).toBe(0);
  await expectRefusal(`${play} 700036..700038`, /was trained on seeds 700000..700036/);
});

test("the same model may be trained again, and any other file stays as it is", async () => {
  const file = join(scratchFolder(), "a.safetensors");
  await tickgapJson(`${QUICK} --out ${file}`);
  await tickgapJson(`${QUICK} --out ${file}`);
  await expectRefusal(`${QUICK} --training-seed 32 --out ${file}`, /a.safetensors exists/);

  const sameRecipe = serializeModel({ ...readModel(file), temperature: 3 });
  writeFileSync(file, sameRecipe);
  await expectRefusal(`${QUICK} --out ${file}`, /a.safetensors exists/);
  expect(sha256(readFileSync(file))).toBe(sha256(sameRecipe));

  const foreign = scratchFile("model.safetensors", "mine");
  await expectRefusal(`${QUICK} --out ${join(foreign, "..")}`, /model.safetensors exists/);
  await expectRefusal(`${QUICK} --out ${foreign}/b.safetensors`, /Cannot write .*not a directory/);
  expect(readFileSync(foreign, "utf8")).toBe("mine");
});

test("Ctrl-C stops the training, and leaves no model", async () => {
  const folder = scratchFolder();
  const child = spawn(process.execPath, [BIN, ...`${QUICK} --steps 10000000 --out ${folder}`.split(" ")]);
  const journal = join(folder, "unfinished.jsonl");
  // The plan and both jobs: collecting is over.
  const lines = () => existsSync(journal) && readFileSync(journal, "utf8").split("\n").length;
  await vi.waitFor(() => expect(lines()).toBe(4), 60_000).finally(() => child.kill("SIGINT"));
  expect(await once(child, "exit")).toEqual([130, null]);
  expect(readdirSync(folder)).toEqual(["unfinished.jsonl"]);
});

test("the labeller labels DAgger's rounds, and the teacher still gives the demonstrations", async () => {
  const command = "train --seeds 700000..700004 --steps 200 --dagger-rounds 1 --dagger-games 3";
  const [same, other] = [await tickgapJson(command), await tickgapJson(`${command} --labeller wide-cone`)];
  expect(other.rounds[0]).toEqual(same.rounds[0]);
  expect(other.rounds[1].rows).toBe(same.rounds[1].rows);
  expect(other.rounds[1].disagreement).not.toBe(same.rounds[1].disagreement);
  await expectRefusal(`${QUICK} --labeller teacher`, /--labeller.*there are none/s);
});

test("--thin keeps a tenth of the rows with its text, and all others", async () => {
  const rowsWith = async (flags) => (await tickgapJson([...QUICK.split(" "), ...flags])).rounds[0].rows;
  const all = await rowsWith([]);
  expect(await rowsWith(["--thin", "no such words"])).toBe(all);
  expect((await rowsWith(["--thin", "health"])) / all).toBeCloseTo(0.1, 1);
});
