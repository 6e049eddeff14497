import { quote } from '../../core/script.ts';
import type { Connection } from '../connection.ts';
import { unpackSealed } from '../sealed.ts';
import { type Section, sectionOf } from '../shell/sections.ts';
import { runErrand } from './errands.ts';
import { madeBy, type TransactionRecord, type WaveRecord } from './records.ts';

/** Has the host run `command`, which undoes steps, and runs in their turn the undos that are the controller's. */
export async function undoWithErrands(
  host: Connection,
  command: string,
  known: readonly WaveRecord[] | undefined,
): Promise<Section[]> {
  const conceal = ({ tag }: Section): boolean => tag === 'wave' || tag === 'record';
  const answered: string[] = [];
  for (let answer = ''; ; ) {
    const job = `${answer}\nordain_answered=${quote(answered.join(' '))}\n${command}\nordain_report`;
    const sections = await host.session.job(job, { conceal });
    const [name] = sectionOf(sections, 'wanted')?.words ?? [];
    if (name === undefined || answered.includes(name)) return sections;
    const stored = unpackSealed<TransactionRecord>(sectionOf(sections, 'record')?.data, host.site.secrets);
    await host.adopt(stored?.systems, stored && madeBy(stored));
    const errand = (known ?? wavesIn(sections, host)).map((wave) => wave.errands?.[name]).find(Boolean);
    const lost = { status: 'thrown', said: "The journal's record of it cannot be read." };
    const { status, said } = errand ? await runErrand(errand, host.state.systems) : lost;
    const told = status === 'late' ? 'It did not end within its time limit.' : said.replaceAll('\0', '');
    answer = ['ordain_take_answer', ...[name, status, host.site.secrets.mask(told)].map(quote)].join(' ');
    answered.push(name);
  }
}

export function wavesIn(sections: readonly Section[], { site }: Connection): WaveRecord[] {
  return sections
    .filter(({ tag }) => tag === 'wave')
    .flatMap(({ data }) => unpackSealed<WaveRecord>(data, site.secrets) ?? [])
    .sort((a, b) => (a.calls[0]?.id ?? 0) - (b.calls[0]?.id ?? 0));
}
