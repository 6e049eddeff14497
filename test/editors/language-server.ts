import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PROJECT_ROOT, type Scratch } from '../support/cli.ts';

const SERVER = join(PROJECT_ROOT, 'node_modules/yaml-language-server/bin/yaml-language-server');
const CURSOR = '‸';

interface Message {
  readonly id?: number;
  readonly method?: string;
  readonly params?: { uri?: string; items?: { section?: string }[]; diagnostics?: Diagnostic[] };
  readonly result?: unknown;
}

interface Diagnostic {
  readonly message: string;
  readonly range: { readonly start: { readonly line: number } };
}

/** The real YAML language server over stdio, as an editor that has opened a folder would run it. */
export class LanguageServer {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly waiting = new Set<(message: Message) => void>();
  private unread = Buffer.alloc(0);
  private lastId = 0;

  /** `settings` are those under `yaml`. Whatever would go to the network is off. */
  constructor(
    private readonly folder: Scratch,
    private readonly settings: object,
  ) {
    this.child = spawn(process.execPath, [SERVER, '--stdio'], { cwd: folder.dir });
    this.child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    this.child.stderr.resume();
  }

  async start(): Promise<this> {
    const rootUri = pathToFileURL(this.folder.dir).href;
    const workspaceFolders = [{ uri: rootUri, name: 'project' }];
    const capabilities = { workspace: { configuration: true } };
    await this.request('initialize', { processId: process.pid, rootUri, workspaceFolders, capabilities });
    const asked = this.next(({ method }) => method === 'workspace/configuration');
    this.send({ method: 'initialized', params: {} });
    await asked;
    return this;
  }

  /** Each as "LINE: MESSAGE". A name is opened once. */
  async diagnostics(name: string, text: string): Promise<string[]> {
    const uri = this.uriOf(name);
    const published = this.next(
      ({ method, params }) => method === 'textDocument/publishDiagnostics' && params?.uri === uri,
    );
    this.open(uri, text);
    const { params } = await published;
    return (params?.diagnostics ?? []).map(({ message, range }) => `${range.start.line + 1}: ${message}`);
  }

  /** The labels that are offered at the ‸ in `text`. */
  async completions(name: string, text: string): Promise<string[]> {
    const uri = this.uriOf(name);
    const before = text.slice(0, text.indexOf(CURSOR)).split('\n');
    this.open(uri, text.replace(CURSOR, ''));
    const position = { line: before.length - 1, character: before.at(-1)?.length };
    const result = await this.request('textDocument/completion', { textDocument: { uri }, position });
    return (result as { items: { label: string }[] }).items.map(({ label }) => label);
  }

  stop(): void {
    this.child.kill();
  }

  private uriOf(name: string): string {
    return pathToFileURL(this.folder.path(name)).href;
  }

  private open(uri: string, text: string): void {
    this.send({
      method: 'textDocument/didOpen',
      params: { textDocument: { uri, languageId: 'yaml', version: 1, text } },
    });
  }

  private async request(method: string, params: object): Promise<unknown> {
    const id = ++this.lastId;
    const answer = this.next((message) => message.id === id && message.method === undefined);
    this.send({ id, method, params });
    return (await answer).result;
  }

  private next(isMeant: (message: Message) => boolean): Promise<Message> {
    return new Promise((resolve) => {
      const listener = (message: Message): void => {
        if (isMeant(message) && this.waiting.delete(listener)) resolve(message);
      };
      this.waiting.add(listener);
    });
  }

  private send(message: object): void {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    this.child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  private receive(chunk: Buffer): void {
    this.unread = Buffer.concat([this.unread, chunk]);
    for (;;) {
      const start = this.unread.indexOf('\r\n\r\n') + 4;
      const end = start + Number(/Content-Length: (\d+)/.exec(this.unread.toString('latin1', 0, start))?.[1]);
      if (!(end <= this.unread.length)) return;
      const message: Message = JSON.parse(this.unread.toString('utf8', start, end));
      this.unread = this.unread.subarray(end);
      if (message.method && message.id !== undefined) this.send({ id: message.id, result: this.answer(message) });
      for (const listener of [...this.waiting]) listener(message);
    }
  }

  private answer({ method, params }: Message): unknown {
    const offline = { schemaStore: { enable: false }, kubernetesCRDStore: { enable: false } };
    const yaml = { validate: true, completion: true, ...offline, ...this.settings };
    return method === 'workspace/configuration'
      ? params?.items?.map(({ section }) => (section === 'yaml' ? yaml : {}))
      : null;
  }
}
