import { describe, expect, test } from 'vitest';
import type { Fields } from '../../../core/state.ts';
import { Claims, type Wish } from './claims.ts';
import { authorizedKey, block, cron, mount, publicKey, setting, sysctl } from './wishes.ts';

type Row = [title: string, before: string | undefined, wishes: Wish[], after: string];

const ABSENT = { exists: false };
const [KEY, OTHER] = [publicKey('a'), publicKey('b')];

const inFile = (path: string) => (key: string, fields: Fields) => setting(key, { path, ...fields });
const [ini, sshd, json, yaml] = [inFile('/f.ini'), inFile('/sshd_config'), inFile('/f.json'), inFile('/f.yml')];
const shop = (fields: Fields): Wish => block('shop', { path: '/f', ...fields });
const key = (fields: Fields): Wish => authorizedKey('k', { user: 'ada', key: KEY, ...fields });
const backup = (fields: Fields = {}): Wish => cron('backup', { job: 'save', schedule: '0 3 * * *', ...fields });
const marked = (name: string, text: string): string => `# BEGIN ${name}\n${text}# END ${name}\n`;
const ANSIBLE = 'ANSIBLE MANAGED BLOCK';

const EDITS: Record<string, Row[]> = {
  block: [
    [
      'one in a file that has turned CRLF is found, and written so',
      'a\r\n# BEGIN ORDAIN shop\r\nold\r\n# END ORDAIN shop\r\n',
      [shop({ block: 'x\ny' })],
      'a\r\n# BEGIN ORDAIN shop\r\nx\r\ny\r\n# END ORDAIN shop\r\n',
    ],
    [
      "Ansible's of that name is used",
      marked(`${ANSIBLE}: shop`, 'old\n'),
      [shop({ block: 'x' })],
      marked(`${ANSIBLE}: shop`, 'x\n'),
    ],
    [
      "Ansible's without a name is adopted if it is the same",
      marked(ANSIBLE, 'x\n'),
      [shop({ block: 'x' })],
      marked('ORDAIN shop', 'x\n'),
    ],
    [
      'and is left alone if not',
      marked(ANSIBLE, 'y\n'),
      [shop({ block: 'x' })],
      marked(ANSIBLE, 'y\n') + marked('ORDAIN shop', 'x\n'),
    ],
    [
      'unless the goal gives its marker',
      marked(ANSIBLE, 'y\n'),
      [shop({ block: 'x', marker: `# {mark} ${ANSIBLE}` })],
      marked(ANSIBLE, 'x\n'),
    ],
    [
      'with markers of its own, and padding',
      '<a>\n</a>',
      [
        shop({
          block: 'x',
          marker: '<!-- {mark} -->',
          marker_begin: 'in',
          marker_end: 'out',
          after: '<a>',
          prepend_newline: true,
          append_newline: true,
        }),
      ],
      '<a>\n\n<!-- in -->\nx\n<!-- out -->\n\n</a>',
    ],
    [
      'never inside another',
      marked('b', 'y\nz\n'),
      [shop({ block: 'x', after: '^y' })],
      marked('b', 'y\nz\n') + marked('ORDAIN shop', 'x\n'),
    ],
  ],
  setting: [
    [
      'only its section is touched',
      '[a]\n  k=1\n[b]\nk=1\n',
      [ini('k', { section: 'a', value: 2 })],
      '[a]\n  k=2\n[b]\nk=1\n',
    ],
    [
      'a new key follows its default',
      '[a]\n;k = 0\nx=1\n',
      [ini('k', { section: 'a', value: 2 })],
      '[a]\n;k = 0\nk=2\nx=1\n',
    ],
    [
      'a section is made',
      'x = 1',
      [ini('k', { section: 'a', value: ['1', '2'] }), ini('f', { section: 'a', value: null })],
      'x = 1\n\n[a]\nk = 1\nk = 2\nf\n',
    ],
    ['a key of no section goes above the first', '; of a\n[a]\n', [ini('k', { value: '' })], 'k =\n; of a\n[a]\n'],
    [
      'case may be ignored',
      '[A]\nKey=1\n',
      [ini('key', { section: 'a', value: 2, ignore_case: true })],
      '[A]\nKey=2\n',
    ],
    [
      'a whole section goes, and does not come back above a newer key',
      '[a]\nx=1\n[b]\nx=1\n\n; of c\n[c]\n',
      [ini('b', { section: 'b', whole_section: true, ...ABSENT }), ini('y', { section: 'a', value: 2 })],
      '[a]\nx=1\ny=2\n\n; of c\n[c]\n',
    ],
    ['continuation lines go with their key', 'k=a \\\n b=1\nx=1\n', [ini('k', { value: 'c' })], 'k=c\nx=1\n'],
    ['one value among others', 'k=a\nx=1\n', [ini('k', { value: 'b', exclusive: false })], 'k=a\nk=b\nx=1\n'],
    ['a key stays out of a block', marked('b', 'x=1\n'), [ini('k', { value: 2 })], `${marked('b', 'x=1\n')}k=2\n`],
    [
      'Port stays out of a Match block',
      'X 1\n\nMatch User a\n  Y 2\n',
      [sshd('Port', { value: 22 })],
      'X 1\nPort 22\n\nMatch User a\n  Y 2\n',
    ],
    ['the copy that sshd would take does not stay', 'port=1\nPort 2\n', [sshd('Port', { value: 2 })], 'port=2\n'],
    [
      'JSON keeps its layout and its numbers',
      '{\n\t"big": 12345678901234567890,\n\t"a": {}\n}',
      [json('a.b', { value: [1] }), json('x', { key: ['c.d'], value: null })],
      '{\n\t"big": 12345678901234567890,\n\t"a": {\n\t\t"b": [\n\t\t\t1\n\t\t]\n\t},\n\t"c.d": null\n}',
    ],
    ['a JSON file is made', undefined, [json('a.b', { value: true })], '{\n  "a": {\n    "b": true\n  }\n}\n'],
    [
      'YAML keeps comments, tags and aliases',
      'a: &x 1  # why\nb: *x\nc: !vault |\n  # text\nd:\n- e: 1\n',
      [yaml('a', { value: 'no' }), yaml('d.0.f', { value: { g: [1] } })],
      'a: &x "no"  # why\nb: *x\nc: !vault |\n  # text\nd:\n- e: 1\n  f:\n    g:\n      - 1\n',
    ],
    [
      'an empty YAML value gets keys',
      'a:\nb: ~\nc: {}\n',
      ['a', 'b', 'c'].map((name) => yaml(`${name}.k`, { value: 1 })),
      'a:\n  k: 1\nb: {k: 1}\nc: {k: 1}\n',
    ],
  ],
  authorized_key: [
    ['the last line is ended first', OTHER, [key({})], `${OTHER}\n${KEY}\n`],
    [
      'quoted options are kept whole, and other lines as they are',
      `from="a,b",command="x \\"ssh-rsa AAAA\\""  ${KEY} old\n\t${OTHER}  \n`,
      [key({ key: `${KEY} new` })],
      `from="a,b",command="x \\"ssh-rsa AAAA\\"" ${KEY} new\n\t${OTHER}  \n`,
    ],
    ['a key is not glued to a last line that has no ending', OTHER, [key({ key: KEY })], `${OTHER}\n${KEY}\n`],
    [
      'a second copy gets the options too',
      `no-pty ${KEY}\n${KEY}\n`,
      [key({ options: 'no-pty' })],
      `no-pty ${KEY}\nno-pty ${KEY}\n`,
    ],
    ['every copy goes, and a comment stays', `${KEY}\n#${KEY}\nno-pty ${KEY} x\n`, [key(ABSENT)], `#${KEY}\n`],
    [
      'exclusive keys',
      `# a\n${publicKey('c')}\n${KEY}\n# z\n`,
      [key({ key: `${OTHER}\n\n${KEY}\n`, exclusive: true })],
      `# a\n${KEY}\n${OTHER}\n# z\n`,
    ],
  ],
  cron: [
    ['a line written by hand is adopted', '0  3 * * *\tsave\n', [backup()], '#Ordain: backup\n0 3 * * * save\n'],
    [
      "Ansible's marker is recognised",
      '#Ansible: backup\n@daily old\n',
      [backup({ disabled: true })],
      '#Ansible: backup\n#0 3 * * * save\n',
    ],
    [
      "another name's job is not adopted",
      '#Ansible: x\n0 3 * * * save\n',
      [backup()],
      '#Ansible: x\n0 3 * * * save\n#Ordain: backup\n0 3 * * * save\n',
    ],
    [
      'only the named job leaves cron.d',
      '#Ordain: backup\n@daily ada save\n@daily ada other\n',
      [backup({ path: 'x', ...ABSENT })],
      '@daily ada other\n',
    ],
    [
      'a marker that has lost its job takes no other line',
      '#Ordain: backup\nX=1\n',
      [backup()],
      '#Ordain: backup\n0 3 * * * save\nX=1\n',
    ],
    ['a variable goes on top', '@daily x\n', [cron('MAILTO', { value: '' })], 'MAILTO=""\n@daily x\n'],
  ],
  mount: [
    [
      'one swap entry goes',
      '/a none swap sw 0 0\n/b none swap sw 0 0\n',
      [mount('/a', { type: 'swap', ...ABSENT })],
      '/b none swap sw 0 0\n',
    ],
    [
      'a line of four columns is recognised',
      'x\t/d/\txfs\tro # why\n',
      [mount('/d', { source: 'x', options: 'rw', dump: 0 })],
      'x\t/d/\txfs\trw # why\n',
    ],
    ['missing columns are added as needed', 'x /d xfs\n', [mount('/d', { pass: 2 })], 'x /d xfs defaults 0 2\n'],
    [
      'it goes ahead of those inside it',
      'x /a\\040b/c xfs\n',
      [mount('/a b', { source: 'y', type: 'xfs' })],
      'y /a\\040b xfs defaults 0 0\nx /a\\040b/c xfs\n',
    ],
  ],
  sysctl: [
    ['white space does not count', 'a.b = 1\t 2\n', [sysctl('a.b', { value: '1  2' })], 'a.b = 1\t 2\n'],
    [
      'the last line counts, in either spelling',
      'a.e/1.b=1\n-a/e.1/b = 2\n',
      [sysctl('a.e/1.b', { value: 1 })],
      'a.e/1.b=1\n-a/e.1/b = 1\n',
    ],
  ],
};

