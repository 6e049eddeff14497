import { fail } from './errors.ts';
import { order } from './python/compare.ts';
import { described } from './python/print.ts';
import type { Py } from './python/types.ts';

const LAST = Number.MAX_SAFE_INTEGER;
const STRICT = /^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/;
const SEMANTIC = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/;
const PEP_440 =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$/;

const isDigits = (text: string): boolean => /^\d+$/.test(text);

/** For each scheme, a version as a list that sorts as the scheme says; undefined if the text is not such a version. */
const SCHEMES: Readonly<Record<string, (text: string) => Py | undefined>> = {
  loose: (text) =>
    text
      .split(/(\d+|[a-z]+|\.)/)
      .filter((part) => part !== '' && part !== '.')
      .map((part) => (isDigits(part) ? BigInt(part) : part)),
  strict: (text) => {
    const [matched, major, minor, patch = 0, stage = 'z', number = 0] = STRICT.exec(text) ?? [];
    return matched && [Number(major), Number(minor), Number(patch), stage, Number(number)];
  },
  semver: (text) => {
    const [matched, major, minor, patch, early] = SEMANTIC.exec(text) ?? [];
    const parts = early?.split('.').map((part) => (isDigits(part) ? [0, Number(part)] : [1, part])) ?? [[2]];
    return matched && [Number(major), Number(minor), Number(patch), parts];
  },
  pep440: (text) => {
    const [matched, epoch = 0, release = '', stage, number, bare, post = bare, dev, local] =
      PEP_440.exec(text.trim().toLowerCase()) ?? [];
    const numbers = release.split('.').map(Number);
    while (numbers.at(-1) === 0) numbers.pop();
    const onlyDev = dev !== undefined && post === undefined;
    const early = stage ? [stage.charAt(0).replace(/[cp]/, 'r'), Number(number)] : [onlyDev ? '' : 'z'];
    const locals = local?.split(/[-_.]/).map((part) => (isDigits(part) ? [1, Number(part)] : [0, part])) ?? [];
    return matched && [Number(epoch), numbers, early, Number(post ?? -1), Number(dev ?? LAST), locals];
  },
};

/** Negative, zero or positive. */
export function compareVersions(a: string, b: string, scheme: string): number {
  const name = scheme === 'semantic' ? 'semver' : scheme;
  const parse = Object.hasOwn(SCHEMES, name) ? SCHEMES[name] : undefined;
  if (!parse) return fail(`"version_type" must be one of ${Object.keys(SCHEMES).join(', ')}.`);
  const keyOf = (text: string): Py =>
    (text !== '' && text.length < 1000 && parse(text)) || fail(`${described(text)} is not a ${name} version.`);
  return order(keyOf(a), keyOf(b));
}
