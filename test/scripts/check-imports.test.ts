import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT, scratchFolder } from "../support/cli.js";

it.each([
  ["stats", 'import { a } from "../io/a.js";', 0],
  ["stats", 'import { a } from "../emulator/a.js";', 1],
  ["switch", 'await import("../theory/a.js");', 1],
  ["stats", 'import { a } from "./other.js";', 1],
  ["stats", 'import type { A } from "./other.js";', 1],
  ["stats", 'import { a } from "./third.js";', 0],
  ["decider", 'export * from "../doom/a.js";', 1],
  ["unlisted", "", 1],
])("checks %s with %j, and exits with %i", (folder, source, status) => {
  const root = scratchFolder();
  mkdirSync(join(root, folder));
  writeFileSync(join(root, folder, "file.ts"), source);
  if (folder === "stats") writeFileSync(join(root, folder, "other.ts"), 'import { b } from "./file.js";');
  expect(spawnSync(process.execPath, [join(ROOT, "scripts/check-imports.js"), root]).status).toBe(status);
});
