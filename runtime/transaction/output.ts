import type { HostReport } from '../report.ts';

/** What scripts have said for the report, in lines of their own. */
export class Remarks {
  readonly notes: string[] = [];
  readonly kept: HostReport['kept'][number][] = [];

  /** Takes the remarks out of a script's output, and gives the rest. */
  take(output: string): string {
    return output.replace(/^ordain-(note|kept): (.*)\n?/gm, (_, kind: string, text: string) => {
      const [what = '', ...why] = text.split('\t');
      if (kind === 'note') this.notes.push(text);
      else this.kept.push({ what, why: why.join(' ') });
      return '';
    });
  }
}

/** Hands on whole lines only, so that no secret is cut in two before it is masked. */
export function byLines(onLines: (text: string) => void): (chunk: Buffer) => void {
  let rest = Buffer.alloc(0);
  return (chunk) => {
    const all = Buffer.concat([rest, chunk]);
    const end = all.lastIndexOf('\n') + 1;
    rest = all.subarray(end);
    const text = new Remarks().take(all.toString('utf8', 0, end));
    if (text) onLines(text);
  };
}

export function describeStatus(status: string | undefined): string {
  if (status === 'thrown') return 'failed';
  return status === 'late' ? 'did not end within its time limit, and was stopped' : `failed with status ${status}`;
}
