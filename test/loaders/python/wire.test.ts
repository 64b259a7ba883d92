import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { arrayOfNumbers, withLists } from "../../../src/io/nd-array.js";
import { Bridge } from "../../../src/loaders/python/bridge.js";
import { Stopwatch } from "../../../src/loaders/stopwatch.js";
import { scratchFile } from "../../support/cli.js";
import { PYTHON, pythonHas } from "../../support/python.js";

test.skipIf(!pythonHas("numpy"))(
  "arrays of any type and size cross to Python and back, beside other values",
  async () => {
    const bridge = new Bridge({ python: PYTHON, timeoutMs: 20_000 });
    onTestFinished(() => bridge.close());
    const file = scratchFile(
      "map.py",
      "from_server = lambda parts: {key: [part[0][::-1], part[1]] for key, part in reversed(parts.items())}",
    );
    const { fromServer } = await bridge.loadMap(file, new Stopwatch());
    const array = fc.oneof(
      fc.float32Array(),
      fc.float64Array(),
      fc.int16Array(),
      fc.constant(Uint8Array.from({ length: 200_000 }, (_, at) => at % 251)),
    );
    const other = fc.constantFrom("a\n$array", Number.NaN, null, 1.5);
    await fc.assert(
      fc.asyncProperty(
        fc.dictionary(fc.constantFrom("7", "b", "2", "a"), fc.tuple(array, other), { noNullPrototype: true }),
        async (parts) => {
          const each = (change) =>
            Object.fromEntries(
              Object.entries(parts).map(([key, [numbers, rest]]) => [key, [change(numbers), rest]]),
            );
          expect(withLists(await fromServer(each(arrayOfNumbers)))).toEqual(
            each((numbers) => [...numbers].reverse()),
          );
        },
      ),
      { numRuns: 20 },
    );
  },
);
