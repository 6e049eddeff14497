import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Report } from '../../index.ts';
import { ORDAIN, PROJECT_ROOT } from '../support/cli.ts';
import { describeLab, finished } from '../support/lab.ts';

const WEB = ['h1', 'h2', 'h3'];
/** Far more than the sockets on the way can hold, so a download that nobody reads stays open. */
const LARGE = 256 << 20;
const PATIENCE = { timeout: 240_000, interval: 100 };

describeLab('the toy fleet', { hosts: 4, packages: ['haproxy', 'nginx'] }, (lab) => {
  const toy = (...args: string[]): ChildProcess => {
    const env = { ...process.env, ORDAIN_LAB: lab.name, ORDAIN_DIST: dirname(ORDAIN), NO_COLOR: '1' };
    return spawn(join(PROJECT_ROOT, 'examples/fleet/toy'), args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  };
  const release = async (name: string): Promise<{ code: number | null; text: string } & Report> => {
    const run = await finished(toy('ordain', 'apply', '--yes', '--json', '-e', `release=${name}`));
    return { ...run, ...JSON.parse(run.stdout) };
  };

  /** The answers so far. The loop ends by itself, and with the lab. */
  function steadyRequests(): string[] {
    const answers: string[] = [];
    let rest = '';
    const loop = toy('requests', '900');
    loop.stdout?.on('data', (text) => {
      const lines = (rest + text).split('\n');
      rest = lines.pop() ?? '';
      answers.push(...lines);
    });
    onTestFinished(() => void loop.stdout?.destroy());
    return answers;
  }

  async function allServe(answers: readonly string[], name: string): Promise<void> {
    const since = answers.length;
    const serves = (host: string): boolean => answers.includes(`${host} serves release ${name}`, since);
    await vi.waitUntil(() => ['web1', 'web2', 'web3'].every(serves), PATIENCE);
  }

  /** A download that has begun, and goes on only when it is read. */
  async function stalledDownload(): Promise<Readable> {
    const [file = '', ...prefix] = lab.prefix;
    const curl = spawn(file, [...prefix, 'curl', '-fsS', '--noproxy', '*', 'http://10.77.0.4:8000/large']);
    onTestFinished(() => void curl.kill());
    await once(curl.stdout, 'readable');
    return curl.stdout;
  }

  async function sizeOf(download: Readable): Promise<number> {
    let size = 0;
    for await (const chunk of download) size += chunk.length;
    return size;
  }

  test('comes up with one command', async () => {
    const { code, text } = await finished(toy('up'));
    expect(code, text).toBe(0);
    await allServe(steadyRequests(), '1');
  });

  test('is upgraded under steady requests with none failing, and no host changes while it has a session', async () => {
    for (const host of WEB) lab.sh(host, 'truncate -s "$1" /var/www/html/large', String(LARGE));
    // With no other client, round robin gives each host one of them.
    await lab.until('h4', '! pgrep -f "localhost:800[0]"');
    const downloads = [await stalledDownload(), await stalledDownload(), await stalledDownload()];
    const answers = steadyRequests();
    const upgrade = release('2');
    await lab.until('h4', '/usr/local/sbin/backend drained web1');
    const since = answers.length;
    await vi.waitUntil(() => answers.length > since + 10, PATIENCE);
    expect(lab.sh('h1', 'curl -fsS localhost:8080/')).toBe('web1 serves release 1');
    expect(await Promise.all(downloads.map(sizeOf))).toEqual([LARGE, LARGE, LARGE]);
    const { code, text } = await upgrade;
    expect(code, text).toBe(0);
    await allServe(answers, '2');
    expect(answers.filter((answer) => !/^web[123] serves release [12]$/.test(answer))).toEqual([]);
  });

  test('stops a bad release at the canary, which is rolled back and returns to service', async () => {
    const answers = steadyRequests();
    const { code, text, hosts } = await release('bad');
    expect(code, text).toBe(4);
    expect([hosts.web1?.status, hosts.web2?.status, hosts.web3?.status]).toEqual(['rolled_back', 'skipped', 'skipped']);
    await allServe(answers, '2');
    expect(answers.filter((answer) => !/^web[123] serves release 2$/.test(answer))).toEqual([]);
    expect((await finished(toy('ordain', 'check', '-e', 'release=2'))).code).toBe(0);
  });
});
