import { expect, it } from 'vitest';
import { GoalError } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { normalize } from '../../systems/web_server/normalize.ts';
import { siteOf } from '../../systems/web_server/site.ts';

it.each<[string, Fields]>([
  ['../shop', {}],
  ['shop', { names: ['a.test; include /etc/passwd'] }],
  ['shop', { names: ['a.test\n'] }],
  ['shop', { names: ['~^.*$'] }],
  ['shop', { root: '/srv/$uri' }],
  ['shop', { root: '/srv/"; autoindex on; #' }],
  ['shop', { root: '/srv\nInclude /tmp/x' }],
  ['shop', { root: 'srv' }],
  ['shop', { upstream: 'http://$host' }],
  ['shop', { upstream: 'https://a.test' }],
  ['shop', { upstream: 'a.test:70000' }],
])('web_server refuses %s with %j', (key, fields) => {
  expect(() => normalize({ key, fields })).toThrow(GoalError);
});

it('web_server gives names and addresses one form', () => {
  const fields = { names: ['Shop.Test', 'shop.test'], upstream: '[::1]/app/' };
  expect(normalize({ key: 'shop', fields }).fields).toEqual({ names: ['shop.test'], upstream: 'http://[::1]:80/app' });
});

it.each<[Fields, Fields, string]>([
  [{ root: '/a' }, { root: '/b' }, 'both answer to every name'],
  [{ root: '/a', names: ['x', 'y'] }, { root: '/b', names: ['y'] }, 'both answer to y'],
  [{ root: '/a', port: 81 }, {}, 'has neither'],
  [{ root: '/a', port: 81 }, { root: '/b', upstream: 'http://x:80' }, 'has both'],
])('web_server refuses %j beside %j', (first, second, words) => {
  const [a, b] = [
    { key: 'a', fields: { port: 80, ...first } },
    { key: 'b', fields: { port: 80, ...second } },
  ];
  expect(() => siteOf({ ...b, all: [a, b], settings: {}, facts: {} })).toThrow(words);
});
