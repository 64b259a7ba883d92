import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { analyzeDeferral } from "../../../src/switch/deferral/analysis.js";
import { readAnswers } from "../../../src/switch/deferral/answer-files.js";
import { scratchFile, scratchFolder } from "../../support/cli.js";

const lines = (name: string, records: object[]) =>
  scratchFile(name, records.map((each) => `${JSON.stringify(each)}\n`).join(""));
const read = (text: string) => readAnswers([scratchFile("a.csv", text)]);

const actor = [
  { i: 0, kind: "command", label: "shoot_4", choice: "collect_2", conf: 0.3, right: false },
  { i: 1, kind: "weapon", label: "pistol", choice: "pistol", conf: 0.9, right: true },
  { i: 2, kind: "command", label: "exit", choice: "exit", conf: 0.8, right: true },
];
const thinker = [
  { i: 2, kind: "command", label: "exit", choice: null, right: false, ms: 9 },
  { i: 0, kind: "command", label: "shoot_4", choice: "shoot_4", right: true, ms: 9 },
];

test("the paper's records are joined by index, and only commands are kept", () => {
  const questions = actor.map(({ kind, label, choice }, at) => ({
    question: { type: "choice", criteria: { [label]: "Do it.", [choice]: "Or this.", wait: null } },
    ...{ label, kind, category: `category ${at}`, source_run: `run ${at}` },
  }));
  const { sets, warnings } = readAnswers([lines("kev.jsonl", actor)], {
    thinker: lines("thinker.jsonl", thinker),
    questions: scratchFile("test.json", JSON.stringify(questions, null, 1)),
  });
  expect(sets).toMatchObject([
    {
      actor: "kev",
      answers: [
        {
          index: 0,
          confidence: 0.3,
          correct: false,
          thinkerCorrect: true,
          game: "run 0",
          category: "category 0",
          options: ["shoot_4", "collect_2", "wait"],
        },
        {
          index: 2,
          confidence: 0.8,
          correct: true,
          thinkerCorrect: false,
          game: "run 2",
          category: "category 2",
        },
      ],
    },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/Only command is analysed/)]);
});

test("without a test set, a label's kind is its category", () => {
  const [{ answers }] = readAnswers([lines("kev.jsonl", actor)]).sets;
  expect(answers.map(({ category }) => category)).toEqual(["shoot", "exit"]);
});

test("files that do not belong together are refused", () => {
  const joining = (records: object[]) => () =>
    readAnswers([lines("kev.jsonl", actor)], { thinker: lines("t.jsonl", records) });
  expect(joining([thinker[1], { ...thinker[0], i: 7 }])).toThrow(
    /kev.jsonl, line 3: .*t.jsonl has no record of question 2/,
  );
  expect(joining([thinker[0], { ...thinker[1], label: "wait" }])).toThrow(
    /line 1: question 0 has the label "shoot_4", but "wait"/,
  );
});

test("ties go to the lower index, whatever the order of the rows or the way they were saved", () => {
  const { sets } = read(
    "Results\r\nIndex;Confidence;Correct;Thinker Correct\r\n7;0,5;TRUE;FALSE\r\n\r\n3;0,5;FALSE;TRUE\r\n",
  );
  expect(analyzeDeferral(sets).curve[10].byConfidence).toBe(1);
});

test("actors that share a file name are told apart by their paths", () => {
  const paths = [lines("kev.jsonl", actor), lines("kev.jsonl", actor)];
  expect(readAnswers(paths).sets.map((set) => set.actor)).toEqual(paths);
});

test("a server's own confidence, nested among its extras, is not taken for the actor's", () => {
  const records = actor.map((record) => ({
    ...record,
    x: { confidence: 0.01, details: { order: record.i } },
  }));
  const { sets } = readAnswers([lines("kev.jsonl", records)]);
  expect(sets).toMatchObject([{ answers: [{ confidence: 0.3 }, { confidence: 0.8 }] }]);
});

test("the paper's folders tell the order of the options", () => {
  const paths = ["fixed_order", "shuffled_options"].map((name) => {
    const folder = join(scratchFolder(), name);
    mkdirSync(folder);
    writeFileSync(join(folder, "kev.csv"), "conf,right\n0.5,1\n");
    return join(folder, "kev.csv");
  });
  expect(readAnswers(paths).sets).toMatchObject([
    { actor: "kev", order: "fixed" },
    { actor: "kev", order: "shuffled" },
  ]);
});

test("without an index, each actor's rows count from 0, so that actors can be compared", () => {
  const { sets } = read("actor,conf,right\na,0.5,1\nb,0.6,1\na,0.7,0\nb,0.8,0\n");
  expect(sets.map(({ answers }) => answers.map(({ index }) => index).join())).toEqual(["0,1", "0,1"]);
});

test("questions of another kind need no thinker's answer", () => {
  const { sets } = read("kind,conf,right,thinker_correct\nweapon,0.5,1,\ncommand,0.6,1,0\n");
  expect(sets[0].answers).toMatchObject([{ index: 1, thinkerCorrect: false }]);
});

test.each(["go | wait", '"[""go"", ""wait""]"', `"['go', 'wait']"`, '"go,wait"'])(
  "options may be written as %s",
  (cell) => {
    const { sets } = read(`conf,right,label,options\n0.5,1,go,${cell}\n`);
    expect(sets[0].answers[0].options).toEqual(["go", "wait"]);
  },
);

test.each([
  ["confidence,correct\n0.5,1\n1.2,0\n", /a.csv, line 3, column confidence: expected a number from 0 to 1/],
  ["confidence,correct\n0.5,1\n,0\n", /line 3, column confidence: .* empty/],
  ["confidence,correct\n0.5,2\n", /line 2, column correct/],
  ["index,confidence\n1,0.5\n", /a.csv, line 1: there is no column "correct"/],
  ["index,confidence,correct\n1,0.5,1\n1,0.6,1\n", /line 3: question 1 is on line 2 too/],
  ["game,confidence,correct\nx,0.5,1\n,0.6,1\n", /line 3, column game/],
])("bad input names its line: %j", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("names that differ in letter case or Unicode form are one", () => {
  const table = (actor, category, label) =>
    `actor,game,category,label,choice,conf,correct\nZoë,a,café,shoot_1,wait,0.2,0\n${actor},A,${category},${label},wait,0.9,0`;
  expect(read(table("ZOË".normalize("NFD"), "Café".normalize("NFD"), "Shoot_2")).sets).toEqual(
    read(table("Zoë", "café", "shoot_2").replace(",A,", ",a,")).sets,
  );
});

test("two spellings that answered one question are two actors", () => {
  const { sets } = read("actor,i,conf,correct\nm,0,0.2,0\nM,0,0.9,1");
  expect(sets.map((set) => set.actor)).toEqual(["m", "M"]);
});

test("the suffix _shuffled gives the order of the options", () => {
  const { sets } = readAnswers([lines("kev.jsonl", actor), lines("kev_shuffled.jsonl", actor)]);
  expect(sets.map((set) => [set.actor, set.order])).toEqual([
    ["kev", "fixed"],
    ["kev", "shuffled"],
  ]);
});
