import { type Call, type Converter, Unconvertible } from '../call.ts';
import { isTemplated, literalFlag } from '../jinja.ts';
import type { Fields } from '../model.ts';
import { attributesOf, destinationOf, modeOf, pathOf, sourceOf } from './attributes.ts';
import { labelOf } from './edits.ts';

function requestOf(call: Call, url: string): Fields {
  const older = call.text('sha256sum');
  call.ignore('force_basic_auth|tmp_dest');
  call.only('use_proxy', true);
  return {
    url,
    checksum: call.text('checksum') || (older ? `sha256:${older}` : 'none'),
    username: call.text('url_username|username'),
    password: call.text('url_password|password'),
    headers: call.get('headers'),
    validate_certs: call.flag('validate_certs'),
    client_cert: call.text('client_cert'),
    client_key: call.text('client_key'),
    timeout: call.integer('timeout'),
  };
}

function getUrl(call: Call): void {
  const url = call.required('url');
  const fields = { ...requestOf(call, url), force: call.flag('force|thirsty'), ...attributesOf(call) };
  const path = destinationOf(call, url);
  call.goal('download', path, fields);
  if (path !== pathOf(call, 'dest'))
    call.unsettled(
      'It downloads into a folder, where the server chooses the name of the file.',
      'Its goal takes the end of the URL: see that this is the name.',
    );
}

function unarchive(call: Call): void {
  const src = call.required('src');
  const isRemote =
    call.get('copy') === undefined ? literalFlag(call.get('remote_src') ?? false) : !literalFlag(call.get('copy'));
  if (isRemote === undefined)
    throw new Unconvertible(
      'A variable says where its archive is.',
      'Declare an "archive" with "source", "from" or "url".',
    );
  call.ignore('remote_src|list_files|validate_certs');
  call.only('keep_newer', false);
  // Ansible unpacks it once, so what is changed afterwards must stay.
  const preserve = call.get('creates') === undefined ? undefined : ['*'];
  if (preserve)
    call.unsettled(
      'Its "creates" decides whether it is unpacked, and an archive goes by what it has unpacked itself.',
      'Its goal unpacks it once, and leaves the files that are there: see that this will do.',
    );
  const options = [call.get('extra_opts') ?? []].flat().join(' ').trim();
  const strip = /^--strip(?:-components)?[= ](\d+)$/.exec(options)?.[1];
  if (strip === undefined) call.only('extra_opts');
  const attributes = { ...attributesOf(call, false, true), directory_mode: modeOf(call, 'mode', true, true) };
  const common = {
    path: pathOf(call, 'dest'),
    strip_components: strip && Number(strip),
    include: call.list('include'),
    exclude: call.list('exclude'),
    preserve,
    as_packed: true,
    ...attributes,
  };
  const turns = call.guards.loops.length > 0 ? ` ${src}` : '';
  const declare = (origin: () => Fields) => (): void =>
    call.goal('archive', labelOf(call) + turns, { ...origin(), ...common });
  const [fetched, present] = [declare(() => requestOf(call, src)), declare(() => ({ from: src }))];
  if (!isRemote) declare(() => ({ source: sourceOf(call, 'files').name }))();
  else if (!isTemplated(src) || !src.startsWith('{')) (src.includes('://') ? fetched : present)();
  else {
    call.under(`'://' in (${call.expression('src')})`, fetched);
    call.under(`'://' not in (${call.expression('src')})`, present);
  }
}

function git(call: Call): void {
  const version = call.printed('version');
  call.only('clone', true);
  call.only('bare', false);
  call.only('track_submodules', false);
  call.goal('git', pathOf(call, 'dest'), {
    repository: call.required('repo|name'),
    version: isTemplated(version)
      ? call.derived('version', (given) => `omit if ${given} == 'HEAD' else ${given} | string`)
      : version === 'HEAD'
        ? undefined
        : version,
    owner: call.user(),
    update: call.flag('update'),
    force: call.flag('force'),
    depth: call.integer('depth'),
    single_branch: call.flag('single_branch'),
    refspec: call.text('refspec'),
    submodules: call.flag('recursive'),
    remote: call.text('remote'),
    verify_commit: call.flag('verify_commit'),
    key_file: call.text('key_file'),
    accept_new_host_key: call.flag('accept_newhostkey|accept_hostkey'),
  });
}

export const FETCHING: Readonly<Record<string, Converter>> = { get_url: getUrl, unarchive, git };
