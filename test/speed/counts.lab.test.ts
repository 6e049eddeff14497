import { beforeAll, expect, it } from 'vitest';
import { describeLab } from '../support/lab.ts';

/** First on sshd's path, a link for each program notes its name and runs the real one. A login starts none. */
const NOTE_PROGRAMS = `
  rm -r /etc/update-motd.d
  printf '%s\\n' '#!/bin/dash' 'echo "\${0##*/}" >>/run/started' \\
    '[ ! -x "/usr/sbin/\${0##*/}" ] || exec "/usr/sbin/\${0##*/}" "$@"' 'exec "/usr/bin/\${0##*/}" "$@"' >/usr/local/note
  chmod 755 /usr/local/note
  cd /usr/local/bin
  for program in /usr/bin/* /usr/sbin/*; do [ -L "\${program##*/}" ] || echo "\${program##*/}"; done | sort -u |
    perl -nle 'symlink "../note", $_'`;

function roleOf(size: number): object {
  const each = (name: (index: number) => string, goal: (index: number) => object): object =>
    Object.fromEntries(Array.from({ length: size }, (_, index) => [name(index), goal(index)]));
  const line = (i: number): object => ({ path: '/etc/site', line: `key${i} on`, match: `^key${i} `, create: true });
  return {
    name: 'site',
    state: {
      group: { plain: 'present' },
      user: { plain: { group: 'plain' } },
      package: { curl: 'present' },
      service: { ssh: { running: true } },
      file: each(
        (i) => `/srv/site/file${i}`,
        (i) => ({ content: `${i}\n`, owner: 'plain', mode: '0640' }),
      ),
      line: each((i) => `key ${i}`, line),
    },
  };
}

describeLab('what a run costs a host', {}, (lab) => {
  beforeAll(() => void lab.sh('h1', NOTE_PROGRAMS));

  function apply(size: number): { roundTrips: number; programs: string[] } {
    lab.write({ 'role.yaml': roleOf(size) }).sh('h1', ': >/run/started');
    const run = lab.ordain(['apply', 'role.yaml', '-l', 'h1', '--yes', '-vv']);
    expect(run.code, run.text).toBe(0);
    // The guardian sleeps once for each second that a run takes.
    const programs = lab.sh('h1', '/usr/bin/sed /^sleep$/d /run/started | /usr/bin/sort').split('\n');
    return { roundTrips: run.stderr.match(/^h1: request$/gm)?.length ?? 0, programs };
  }

  it('is, with nothing to change, two round trips and the same few programs for 10 files as for 50', () => {
    apply(10);
    const few = apply(10);
    apply(50);
    expect(apply(50)).toEqual(few);
    expect(few.roundTrips).toBe(2);
    expect(few.programs).toContain('sha256sum');
    expect(few.programs.length, few.programs.join(' ')).toBeLessThanOrEqual(26);
  });

  it('is one write for all the lines of a file', () => {
    const renamesFor = (sabotage: string): number => {
      apply(50);
      lab.sh('h1', sabotage);
      return apply(50).programs.filter((name) => name === 'mv').length;
    };
    expect(renamesFor('sed -i s/on/off/ /etc/site')).toBe(renamesFor('sed -i 1s/on/off/ /etc/site'));
  });
});
