import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT, scratchFolder } from "../support/cli.js";

it.each([
  ["stats", 'import { a } from "../io/a.js";', 0],
  ["stats", 'import { a } from "../emulator/a.js";', 1],
  ["http", 'await import("../python/a.js");', 1],
  ["decider", 'export * from "../doom/a.js";', 1],
  ["unlisted", "", 1],
])("checks %s with %j, and exits with %i", (folder, source, status) => {
  const root = scratchFolder();
  mkdirSync(join(root, folder));
  writeFileSync(join(root, folder, "file.ts"), source);
  expect(spawnSync(process.execPath, [join(ROOT, "scripts/check-imports.js"), root]).status).toBe(status);
});
