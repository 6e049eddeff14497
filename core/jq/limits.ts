import { QueryError } from '../query.ts';

/** A compiled query is stopped by a count, so that the same query always meets the same end. */
const MOST_STEPS = 20_000_000;
/** For the full jq, which cannot count, and for steps that are far slower than most. */
export const MOST_SECONDS = 10;
export const FULL_JQ_BYTES = 256 << 20;
export const MOST_ITEMS = 1_000_000;
export const LONGEST_OUTPUT = 32 << 20;
export const LONGEST_QUERY = 16_000;

/** Copying an item or a character costs far less than evaluating a node. */
const COPIES_PER_STEP = 4;
const STEPS_PER_LOOK = 1000;

export const tooLong = (): QueryError => new QueryError('it does not end, or takes too long, and was stopped');
export const tooLarge = (): QueryError => new QueryError('it builds too large a value, and was stopped');

/** The work that one run of a query has left. */
export class Meter {
  private used = 0;
  private nextLook = STEPS_PER_LOOK;
  private deadline: number | undefined;

  step(count = 1): void {
    this.used += count;
    if (this.used > this.nextLook) this.look(tooLong);
  }

  copy(size: number): void {
    this.used += size / COPIES_PER_STEP;
    if (this.used > this.nextLook) this.look(tooLarge);
  }

  private look(overdrawn: () => QueryError): void {
    if (this.used > MOST_STEPS) throw overdrawn();
    this.nextLook = this.used + STEPS_PER_LOOK;
    this.deadline ??= performance.now() + MOST_SECONDS * 1000;
    if (performance.now() > this.deadline) throw tooLong();
  }
}
