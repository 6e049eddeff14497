import { exitCode, type Json, type Lack, type Project, quote, type Report, type VerifyOptions } from '../../index.ts';

export type Trial =
  | { readonly verdict: 'passed' | 'untried'; readonly reason: string }
  /** `isFinal`: it was interrupted, or the host was not put back and is no place for another try. */
  | { readonly verdict: 'failed'; readonly report: Report; readonly isFinal?: boolean };

const PASSED: Trial = { verdict: 'passed', reason: '' };

/** Tests what was taught for `lack` on the project's one host. */
export async function tryOut(
  project: Project,
  lack: Lack,
  { confirm: ask, ...options }: VerifyOptions,
): Promise<Trial> {
  const { system, action, key } = lack;
  if (action === undefined) {
    if (key === undefined) return { verdict: 'untried', reason: 'there is no key to try it on.' };
    // An observer that fails, or breaks its schema, makes this throw.
    const report = await project.query(`.[${JSON.stringify(system)}][${JSON.stringify(key)}] != null`, options);
    return exitCode(report) === 0 ? PASSED : { verdict: 'failed', report };
  }
  // An undo would bring the resource back without what it held, so a removal is tried on examples only.
  const keys = key === undefined || removes(lack.contract.post) ? [] : [key];
  let isDeclined = false;
  const confirm: VerifyOptions['confirm'] = async (plans) => {
    isDeclined = !(await ask?.(plans));
    return !isDeclined;
  };
  const report = await project.verify(system, { ...options, confirm, actions: [action], keys });
  const [host] = Object.values(report.hosts);
  const isFinal = host?.status === 'damaged';
  if (options.signal?.aborted) return { verdict: 'failed', report, isFinal: true };
  if (isDeclined) return { verdict: 'untried', reason: 'you declined.' };
  const tried = host?.actions?.find((each) => each.action === `${system}.${action}`);
  if (tried?.verdict === 'passed' && exitCode(report) === 0) return PASSED;
  if (tried?.verdict !== 'not_exercised' || host?.status !== 'undecided') return { verdict: 'failed', report, isFinal };
  const command = ['ordain verify', system, '--action', action, ...keys.map((each) => `--key ${quote(each)}`)].join(
    ' ',
  );
  return { verdict: 'untried', reason: `${tried.reason ?? 'it could not be run'}. To try again: ${command}` };
}

function removes(contract: Json | undefined): boolean {
  if (typeof contract !== 'object' || contract === null) return false;
  return ('exists' in contract && contract.exists === false) || Object.values(contract).some(removes);
}
