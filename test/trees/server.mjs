// server.mjs FOLDER ADDRESS PORT: serves the folder and its git repositories, and prints its port.
// /private/... needs ada's password or a token, /moved/... redirects, and /status/N answers with that status.
import { spawn } from 'node:child_process';
import { appendFileSync, readFile, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';

const [folder, address, port] = process.argv.slice(2);
const ALLOWED = [`Basic ${btoa('ada:s3cret "pass\\word')}`, 'Bearer s3cret-token'];
writeFileSync(`${folder}/requests.log`, '');

function answerForGit(request, response, path, query) {
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: folder,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
    CONTENT_TYPE: request.headers['content-type'] ?? '',
    REQUEST_METHOD: request.method,
    PATH_INFO: path,
    QUERY_STRING: query,
  };
  const backend = spawn('git', ['http-backend'], { env });
  const chunks = [];
  request.pipe(backend.stdin.on('error', () => {}));
  backend.stdout.on('data', (chunk) => chunks.push(chunk));
  backend.on('close', () => {
    const output = Buffer.concat(chunks);
    const end = output.indexOf('\r\n\r\n');
    const head = output.toString('latin1', 0, end);
    const type = /^Content-Type: (.*)/m.exec(head)?.[1] ?? 'text/plain';
    response.writeHead(Number(/^Status: (\d+)/m.exec(head)?.[1] ?? 200), { 'Content-Type': type });
    response.end(output.subarray(end + 4));
  });
}

const server = createServer((request, response) => {
  const [asked, query = ''] = request.url.split('?');
  const [, first, ...rest] = asked.split('/');
  const path = first === 'private' ? `/${rest.join('/')}` : asked;
  appendFileSync(`${folder}/requests.log`, `${asked}\n`);
  if (first === 'private' && !ALLOWED.includes(request.headers.authorization)) {
    response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="test"' }).end();
  } else if (first === 'moved') response.writeHead(302, { Location: `/${rest.join('/')}` }).end();
  else if (first === 'status') response.writeHead(Number(rest[0])).end(`for ${request.headers.host}\n`);
  else if (path.includes('.git/')) answerForGit(request, response, path, query);
  else readFile(folder + path, (error, data) => response.writeHead(error ? 404 : 200).end(data));
});
server.listen(Number(port), address, () => process.stdout.write(`${server.address().port}\n`));
process.stdin.on('close', () => process.exit()).resume();
