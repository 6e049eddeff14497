import { QueryError } from '../query.ts';

/** A compiled query is stopped by a count, so that the same query always meets the same end. */
const MOST_STEPS = 20_000_000;
/** The full jq cannot count, so it is stopped by the clock and by the size of its heap. */
export const FULL_JQ_SECONDS = 10;
export const FULL_JQ_BYTES = 256 << 20;
export const MOST_ITEMS = 1_000_000;
export const LONGEST_OUTPUT = 32 << 20;
export const LONGEST_QUERY = 16_000;

/** Copying an item or a character costs far less than evaluating a node. */
const COPIES_PER_STEP = 4;

export const tooLong = (): QueryError => new QueryError('it does not end, or takes too long, and was stopped');
export const tooLarge = (): QueryError => new QueryError('it builds too large a value, and was stopped');

/** The work that one run of a query has left. */
export class Meter {
  private left = MOST_STEPS;

  step(count = 1): void {
    this.left -= count;
    if (this.left < 0) throw tooLong();
  }

  copy(size: number): void {
    this.left -= size / COPIES_PER_STEP;
    if (this.left < 0) throw tooLarge();
  }
}
