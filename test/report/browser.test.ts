import { execFile } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { CHROMIUM, FIREFOX, launchBrowser, openInFirefox, openReport } from "../support/browser.js";
import { BIN, contentsOf, ROOT, scratchFolder, tickgapJson } from "../support/cli.js";

const HOSTILE = `</script><img/src/onerror/><!--"'&amp;$(id)`;
const CORRIDOR = "--scene deadly-corridor --seeds 1..5";
const STUDY = `title: A <b>small</b> study
scene: deadly-corridor
arms: { still: idle }
schedules: ["iid:8%"]
seeds: 1..6
hypotheses:
  - { name: Waiting costs, contrast: time, above: 0, published: { estimate: 3, low: 1, high: 5 } }
`;

describe.skipIf(!CHROMIUM)("report.html in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  async function open(command, cwd = scratchFolder()) {
    const words = typeof command === "string" ? command.split(" ") : command;
    const result = await tickgapJson([...words, "--out", "out"], { cwd });
    const out = join(cwd, "out");
    const { page, faults } = await openReport(browser, out);
    onTestFinished(() => page.close());
    return { result, page, faults, files: contentsOf(out) };
  }

  /** Gives a shell the page's command, as a reader would copy it. */
  async function runAgain(page, cwd) {
    const command = await page.locator(".command").last().innerText();
    const script = `node=$1 bin=$2; tickgap() { "$node" "$bin" "$@" --json; }; ${command}`;
    const { stdout } = await promisify(execFile)("sh", ["-c", script, "sh", process.execPath, BIN], { cwd });
    return JSON.parse(stdout);
  }

  /** The texts of each saved plot, which must be well-formed XML. */
  function readPlots(page, files) {
    const plots = Object.keys(files).filter((name) => name.endsWith(".svg"));
    return page.evaluate(
      (sources) =>
        sources.map((source) => {
          const svg = new DOMParser().parseFromString(source, "image/svg+xml");
          if (svg.querySelector("parsererror, script, img")) throw new Error(source);
          return svg.documentElement.textContent;
        }),
      plots.map((name) => files[name]),
    );
  }

  it.each([
    [`sweep ${CORRIDOR} --policy idle --schedule iid:4% iid:8% --margin 50 --budget-ticks 3`, "budget"],
    [`play ${CORRIDOR} --policy teacher`, "run-lengths"],
    ["analyze episodes.csv --margin 10", "pairs"],
    ["explain --policy wide-cone --seeds 1..5 --kinds 2", "errors"],
    [`bias ${CORRIDOR}`, "bias"],
    ["conveyor --policy teacher random --parts 50", "cliff"],
    [`deferral ${CORRIDOR}`, "reliability"],
    [`switch ${CORRIDOR} --scan 100ms`, "break-even"],
    ["study run study.yaml", "hypotheses"],
    ["train --seeds 700000..700009 --steps 5", null],
    ["bounds", null],
  ])("shows %s without a fault, fits a phone, and says how to run it again", async (command, plot) => {
    const cwd = scratchFolder();
    copyFileSync(join(ROOT, "examples/episodes.csv"), join(cwd, "episodes.csv"));
    writeFileSync(join(cwd, "study.yaml"), STUDY);
    const { result, page, faults, files } = await open(command, cwd);
    expect(await page.locator("h1").innerText()).toMatch(/\w.*\.$/);
    expect(files["report.html"]).not.toMatch(/NaN|Infinity|\[object/);
    if (plot) expect(files).toHaveProperty([`report-${plot}.svg`]);
    expect(await readPlots(page, files)).toHaveLength(await page.locator("svg:visible").count());
    await page.setViewportSize({ width: 360, height: 700 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(faults).toEqual([]);
    expect(await runAgain(page, cwd)).toEqual(result);
  });

  it("shows live play with its gate", async () => {
    const { page, faults } = await open("live --scene deadly-corridor --policy idle --seeds 1 --runs 1");
    expect(await page.locator("header").first().innerText()).toMatch(/check passed/);
    expect(faults).toEqual([]);
  });

  it("shows a cue on exactly the tables that a phone cuts off", async () => {
    const { page } = await open("sweep --policy original --seeds 1..6");
    await page.setViewportSize({ width: 390, height: 800 });
    const states = () =>
      page
        .locator(".scroll")
        .evaluateAll((all) =>
          all.map(
            (box) =>
              `cut ${box.scrollWidth > box.clientWidth}, cue ${box.firstElementChild.offsetHeight > 0}`,
          ),
        );
    await expect
      .poll(async () => [...new Set(await states())].sort())
      .toEqual(["cut false, cue false", "cut true, cue true"]);
  });

  it("replays teacher and policy under a slider, the keyboard and a play button", async () => {
    const { page, faults, files } = await open(
      "split --policy wide-cone idle --schedule fixed:50ms --seeds 1..5",
    );
    expect(await page.locator("h1").innerText()).toMatch(
      /^On fixed:50ms, wide-cone (needs|gains|may need) .*\.$/,
    );
    const slider = page.getByRole("slider");
    const views = () =>
      page.locator(".panels canvas").evaluateAll((all) => all.map((view) => view.toDataURL()));
    const [teacher, policy] = await views();
    expect(policy).toBe(teacher);

    await slider.fill("200");
    expect(new Set([teacher, ...(await views())]).size).toBe(3);
    expect(await page.locator("#now").innerText()).toBe("Tick 200, 5.71 s");
    await slider.press("ArrowRight");
    expect(await page.locator("#now").innerText()).toBe("Tick 201, 5.74 s, skipped");

    await slider.press("Space");
    await expect.poll(async () => Number(await slider.inputValue())).toBeGreaterThan(203);
    await page.getByRole("button", { name: "Pause" }).click();
    await slider.press("End");
    await page.getByRole("combobox").selectOption({ label: "idle" });
    const [, seed] = /Seed (\d+)/.exec(await page.locator("main").innerText());
    for (const [panel, arm] of ["teacher", "idle"].entries()) {
      const row = files["episodes.csv"]
        .split("\n")
        .find((line) => line.startsWith(`${arm},fixed:50ms,${seed},`));
      const [ticks, , shots, hits] = row.split(",").slice(4);
      expect(await page.locator("output").nth(panel).innerText()).toMatch(
        new RegExp(
          `^${shots > 0 ? "accuracy\\s[^,]+, " : ""}shots\\s${shots}, hits\\s${hits},.* ended at tick\\s${ticks}$`,
        ),
      );
    }
    expect(faults).toEqual([]);
  });

  it("keeps labels, file names and a scene's words as text", async () => {
    const cwd = scratchFolder();
    const text = JSON.stringify(HOSTILE);
    const file = `it's <b> & "co" $HOME.js`;
    writeFileSync(
      join(cwd, file),
      `export default {
        tickMs: 20, lag: 0, idle: 0, metrics: { score: { count: ${text}, unit: "\\u0007" + ${text}, better: "higher" } },
        teacher: { start: () => ({ decide: () => 1 }) },
        topView: { walls: [], figures: (x) => [{ kind: ${text}, x, y: 0, radius: 1 }] },
        start: (seed) => ({
          tick: 0, x: seed,
          get done() { return this.tick >= 30; },
          observe() { return this.x; },
          step(action) { this.tick++; this.x += action; },
          counts() { return { [${text}]: this.x }; },
        }),
      };`,
    );
    const command = ["split", "--scene", file, "--policy", `${HOSTILE}=idle`, "--seeds", "1..5"];
    const { result, page, faults, files } = await open(command, cwd);
    for (const place of ["h1", ".key", "output"])
      expect(await page.locator(place).first().innerText()).toContain(HOSTILE);
    expect(await page.locator("dt").allInnerTexts()).toEqual([file]);
    expect(await page.locator("img, b").count()).toBe(0);
    expect((await readPlots(page, files)).join()).toContain(HOSTILE);
    expect(Object.keys(files).join()).toMatch(/^[a-z\d.,-]+$/);
    expect(faults).toEqual([]);
    expect(await runAgain(page, cwd)).toEqual(result);
  });

  it("forbids the network, and any script but its own", async () => {
    const requests = [];
    const server = createServer((request, response) => response.end(String(requests.push(request.url))));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${server.address().port}/`;
    const out = scratchFolder();
    await tickgapJson(`play ${CORRIDOR} --policy teacher --out ${out}`);
    const path = join(out, "report.html");
    const added = `<img src="${url}"><script>document.title = "ran"</script>`;
    writeFileSync(path, readFileSync(path, "utf8").replace("<main>", added));
    const { page, faults } = await openReport(browser, out);
    expect(await page.title()).not.toBe("ran");
    expect(faults.filter((fault) => /Content Security Policy/.test(fault))).toHaveLength(2);
    expect(requests).toEqual([]);
  });
});

it.skipIf(!FIREFOX)("the replay draws, seeks and plays in Firefox", async () => {
  const out = scratchFolder();
  await tickgapJson(`split --policy original --schedule fixed:50ms --seeds 1..5 --out ${out}`);
  const { page, faults } = await openInFirefox(out);
  const views = () => page.$$eval(".panels canvas", (all) => all.map((view) => view.toDataURL()));
  const tick = () => page.$eval("input[type=range]", (slider) => Number(slider.value));
  const [opening] = await views();
  await page.focus("input[type=range]");
  await page.keyboard.press("ArrowRight");
  expect(await page.$eval("#now", (now) => now.textContent)).toBe("Tick 1, 0.03 s, skipped");
  await page.keyboard.press(" ");
  await expect.poll(tick, { timeout: 20_000 }).toBeGreaterThan(20);
  expect(await views()).not.toContain(opening);
  expect(faults).toEqual([]);
});
