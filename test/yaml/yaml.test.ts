import { describe, expect, test } from 'vitest';
import { decodeText } from '../../project/text.ts';
import { Float, toJson, Unsafe } from '../../project/values.ts';
import { parseYaml, type YamlDocument } from '../../project/yaml/index.ts';
import { complaints, problemsOf } from '../inventory/support.ts';

const core = (text: string): YamlDocument => parseYaml(text, 'f', { dialect: 'core' });
const ansible = (text: string): YamlDocument => parseYaml(text, 'f', { dialect: 'ansible' });

describe('values', () => {
  test('the dialects differ where YAML 1.1 and 1.2 do', () => {
    const text = '[yes, 0644, 22:22, 1e3, 1_000]';
    expect(core(text).value).toEqual(['yes', 644, '22:22', new Float(1000), '1_000']);
    expect(ansible(text).value).toEqual([true, 420, 1342, '1e3', 1000]);
  });

  test('JSON is read as JSON, with its two tags', () => {
    expect(ansible('[\n\t1e3,\n\t{"__ansible_unsafe": "{{"}]').value).toEqual([new Float(1000), new Unsafe('{{')]);
  });

  test('keys keep their order and type, and long integers their digits', () => {
    expect([...(core('443: a\n80: 9007199254740993\n__proto__: b').value as Map<unknown, unknown>)]).toEqual([
      [443, 'a'],
      [80, 9007199254740993n],
      ['__proto__', 'b'],
    ]);
  });

  test("a map's own keys outrank merged ones, and an earlier merge a later one", () => {
    const { value } = core('- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 0, <<: [*a, *b]}');
    expect(toJson(value)).toMatchObject({ 2: { x: 0, y: 1, z: 2 } });
  });

  test('!unsafe reaches every string below it', () => {
    expect(core('!unsafe [["{{ a }}"], 1]').value).toEqual([[new Unsafe('{{ a }}')], 1]);
  });

  test.each([
    ['a: [\n1,\n2\n]', [1, 2]],
    ["a:\n  - {\n  k: it's\n  }", [{ k: "it's" }]],
    ['a: "x\ny"', 'x y'],
    ['a:\t{k:\t1}', { k: 1 }],
    ['a: "x"# note', 'x'],
    ['b: [\n]\na: |\n  "one\n  [two\n', '"one\n[two\n'],
  ])('spacing that PyYAML allows: %j', (text, a) => {
    expect(toJson(ansible(text).value)).toMatchObject({ a });
  });
});

describe('sources', () => {
  const document = core('top:\r\n  mode: 0750\r\n  list: [\r\nx, "y"]\r\n  empty:\r\n');

  test('point at the value, its key, or the nearest ancestor', () => {
    expect(document.sourceOf(['top', 'mode'])).toEqual({ file: 'f', line: 2, column: 9, text: '  mode: 0750' });
    expect(document.sourceOf(['top', 'mode'], 'key')).toMatchObject({ line: 2, column: 3 });
    expect(document.sourceOf(['top', 'list', 1])).toMatchObject({ line: 4, column: 4, text: 'x, "y"]' });
    expect(document.sourceOf(['top', 'empty'])).toMatchObject({ line: 5 });
    expect(document.sourceOf(['top', 'nosuch', 'deeper'])).toMatchObject({ line: 1 });
    expect(document.rawText(['top', 'mode'])).toBe('0750');
  });

  test('never quote a password or a decrypted text', () => {
    expect(core('ansible_become_password: hunter2').sourceOf([]).text).toBeUndefined();
    for (const text of ['a: *hunter2', 'a: !hunter2 b', 'a: "hunter2', 'a: !hunter2! b']) {
      expect(
        JSON.stringify(problemsOf(() => parseYaml(text, 'f', { dialect: 'ansible', secret: true }))),
      ).not.toContain('hunter2');
    }
  });
});

describe('faults', () => {
  test.each([
    ['a:\n\tb: 1', /^f:2 .*tab/],
    ['a: 1\nb: {{ c }}', /^f:2 .*needs quotes/],
    ['a: {{ c }}/d', /^f:1 .*needs quotes/],
    ['a:\n\u00A0\u00A0b: 1', /^f:2 .*no-break/],
    ['a:\n  -\u00A0b', /^f:2 .*no-break/],
    ['a:\u00A0b\nc:', /^f:1 .*no-break/],
    ['a: b: c', /^f:1 .*needs quotes/],
    ['a: 1\n---\nb: 2', /more than one YAML document/],
    ['a: &list [*list]', /No anchor/],
    ['a: !valt x', /Did you mean "!vault"/],
    ['a: 1\na: 2', /^f:2 .*twice/],
  ])('%j', (text, message) => {
    expect(complaints(() => core(text))).toEqual([expect.stringMatching(message)]);
  });

  test("Ansible's dialect takes the last of two equal keys", () => {
    expect(toJson(ansible('a: 1\na: 2').value)).toEqual({ a: 2 });
  });
});

describe('encodings', () => {
  const utf16 = Buffer.from('\uFEFFa: é\r\n', 'utf16le');

  test.each([Buffer.from('\uFEFFa: é\r\n'), utf16, Buffer.from(utf16).swap16()])(
    'a marked file is decoded (%#)',
    (bytes) => {
      expect(decodeText(bytes, 'f')).toBe('a: é\r\n');
    },
  );

  test('other files are refused by cause', () => {
    expect(complaints(() => decodeText(utf16.subarray(2), 'f'))[0]).toMatch(/UTF-16 without a byte order mark/);
    expect(complaints(() => decodeText(Buffer.from('a:\n b: é', 'latin1'), 'f'))[0]).toMatch(/^f:2 .*not valid UTF-8/);
  });
});
