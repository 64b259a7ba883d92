import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { recordTraces, verify } from "../../dist/commands/verify/verify.js";
import { expectRefusal, scratchFile, scratchFolder, tickgapJson } from "../support/cli.js";
import { PYTHON, pythonHas } from "../support/python.js";

const LIVE = `live --engine vizdoom --scene deadly-corridor --policy teacher --seeds 1 --python ${PYTHON}`;

test.skipIf(!pythonHas())("without ViZDoom it says how to install it", async () => {
  const shadow = scratchFile("vizdoom.py", "raise ImportError('not installed')");
  const env = { ...process.env, PYTHONPATH: join(shadow, "..") };
  await expectRefusal(LIVE, /pip install vizdoom/, { cwd: scratchFolder(), env });
});

test("traces are never written over a file", async () => {
  await expect(recordTraces({ record: scratchFile("mine.jsonl", "mine") })).rejects.toThrow(/exists/);
});

describe.skipIf(!pythonHas("vizdoom"))("real ViZDoom", () => {
  test("its live play passes the gate, and it leaves nothing but the recordings", async () => {
    const [cwd, temporary] = [scratchFolder(), scratchFolder()];
    const result = await tickgapJson(`${LIVE} --impose iid:30%`, {
      cwd,
      env: { ...process.env, TMPDIR: temporary },
    });
    expect(result.engine).toMatch(/^vizdoom \d/);
    expect(result.fidelity.policies.teacher).toMatchObject({ episodes: 2, matched: 2 });
    expect([readdirSync(cwd), readdirSync(temporary)]).toEqual([["live-1-S.jsonl", "live-1-T0.jsonl"], []]);
  });

  test.each(["defend-the-center", "deadly-corridor"])("its paused traces of %s verify", async (scene) => {
    const record = join(scratchFolder(), "traces.jsonl");
    await recordTraces({ record, scene, seeds: "1..2" }, { python: PYTHON });
    expect(verify([record])).toMatchObject({ episodes: 2, exact: 2 });
  });
});
