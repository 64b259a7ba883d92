// A thread that waits for each job's way there and back loses as much as a cheap episode takes. So quick jobs travel in
// groups, and slow ones alone.

export const MOST_IN_GROUP = 32;

/** How much of a group was completed. */
export interface GroupEnd {
  /** How many items were completed, from the start of the group. It is at least 1. */
  readonly done: number;
  readonly hadTimeLeft: boolean;
}

/**
 * Gives a function that hands an item to `send`, which is open at most `lanes` times at once and must not fail. Items
 * that it leaves undone are sent again, and groups shrink to what was done.
 */
export function inGroups<Item>(
  lanes: number,
  send: (items: Item[]) => Promise<GroupEnd>,
): (item: Item) => void {
  const waiting: Item[] = [];
  let [free, size] = [lanes, 1];

  async function lane(): Promise<void> {
    free--;
    while (waiting.length > 0) {
      // Groups shrink toward the end, so that no thread is left with a long group while the others idle.
      const group = waiting.splice(0, Math.min(size, Math.ceil(waiting.length / (2 * lanes - 1))));
      const { done, hadTimeLeft } = await send(group);
      size = hadTimeLeft ? Math.min(2 * done, MOST_IN_GROUP) : done;
      waiting.unshift(...group.slice(done));
    }
    free++;
  }

  return (item) => {
    waiting.push(item);
    if (free > 0) void lane();
  };
}
