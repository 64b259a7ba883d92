/** Remembers a loader's results by its JSON arguments, so that a worker opens each file or process once. */
export function memoized<Arguments extends unknown[], Value>(
  load: (...input: Arguments) => Value,
): (...input: Arguments) => Value {
  const loaded = new Map<string, Value>();
  return (...input) => {
    const key = JSON.stringify(input);
    if (!loaded.has(key)) loaded.set(key, load(...input));
    return loaded.get(key) as Value;
  };
}
