import { describe, expect, it } from 'vitest';
import type { Goal } from '../../core/goal.ts';
import { goal, type Host, lines, planned, systemsOf } from './support.ts';

const thing = (name: string, rest = ''): string => `
system: ${name}
${rest}
state: {properties: {}}
actions:
  add: {params: {name: {}}, pre: {${name}: {$name: {exists: false}}}, post: {${name}: {$name: {exists: true}}}}
  drop: {params: {name: {}}, pre: {${name}: {$name: {exists: true}}}, post: {${name}: {$name: {exists: false}}}}
`;
const systems = await systemsOf(thing('book'), thing('shelf', 'precedes: [book]'));
const gone = (address: string): Goal => goal(address, { exists: false });

function order(host: Host, ...goals: Goal[]): string[] {
  const { steps } = planned(systems, host, goals);
  expect(steps.slice(1).map(({ after }) => after.length)).not.toContain(0);
  return lines(steps);
}

describe('a system that precedes another', () => {
  it('comes first, and goes last', () => {
    expect(order({}, goal('book:a', {}), goal('shelf:s', {}))).toEqual(['shelf.add s', 'book.add a']);
    const host = { 'book:a': {}, 'shelf:s': {} };
    expect(order(host, gone('book:a'), gone('shelf:s'))).toEqual(['book.drop a', 'shelf.drop s']);
  });

  it('goes before what comes', () => {
    expect(order({ 'shelf:s': {} }, goal('book:a', {}), gone('shelf:s'))).toEqual(['shelf.drop s', 'book.add a']);
  });

  it('gives way to `requires`, without a cycle', () => {
    const shelves = [goal('shelf:s', {}, { requires: ['book:a'] }), goal('shelf:t', {}, { requires: ['book:b'] })];
    const steps = order({}, goal('book:a', {}), goal('book:b', {}), ...shelves);
    expect(steps).toEqual(['book.add a', 'shelf.add s', 'book.add b', 'shelf.add t']);
  });

  it('must name a system', async () => {
    await expect(systemsOf(thing('book'), thing('shelf', 'precedes: [boko]'))).rejects.toThrow(/boko/);
  });
});
