// npm runs this before it packs, and when it installs from a git URL. A global install from git comes here
// without the development packages, so then it gets them itself.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const run = (args, env = process.env) => execFileSync(process.execPath, args, { stdio: 'inherit', env });

if (!existsSync('node_modules/esbuild') || !existsSync('node_modules/typescript')) {
  // npm hands its flags down in the environment, and these would send the packages somewhere else.
  const elsewhere = /^npm_config_(global|location|prefix|local_prefix|omit|dry_run)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !elsewhere.test(name)));
  run([process.env.npm_execpath, 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], env);
}
// The package is always made from dist/.
run(['scripts/build.mjs', '--types'], { ...process.env, ORDAIN_DIST: 'dist' });
