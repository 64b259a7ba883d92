import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readStudy, studyJsonSchema } from "../../src/commands/study/study-file.js";
import { sha256 } from "../../src/io/files.js";
import { contentsOf, expectRefusal, ROOT, scratchFolder, tickgap, tickgapJson } from "../support/cli.js";

const STUDY = `scene: defend-the-center
arms:
  mine: mine.safetensors
schedules:
  - iid:20%
seeds: 1..12
hypotheses:
  - { name: Waiting costs, contrast: time, above: 0 }
  - { name: Waiting pays, contrast: time, below: 0 }
  - { name: The same by hand, contrast: score, arm: teacher, schedule: none, minus: { schedule: "iid:20%" }, above: 0 }
`;

const model = (name) => join(ROOT, `models/defend-the-center/${name}.safetensors`);

function studyFolder(text = STUDY) {
  const folder = scratchFolder();
  copyFileSync(model("ranked"), join(folder, "mine.safetensors"));
  writeFileSync(join(folder, "a.yaml"), text);
  const events = () =>
    readFileSync(join(folder, "a.ledger.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).event);
  return { folder, file: join(folder, "a.yaml"), events };
}

describe("a study", () => {
  it("is exploratory until it is frozen, and judges its hypotheses", async () => {
    const { folder, file, events } = studyFolder();
    const { study, splits } = await tickgapJson(`study run ${file}`);
    expect(study).toMatchObject({ status: "exploratory", controls: [{ passed: true }, { passed: true }] });
    expect(study.hypotheses.map(({ verdict }) => verdict)).toEqual(["supported", "refuted", "supported"]);
    expect(study.hypotheses[2].found).toEqual(splits[0].time);

    const frozen = await tickgapJson(`study freeze ${file}`);
    expect(frozen).toMatchObject({
      sha256: sha256(STUDY),
      files: { "mine.safetensors": sha256(readFileSync(model("ranked"))) },
    });
    const [here, there] = [scratchFolder(), scratchFolder()];
    expect((await tickgap(`study run ${file} --out ${here}`)).stdout).toMatch(/^Of 3 preregistered claims/);
    await tickgap(`study run a.yaml --out ${there}`, { cwd: folder });
    expect(contentsOf(there)).toEqual(contentsOf(here));
    expect(events()).toEqual(Array(3).fill(["started", "finished"]).flat());
  });

  it("is refused once it has changed, and the ledger keeps the failure", async () => {
    const { folder, file, events } = studyFolder();
    await tickgapJson(`study freeze ${file}`);
    const record = contentsOf(folder)["a.frozen.json"];
    writeFileSync(file, STUDY.replace("1..12", "1..13"));
    await expectRefusal(`study run ${file}`, /changed since it was frozen, in the plan \(seeds\)\./);
    await expectRefusal(`study freeze ${file}`, /changed since it was frozen/);
    writeFileSync(file, STUDY);
    copyFileSync(model("original"), join(folder, "mine.safetensors"));
    await expectRefusal(`study run ${file} --out ${join(folder, "out")}`, /frozen, in mine\.safetensors\./);
    expect(existsSync(join(folder, "out"))).toBe(false);
    expect(contentsOf(folder)["a.frozen.json"]).toBe(record);
    expect(events()).toEqual(["started", "failed", "started", "failed"]);
  });

  it("adds nothing to a file that is no ledger", async () => {
    const { file } = studyFolder();
    await expectRefusal(`study run ${file} --ledger ${file}`, /a\.yaml is not a ledger/);
    expect(readFileSync(file, "utf8")).toBe(STUDY);
  });

  it.each([
    ["seeds:", "seedz:", /line 6: seedz: unknown key/],
    ["1..12", "700000..700011", /line 6: seeds: mine.safetensors was trained on/],
    ["seeds: 1..12", "seeds: 1..12\ntrainingSeeds: 12..20", /line 6: seeds: they overlap/],
    ["- iid:20%", "- iid:200%", /line 5: schedules.0: /],
    ["mine.safetensors", "nobody", /line 3: arms.mine: Unknown policy/],
    ["defend-the-center", "moon", /line 1: scene: Unknown scene/],
    ["seeds: 1..12", "seeds: 1..12\nmetric: luck", /line 7: metric: .*no "luck"/],
    ["arm: teacher", "arm: you", /line 10: hypotheses.2.arm: "you" is not one of/],
    ["time, above: 0", "time", /line 8: hypotheses.0.above: .*verdict line/],
    ["time, above: 0", "improvement, above: 0", /line 8: hypotheses.0.contrast: .*baseline/],
  ])("names the line and key when %j becomes %j", (from, to, message) =>
    expectRefusal(`study run ${studyFolder(STUDY.replace(from, to)).file}`, message),
  );
});

describe("study size", () => {
  it("names a number of seeds at which the intervals are about as narrow as asked", async () => {
    const split = "split --policy wide-cone --schedule iid:20%";
    const pilot = scratchFolder();
    await tickgapJson(`${split} --seeds 1..60 --out ${pilot}`);
    const { figures } = await tickgapJson(`study size ${pilot} --margin 1`);
    const { low, high } = (await tickgapJson(`${split} --seeds 1001..${1000 + figures[0].time}`)).splits[0]
      .time;
    expect(Math.abs((high - low) / 2 - 1)).toBeLessThan(0.25);
  });

  it("refuses what is no result", () =>
    expectRefusal(`study size ${join(ROOT, "package.json")}`, /not the result of a split/));
});

it("ships the schema that it checks by", () => {
  expect(JSON.parse(readFileSync(join(ROOT, "schema/study.json"), "utf8"))).toEqual(studyJsonSchema());
});

it("ships studies of the paper that each set a published figure beside every one of ours", () => {
  const files = readdirSync(join(ROOT, "studies")).filter((name) => name.endsWith(".yaml"));
  const figures = files.flatMap((name) => readStudy(join(ROOT, "studies", name)).study.hypotheses);
  expect(figures.length).toBeGreaterThan(files.length);
  expect(figures.filter(({ published }) => !published)).toEqual([]);
});
