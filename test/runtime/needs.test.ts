import { describe, expect, test } from 'vitest';
import { localHost } from '../support/local-host.ts';

const about = (system: string, fields: object) => ({ [system]: { $name: fields } });
const params = { name: { type: 'string' } };

const SYSTEMS = {
  'systems/server.yaml': {
    system: 'server',
    state: { properties: { running: { type: 'boolean' } } },
    observe: `[ -e @/up ] && up=true || up=false; echo "{\\"main\\": {\\"running\\": $up}}"`,
    actions: {
      start: { params, post: about('server', { running: true }), run: 'touch @/up' },
      stop: { params, post: about('server', { running: false }), run: 'rm -f @/up' },
    },
  },
  'systems/table.yaml': {
    system: 'table',
    needs: { server: { main: { running: true } } },
    state: { properties: {} },
    observe: `test -e @/up; if [ -e @/rows ]; then echo '{"orders": {}}'; else echo {}; fi`,
    actions: {
      create: {
        params,
        post: about('table', { exists: true }),
        run: 'touch @/rows',
        undo: 'rm @/up; touch @/up; rm -f @/rows',
      },
      drop: { params, post: about('table', { exists: false }), run: 'rm @/rows', destroys: true },
    },
  },
};

const server = { main: { running: true } };
const table = { orders: 'present' };

describe('a system that needs a server', () => {
  test('is rolled back before the server stops, and the report says what was not seen', () => {
    const host = localHost({ ...SYSTEMS, 'r.yaml': { name: 'r', state: { table }, checks: { no: { run: 'false' } } } });
    const { code, notes, text } = host.change('apply', 'r.yaml');
    expect([code, host.exists('up'), host.exists('rows')], text).toEqual([4, false, false]);
    expect(notes).toEqual([expect.stringContaining('table:orders was undone, and not verified')]);
  });

  test('keeps its data on revocation, without the server being started again to look', () => {
    const host = localHost({ ...SYSTEMS, 'r.yaml': { name: 'r', state: { server, table } } });
    host.change('apply', 'r.yaml');
    const { kept, text } = host.change('revoke', 'r');
    expect([host.exists('up'), host.exists('rows')], text).toEqual([false, true]);
    expect(kept).toEqual([{ what: 'table:orders', why: expect.stringContaining('loses data') }]);
  });

  test('is named when another role takes its server back', () => {
    const roles = { 'a.yaml': { name: 'a', state: { server } }, 'b.yaml': { name: 'b', state: { table } } };
    const host = localHost({ ...SYSTEMS, ...roles });
    for (const file of Object.keys(roles)) host.change('apply', file);
    expect(host.change('revoke', 'a').warnings).toMatchObject([{ kind: 'may_go_along', goals: ['table:orders'] }]);
  });
});
