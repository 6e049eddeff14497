#!/usr/bin/env node
// WANT_JSON. An Ansible module that keeps a value in a file.
const { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } = require('node:fs');

const { path, value, state, _ansible_check_mode: isCheck } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
appendFileSync(`${path}.calls`, isCheck ? 'check\n' : 'run\n');
const now = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
const changed = now !== (state === 'absent' ? undefined : value);
const failed = value === 'bad' && state !== 'absent' && !isCheck;
if (changed && !isCheck && !failed) state === 'absent' ? rmSync(path) : writeFileSync(path, value);
console.log('A warning before the answer');
console.log(
  JSON.stringify(
    { changed, ...(failed && { failed, msg: 'a bad value' }), inner: { failed: true, rc: 1 }, note: ',"failed":true' },
    null,
    1,
  ),
);