describe.each(Object.entries(EDITS))('%s', (_, rows) => {
  test.each(rows)('%s', (_, before, wishes, after) => {
    const claims = new Claims(before);
    for (const wish of wishes) claims.claim(wish);
    expect(claims.bytes).toBe(after);
    claims.releaseAll();
    expect(claims.bytes).toBe(before);
  });
});

test.each<[string, Wish, RegExp]>([
  ['# BEGIN ORDAIN shop\nx\n', shop({ block: 'x' }), /do not pair up.*line 1.*missing/],
  [
    '{"secret": 1,}',
    json('a', { value: 1 }),
    /^the file is not JSON at line 1; comments and trailing commas are not either$/,
  ],
  ['{"a": 1, "a": 2}', json('a', { value: 1 }), /twice/],
  ['a: 1\n---\na: 2\n', yaml('a', { value: 1 }), /several documents/],
  ['a: [\n', yaml('a', { value: 1 }), /cannot be parsed at line/],
  ['a: 1\n', yaml('a.b', { value: 1 }), /a is a plain value/],
  ['a: [1, 2]\n', yaml('a.0', ABSENT), /whole list a/],
  ['a: &x 1\nb: *x\n', yaml('a', ABSENT), /anchor/],
  ['a:\n- b: 1\n  c: 2\n', yaml('a.0.b', ABSENT), /something else/],
  [marked('b', '[s]\nx=1\n'), ini('k', { section: 's', value: 1 }), /opens inside a marked block, at line 2/],
  ['', mount('/d', { options: 'ro' }), /needs a `source`/],
])('%j cannot take the edit', (text, wish, message) => {
  expect(() => new Claims(text).claim(wish)).toThrow(message);
});

