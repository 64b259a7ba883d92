import { gzipSync } from "node:zlib";
import fc from "fast-check";
import Papa from "papaparse";
import { expect, it } from "vitest";
import { parseTable, readTable } from "../../../src/io/table/read-table.js";
import { scratchFile } from "../../support/cli.js";

function contentsOf(table) {
  const [seed, score, won] = ["seed", "score", "won"].map((name) => table.column(name));
  return table.map((row) => [seed.whole(row), score.number(row), won.boolean(row)]);
}

function numbersOf(text, name = "x") {
  const table = parseTable(text, "t.csv");
  const column = table.column(name);
  return { numbers: table.map((row) => column.number(row)), warnings: table.warnings };
}

it.each([
  ["commas", "seed,score,won\n7,1234.5,true\n8,-0.25,false\n"],
  ["tabs and old Mac line ends", "seed\tscore\twon\r7\t1234.5\t1\r8\t-0.25\t0"],
  ["aligned spaces", " seed   score  won\n    7  1234.5  yes\n    8   -0.25   no\n"],
  ["semicolons and decimal commas", "seed;score;won\r\n7;1.234,5;TRUE\n8;-0,25;FALSE\r\n"],
  ["thousands separators", 'seed,score,won\n7,"1,234.5",true\n8,-2.5e-1,false'],
  ["no-break spaces", "sep=;\nseed;score;won\n7;1\u00a0234,5;true\n8;−0,25;false"],
  ["a byte order mark and capitals", "\ufeffSEED , Score , WON\n7, 1234.5, True\n8, -0.25, False"],
  ["titles and blank rows", "Run 3, March,\nGames,2,\n,,\nseed,score,won\n\n7,1234.5,1\n  \n8,-0.25,0\n,,\n"],
  ["a comment and a fence", '```csv\n#{"a": 1, "b": 2}\nseed,score,won\n7,1234.5,1\n8,-0.25,0\n```\n'],
  ["pandas' index", ",Unnamed: 0,seed,score,won\n0,0,7.0,1234.5,True\n1,1,8.0,-0.25,False\n"],
  ["a repeated header", "seed,score,won\n7,1234.5,1\nseed,score,won\n8,-0.25,0\n"],
  [
    "JSON lines with nested keys",
    '{"seed":7,"m":{"score":1234.5,"won":true},"x":NaN}\n\n{"m":{"won":false,"score":"-0.25"},"seed":8.0}\n',
  ],
  ["a JSON array", '[\n{"seed":7,"score":1234.5,"won":1},\n{"seed":8,"score":-0.25,"won":0}\n]'],
  ["gzip", gzipSync("seed,score,won\n7,1234.5,true\n8,-0.25,false\n")],
])("reads a table with %s", (_, content) => {
  const table = readTable(scratchFile("table", content));
  expect(contentsOf(table)).toEqual([
    [7, 1234.5, true],
    [8, -0.25, false],
  ]);
  expect(table.warnings).toEqual([]);
});

it.each([
  [
    'seed,score,won,note\n1,2,1,"two\nlines"\n\n2,n/a,1,',
    /t, line 5, column score: expected a number.*"n\/a"/,
  ],
  ["seed,score,won\n1,2,1\n2", /line 3, column score: .* the cell is empty/],
  ["seed,score,won\n1.5,2,1", /line 2, column seed: expected a whole number/],
  ["seed,score,won\n1,0x10,1", /expected a number/],
  ["seed,score,won\n1,1e999,1", /expected a number/],
  ["seed,score,won\n1,2,maybe", /column won: expected true or false/],
  ["seed,score,won\n1,2,1\n1,2,5,1", /line 3: the row has 4 cells/],
  ['seed,score,won\n1,2,1\n1,2,1\n1,"2,1\n', /line 4: quoted field unterminated/],
  ["seed,score,won\n1,2,1\nTotal,2,1", /line 3: "Total" sums up/],
  ["seed,score,score,won\n1,2,3,1", /several columns could be "score"/],
  ["seed,points\n1,2", /no column "score". Its columns are seed, points/],
  ["seed,score,won\n", /no rows/],
  [" \n", /is empty/],
  ['{"seed":1,"score":2,"won":1}\n{oops}\n{}', /line 2: not valid JSON/],
  [`${'{"a":'.repeat(40)}1${"}".repeat(40)}`, /nested 32 deep/],
])("refuses %j", (text, message) => expect(() => contentsOf(parseTable(text, "t"))).toThrow(message));

it.each([
  ["x,y\n1.234,1", [1.234]],
  ["x;y\n1.234;1\n2,5;1", [1234, 2.5]],
  ["x;y\n1,234;1\n0,125;1", [1.234, 0.125]],
  ['x,y\n"1,234",0.5', [1234]],
  ["x\n5,3\n6,25", [5.3, 6.25]],
])("reads the ambiguous number in %j by the others", (text, numbers) =>
  expect(numbersOf(text)).toEqual({ numbers, warnings: [] }),
);

it("says how it read an ambiguous number that nothing settles, or refuses it", () => {
  expect(numbersOf("x;y\n1,234;1")).toEqual({
    numbers: [1.234],
    warnings: ['t.csv, line 2, column x: "1,234" is read as 1.234, and not as 1234.'],
  });
  expect(() => numbersOf('x,y\n"1,234",1')).toThrow(/line 2, column x: "1,234" could be 1.234 or 1234/);
  expect(() => numbersOf("x;y\n987;1\n1.234;1")).toThrow(/line 3.*could be/);
});

it("numbers the columns of a file without a header", () => {
  expect(numbersOf("200 0,005768\n500 0,1\n", "2").numbers).toEqual([0.005768, 0.1]);
  expect(numbersOf("My run\n200,5.5\n500,6\n", "2").numbers).toEqual([5.5, 6]);
});

it("reports half a line at the end of JSON lines", () => {
  expect(numbersOf('{"x":1}\n{"x":2}\n{"x":')).toEqual({
    numbers: [1, 2],
    warnings: [expect.stringMatching(/line 3: the last line is cut off/)],
  });
});

it("reads back any numbers and notes, whatever the separator", () => {
  const note = fc.string({ unit: fc.constantFrom(...'ab ,;|\t\n"') });
  const rows = fc.array(fc.tuple(fc.double({ noNaN: true, noDefaultInfinity: true }), note), {
    minLength: 1,
  });
  fc.assert(
    fc.property(rows, fc.constantFrom(",", ";", "\t"), (data, delimiter) => {
      const lines = [["x", "note", "n"], ...data.map(([x, text]) => [x, text, 0.5])];
      const { numbers } = numbersOf(Papa.unparse(lines, { delimiter }));
      expect(numbers).toEqual(data.map(([x]) => x + 0));
    }),
  );
});
