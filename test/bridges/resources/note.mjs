// A DSC resource whose instances are JSON files in $NOTES. The input comes in any of DSC's three ways.
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const [notes, operation, ...rest] = process.argv.slice(2);
const { name, text, tags, _exist } = process.env;
const input = rest.includes('--input')
  ? JSON.parse(rest[rest.indexOf('--input') + 1])
  : name === undefined
    ? JSON.parse(readFileSync(0, 'utf8'))
    : { name, text, tags: tags?.split(','), _exist: _exist && _exist === 'true' };
const path = `${notes}/${input.name}`;
const print = (...documents) => console.log(documents.map((document) => JSON.stringify(document)).join('\n'));
const current = () => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : { name: input.name, _exist: false });

appendFileSync(`${notes}/.calls`, `${operation}\n`);
if (input.name === 'locked' || (operation === 'set' && input.text === 'forbidden')) {
  console.error(JSON.stringify({ debug: 'looking' }));
  console.error(JSON.stringify({ error: 'that is not allowed' }));
  process.exit(7);
}
if (operation === 'get') print(current());
else if (operation === 'test') {
  // Its own idea of equal: case does not count.
  const state = current();
  const differing = state.text?.toLowerCase() === input.text?.toLowerCase() ? [] : ['text'];
  if (rest.includes('--diff')) print(state, differing);
  else print({ ...state, _inDesiredState: differing.length === 0 });
} else if (operation === 'delete' || input._exist === false) rmSync(path, { force: true });
else {
  // It replaces the whole instance. One that is stuck ignores what it is told.
  const { _exist: _, ...state } = input;
  if (current().text !== 'stuck') writeFileSync(path, JSON.stringify({ ...state, tags: state.tags?.toSorted() }));
  print(current(), ...(rest.includes('--diff') ? [['text']] : []));
}
