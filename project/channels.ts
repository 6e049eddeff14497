import type { Secrets } from '../core/secrets.ts';
import type { OwnChannel } from '../core/target.ts';
import type { Scope } from './scope/index.ts';
import { toJson } from './values.ts';
import type { Written } from './written.ts';

/** The `channels` of `ordain.yaml`, each rendered for one host when it is asked for. */
export function channelsIn(
  written: Written | undefined,
  scope: Scope,
  secrets: Secrets,
): Map<string, () => OwnChannel> {
  const textOf = (item: Written): string => {
    const { value = null } = scope.render(item.value, () => item.source());
    const json = toJson(value);
    if (typeof json !== 'object') return String(json);
    throw item.error('connection', 'This must give text, not a list, a map or nothing.');
  };
  const wordOf = (item: Written): string => {
    const word = textOf(item);
    if (secrets.has(word))
      throw item.error('connection', 'This argument holds a secret.', 'Give it to the program in "env".');
    if (word.startsWith('-') && String(item.value).startsWith('{{'))
      throw item.error('connection', `"${word}" begins with a dash, and would be taken for an option.`);
    return word;
  };
  const render = (channel: Written): OwnChannel => ({
    argv: channel.below(['command']).items().map(wordOf),
    env: Object.fromEntries((channel.get('env')?.entries('env') ?? []).map(([name, item]) => [name, textOf(item)])),
    joins: channel.get('joins')?.value === true,
  });
  return new Map((written?.entries('channels') ?? []).map(([name, channel]) => [name, () => render(channel)]));
}
