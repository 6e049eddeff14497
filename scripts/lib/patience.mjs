// Node 20 optimises a function as soon as it is warm. In a run of a few seconds that takes as much CPU time as the
// run itself, from cores that ssh needs, and makes it no quicker. So only what is really hot is optimised.
// Its heap for new objects starts small and doubles, at a collection each time. So that grows in one step.
const USUAL = '--interrupt-budget=67584 --semi-space-growth-factor=2 --minor-gc-task';
const PATIENT = '--interrupt-budget=1000000 --semi-space-growth-factor=16 --no-minor-gc-task';
/** By then the first login has begun, and nothing waits for `node:v8` to load. */
const AFTER_BYTES = 1_000_000;

/** V8 refuses bytecode, Node's own too, under other flags than it was made with. So `load` runs under the usual ones. */
export function patiently(load, bytesLoaded, require) {
  if (!process.versions.v8.startsWith('11.3.')) return load;
  let depth = 0;
  let v8;
  return (name) => {
    if (depth++ === 0) v8?.setFlagsFromString(USUAL);
    try {
      return load(name);
    } finally {
      if (--depth === 0 && bytesLoaded() > AFTER_BYTES) {
        if (!v8) setImmediate(() => collectYoung(v8, require)).unref();
        v8 ??= require('node:v8');
        v8.setFlagsFromString(PATIENT);
      }
    }
  };
}

/** Once the project is read, the command waits for a login. A collection then spares it one when the host has answered. */
function collectYoung(v8, require) {
  v8.setFlagsFromString('--expose-gc');
  require('node:vm').runInNewContext('gc')({ type: 'minor' });
  v8.setFlagsFromString('--no-expose-gc');
}
