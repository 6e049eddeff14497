/** Some output of the host, and the words of the marker line that ended it. */
export interface Section {
  readonly tag: string;
  readonly words: readonly string[];
  readonly data: Buffer;
}

/** Cuts a stream at lines that begin with a mark that the data cannot hold, because it is random. */
export class SectionReader {
  private readonly mark: Buffer;
  private body: Buffer[] = [];
  private unsearched: Buffer = Buffer.alloc(0);

  constructor(
    mark: string,
    private readonly onSection: (section: Section) => void,
  ) {
    this.mark = Buffer.from(`\n${mark} `);
  }

  push(chunk: Buffer): void {
    let rest = this.unsearched.length > 0 ? Buffer.concat([this.unsearched, chunk]) : chunk;
    for (;;) {
      const start = rest.indexOf(this.mark);
      const end = start < 0 ? -1 : rest.indexOf('\n', start + this.mark.length);
      if (end < 0) {
        const certain = start < 0 ? Math.max(0, rest.length - this.mark.length) : start;
        this.body.push(rest.subarray(0, certain));
        this.unsearched = rest.subarray(certain);
        return;
      }
      const [tag = '', ...words] = rest.toString('utf8', start + this.mark.length, end).split(' ');
      const data = Buffer.concat([...this.body, rest.subarray(0, start)]);
      this.body = [];
      rest = rest.subarray(end + 1);
      this.onSection({ tag, words, data });
    }
  }

  /** What has come since the last marker. */
  rest(): string {
    return Buffer.concat([...this.body, this.unsearched]).toString();
  }
}

export function sectionOf(sections: readonly Section[], tag: string): Section | undefined {
  return sections.find((section) => section.tag === tag);
}

export function textOf(sections: readonly Section[], tag: string): string | undefined {
  return sectionOf(sections, tag)?.data.toString();
}

/** A job's reply, for a trace. */
export function describeSections(sections: readonly Section[], conceal?: (section: Section) => boolean): string {
  const describe = (section: Section): string => {
    const { tag, words, data } = section;
    const text = conceal?.(section) ? `(${data.length} bytes, not shown)` : data.toString().replaceAll('\0', ' ');
    return `[${[tag, ...words].join(' ')}]${data.length > 0 ? `\n${text.trimEnd()}` : ''}`;
  };
  return sections.map(describe).join('\n');
}