test.each<[RegExp, () => Wish]>([
  [/must differ/, () => shop({ block: 'x', marker: '# shop' })],
  [/its own markers/, () => shop({ block: '# END ORDAIN shop' })],
  [/does not tell its format/, () => setting('k', { path: '/f.conf', value: 1 })],
  [/only text/, () => ini('k', { value: true })],
  [/more than one line/, () => ini('k', { value: 'a\n[b]' })],
  [/cannot be a key/, () => sshd('the port', { value: 1 })],
  [/cannot be a section/, () => sshd('Port', { value: 1, section: 'ada' })],
  [/is a private key\.$/, () => key({ key: '-----BEGIN OPENSSH PRIVATE KEY-----\nabc' })],
  [/damaged/, () => key({ key: KEY.slice(0, -8) })],
  [/2 keys/, () => key({ key: [KEY, OTHER] })],
  [/no key/, () => key({ key: '', exclusive: true })],
  [/space outside quotes/, () => key({ options: 'no-pty, restrict' })],
  [/not the name of a user/, () => key({ user: '-x' })],
  [/"24" is not a valid hour/, () => backup({ schedule: '0 24 * * *' })],
  [/needs its times/, () => cron('x', { job: 'y' })],
  [/would pass over/, () => backup({ path: 'backup.cron' })],
  [/more than one line/, () => backup({ job: 'a\n* * * * * b' })],
  [/password/, () => mount('/d', { source: '//h/s', type: 'cifs', options: 'password=x', persist: false })],
  [/holds a space/, () => mount('/d', { options: 'ro, nodev' })],
  [/not the name of a kernel parameter/, () => sysctl('net/../../etc/passwd', { value: 1 })],
  [/not the name of a kernel parameter/, () => sysctl('net.//.//.etc', { value: 1 })],
])('a goal is refused: %s', (message, make) => {
  expect(make).toThrow(message);
});
