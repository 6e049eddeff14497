// Runs the scripts that command.mjs makes. Node's own modules are required, as importing them loads more of them.

/**
 * Gives the exports of `program`, a path from `launcher`. `onScript` hears of each script. `around` wraps the function
 * that loads one, and may ask how many bytes have been loaded.
 */
export function loadScripts(program, launcher, require, { onScript, around = (load) => load }) {
  const { existsSync, readFileSync } = require('node:fs');
  const { basename, dirname, join } = require('node:path');
  const { Script } = require('node:vm');
  const bundleUrl = require('node:url').pathToFileURL(launcher).href;
  const folder = join(dirname(launcher), dirname(program));
  // Many modules name it, but none needs it before the first login has begun.
  const loaded = new Map([['node:crypto', lazily(() => require('node:crypto'))]]);
  let bytes = 0;

  function loadNew(name) {
    if (!name.startsWith('./')) return require(name);
    const filename = `${folder}${name.slice(1)}`;
    const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
    const source = readFileSync(filename, 'utf8');
    const script = new Script(source, { filename, cachedData });
    bytes += source.length;
    onScript?.(filename, script);
    loaded.set(name, {});
    script.runInThisContext()(load, (exported) => loaded.set(name, exported), bundleUrl);
    return loaded.get(name);
  }

  const loadAround = around(loadNew, () => bytes, require);
  const load = (name) => loaded.get(name) ?? loadAround(name);
  return load(`./${basename(program)}`);
}

/** Stands for a module from which names are imported, and loads it when the first is used. */
function lazily(load) {
  let module;
  const get = (_, name) => {
    module ??= load();
    return module[name];
  };
  return new Proxy({}, { get });
}
