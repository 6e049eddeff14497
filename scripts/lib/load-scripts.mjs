// Runs the scripts that command.mjs makes. Node's own modules are required, as importing them loads more of them.
import { createRequire } from 'node:module';

/** Gives the exports of `program`, a path from `bundleUrl`. `onScript` hears of each script as it is loaded. */
export function loadScripts(program, bundleUrl, onScript) {
  const require = createRequire(bundleUrl);
  const { existsSync, readFileSync } = require('node:fs');
  const { basename, dirname, join } = require('node:path');
  const { fileURLToPath } = require('node:url');
  const { Script } = require('node:vm');
  const folder = join(dirname(fileURLToPath(bundleUrl)), dirname(program));
  const loaded = new Map();

  function load(name) {
    if (!name.startsWith('./')) return require(name);
    if (loaded.has(name)) return loaded.get(name);
    const filename = `${folder}${name.slice(1)}`;
    const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
    const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
    onScript?.(filename, script);
    loaded.set(name, {});
    script.runInThisContext()(load, (exported) => loaded.set(name, exported), bundleUrl);
    return loaded.get(name);
  }

  return load(`./${basename(program)}`);
}
