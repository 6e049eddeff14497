import { createHash } from 'node:crypto';

const BLOCK = /^-----BEGIN PGP PUBLIC KEY BLOCK-----\n(?:.+\n)*?\n((?:[^=\n-].*\n)*)/gm;
const PUBLIC_KEY = 6;

/** The bytes in each block of ASCII armor. */
export function dearmor(text: string): Buffer {
  const blocks = [...text.replaceAll('\r', '').matchAll(BLOCK)];
  return Buffer.concat(blocks.map(([, body = '']) => Buffer.from(body, 'base64')));
}

/** Those of the primary keys, sorted (RFC 9580, sections 4.2 and 5.5.4). None if the packets are damaged. */
export function fingerprintsOf(packets: Buffer): string[] {
  const found = new Set<string>();
  try {
    for (let at = 0; at < packets.length; ) {
      const { tag, start, length } = packetAt(packets, at);
      at = start + length;
      if (at > packets.length) return [];
      if (tag === PUBLIC_KEY) found.add(fingerprintOf(packets.subarray(start, at)));
    }
  } catch (error) {
    if (error instanceof RangeError) return [];
    throw error;
  }
  return [...found].sort();
}

function packetAt(bytes: Buffer, at: number): { tag: number; start: number; length: number } {
  const [first, second] = [bytes.readUInt8(at), bytes.readUInt8(at + 1)];
  if (first < 0xc0) {
    const size = 1 << (first & 3);
    return { tag: (first >> 2) & 15, start: at + 1 + size, length: bytes.readUIntBE(at + 1, size) };
  }
  const tag = first & 63;
  if (second < 192) return { tag, start: at + 2, length: second };
  if (second < 224) return { tag, start: at + 3, length: (second - 192) * 256 + bytes.readUInt8(at + 2) + 192 };
  return { tag, start: at + 6, length: bytes.readUInt32BE(at + 2) };
}

function fingerprintOf(key: Buffer): string {
  const [algorithm, prefix, size] = key[0] === 6 ? ['sha256', 0x9b, 4] : ['sha1', 0x99, 2];
  const head = Buffer.alloc(1 + size, prefix);
  head.writeUIntBE(key.length, 1, size);
  return createHash(algorithm).update(head).update(key).digest('hex').toUpperCase();
}
