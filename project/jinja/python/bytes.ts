import { fail, unsupported } from '../errors.ts';
import { define, methodOf } from './functions.ts';
import { described, quoted } from './print.ts';
import { asText, type Py, PyObject } from './types.ts';

const ENCODINGS: ReadonlyMap<string, BufferEncoding> = new Map([
  ['utf8', 'utf8'],
  ['ascii', 'ascii'],
  ['latin1', 'latin1'],
  ['iso88591', 'latin1'],
  ['utf16le', 'utf16le'],
]);

function encodingNamed(name: string): BufferEncoding {
  return ENCODINGS.get(name.toLowerCase().replace(/[-_]/g, '')) ?? unsupported(`The encoding ${described(name)}`);
}

/** Python's `bytes`, as far as encoding and decoding text needs it. */
export class Bytes extends PyObject {
  readonly typeName = 'bytes';

  constructor(readonly data: Buffer) {
    super();
  }

  static encode(text: string, name: string): Bytes {
    const encoding = encodingNamed(name);
    const data = Buffer.from(text, encoding);
    return data.toString(encoding) === text ? new Bytes(data) : fail(`The text cannot be encoded as ${encoding}.`);
  }

  decode(name: string): string {
    const encoding = encodingNamed(name);
    const text = this.data.toString(encoding);
    return Buffer.from(text, encoding).equals(this.data) ? text : fail(`The bytes are not ${encoding} text.`);
  }

  override attribute(name: string): Py | undefined {
    const decode = define('encoding? errors?', (encoding = 'utf-8') => this.decode(asText(encoding)));
    return methodOf({ decode, hex: define('', () => this.data.toString('hex')) }, name);
  }

  override items(): Py[] {
    return [...this.data];
  }

  override rank(): Py {
    return this.data.toString('latin1');
  }

  override repr(): string {
    return `b${quoted(this.data.toString('latin1'), /[^ -[\]-~]/g)}`;
  }
}
