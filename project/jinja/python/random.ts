import { createHash } from 'node:crypto';
import { fail } from '../errors.ts';
import { nextSeed, spend } from '../meter.ts';
import { asInteger, type Py } from './types.ts';

const SIZE = 624;

/** Python's `random.Random`: a Mersenne Twister that makes the same choices from the same seed. */
export class Random {
  private readonly state = new Uint32Array(SIZE);
  private index = SIZE;

  /** With None, the choices differ between runs and hosts, but not between renders of one run. */
  constructor(seed: Py) {
    const key = keyOf(seed ?? nextSeed());
    const { state } = this;
    const mixed = (i: number, factor: number): number => Math.imul(this.at(i - 1) ^ (this.at(i - 1) >>> 30), factor);
    spend(SIZE + key.length);
    state[0] = 19650218;
    for (let i = 1; i < SIZE; i++) state[i] = mixed(i, 1812433253) + i;
    let i = 1;
    const stir = (factor: number, addend: number): void => {
      state[i] = (this.at(i) ^ mixed(i, factor)) + addend;
      if (++i === SIZE) [state[0], i] = [this.at(SIZE - 1), 1];
    };
    for (let k = 0; k < Math.max(SIZE, key.length); k++) stir(1664525, (key[k % key.length] ?? 0) + (k % key.length));
    for (let k = 1; k < SIZE; k++) stir(1566083941, -i);
    state[0] = 0x80000000;
  }

  private at(index: number): number {
    return this.state[index % SIZE] ?? 0;
  }

  private next(): number {
    if (this.index === SIZE) {
      for (let i = 0; i < SIZE; i++) {
        const joined = (this.at(i) & 0x80000000) | (this.at(i + 1) & 0x7fffffff);
        this.state[i] = this.at(i + 397) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
      }
      this.index = 0;
    }
    let word = this.at(this.index++);
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }

  below(limit: bigint): bigint {
    if (limit <= 0n) fail('There is nothing to choose from.');
    const bits = limit.toString(2).length;
    for (;;) {
      let value = 0n;
      for (let done = 0; done < bits; done += 32)
        value |= BigInt(this.next() >>> Math.max(0, 32 - bits + done)) << BigInt(done);
      if (value < limit) return value;
    }
  }

  choose<T>(items: readonly T[]): T | undefined {
    return items[Number(this.below(BigInt(items.length)))];
  }

  shuffled(items: readonly Py[]): Py[] {
    const result = [...items];
    for (let i = result.length - 1; i > 0; i--) {
      const j = Number(this.below(BigInt(i + 1)));
      [result[i], result[j]] = [result[j] ?? null, result[i] ?? null];
    }
    return result;
  }
}

/** The seed as 32-bit words, the lowest first. */
function keyOf(seed: Py): number[] {
  const digits =
    typeof seed === 'string'
      ? Buffer.from(seed).toString('hex') + createHash('sha512').update(seed).digest('hex')
      : (typeof seed === 'bigint' ? seed : BigInt(asInteger(seed))).toString(16).replace('-', '');
  const significant = digits.replace(/^0+(?=.)/, '');
  const words = significant.padStart(Math.ceil(significant.length / 8) * 8, '0').match(/.{8}/g) ?? [];
  return words.map((word) => Number.parseInt(word, 16)).reverse();
}
