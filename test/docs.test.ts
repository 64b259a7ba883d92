import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { BIN, ROOT, scratchFolder, tickgap } from "./support/cli.js";
import { PYTHON, pythonHas } from "./support/python.js";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const COMMANDS = readdirSync(join(ROOT, "src/commands")).filter((name) => !name.endsWith(".ts"));
/** These run until they are interrupted, which their own tests do. */
const ENDLESS = ["serve", "worker"];
const hasGymnasium = pythonHas("gymnasium");

const textOf = (page) => readFileSync(join(ROOT, page), "utf8");
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(
    ([, block]) => block,
  );

/** Runs a script where tickgap is installed, in a folder that has the examples and nothing else. */
async function shell(script) {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
  symlinkSync(ROOT, join(cwd, "node_modules/tickgap"));
  symlinkSync(join(ROOT, "node_modules/fast-check"), join(cwd, "node_modules/fast-check"));
  symlinkSync(join(ROOT, "examples"), join(cwd, "examples"));
  writeFileSync(
    join(cwd, "node_modules/.bin/tickgap"),
    `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"`,
    { mode: 0o755 },
  );
  const PATH = [join(cwd, "node_modules/.bin"), dirname(PYTHON), process.env.PATH].join(delimiter);
  return (await promisify(execFile)("sh", ["-ec", script], { cwd, env: { ...process.env, PATH } })).stdout;
}

describe("the docs", () => {
  const lines = PAGES.flatMap((page) => blocksOf(page, "sh")).flatMap((block) =>
    block.replace(/\\\n */g, "").split("\n"),
  );
  for (const line of new Set(
    lines.map((each) => each.replace(/^npx /, "")).filter((each) => each.startsWith("tickgap ")),
  )) {
    it.skipIf(line.includes("gym:") && !hasGymnasium)(`show a command that runs: ${line}`, async () => {
      expect(await shell(line)).toMatch(/\d/);
    });
  }

  // A console block with output is one command and excerpts of what it prints. The text up to the next block or heading
  // may quote intervals from it.
  for (const page of PAGES) {
    const shown = /^```console\n\$ (tickgap [^\n]*)\n([^$`][^`]*)```(.*?)(?=^```|^#|$(?!\n))/gms;
    for (const [, command, output, prose] of textOf(page)
      .replace(/ \\\n */g, " ")
      .matchAll(shown)) {
      it.skipIf(/gym:|\.py/.test(command) && !hasGymnasium)(
        `quote what this prints: ${command}`,
        async () => {
          const flat = (text) => text.replaceAll("−", "-").replace(/\s+/g, " ").trim();
          const printed = flat(await shell(command));
          const quoted = [...output.split("\n"), ...(prose.match(/[−\d.]+ (pp )?\[[−\d., ]+\]/g) ?? [])];
          expect(quoted.map(flat).filter((text) => !printed.includes(text))).toEqual([]);
        },
      );
    }
  }

  it.each([
    ["docs/reference.md", "scripts/reference.js"],
    ["python/tickgap/keywords.py", "scripts/keywords.js"],
  ])("have %s as the commands' schemas give it", async (file, script) => {
    const { stdout } = await promisify(execFile)(process.execPath, [script, "--print"], { cwd: ROOT });
    expect(textOf(file)).toBe(stdout);
  });

  it.each([...["docs/scenes.md", "docs/theory.md"].flatMap((page) => blocksOf(page, "js")).entries()])(
    "show library program %i, which runs",
    async (_, program) => {
      expect(await shell(`node --input-type=module <<'END'\n${program}END`)).toMatch(/\d/);
    },
  );

  it.each(PAGES)("link from %s only to files and headings that exist", (page) => {
    const anchorsOf = (file) =>
      [...textOf(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
    const broken = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
      ([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      },
    );
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  it("list every page in the README, and every folder of the source in the architecture", () => {
    expect(PAGES.slice(1).filter((page) => !textOf("README.md").includes(`(${page})`))).toEqual([]);
    const folders = readdirSync(join(ROOT, "src")).filter((name) => !name.endsWith(".ts"));
    expect(folders.filter((name) => !textOf("docs/architecture.md").includes(`\`${name}\``))).toEqual([]);
  });
});

describe("--help", () => {
  it("lists every command", async () => {
    const listed = [...(await tickgap("--help")).stdout.split("Example")[0].matchAll(/^ {2}(\w+)/gm)].map(
      ([, name]) => name,
    );
    expect(listed.sort()).toEqual([...COMMANDS, "help"].sort());
  });

  it.each([...COMMANDS, "study size"])("of %s has examples that run", async (command) => {
    const [, examples] = (await tickgap(`${command} --help`)).stdout.split(/^Examples?:\n/m);
    expect(examples).toContain(`tickgap ${command}`);
    if (!ENDLESS.includes(command)) expect(await shell(examples)).toMatch(/\d/);
  });
});
