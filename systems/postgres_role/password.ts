import { createHash, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto';
import { GoalError } from '../../core/definition.ts';

const SCRAM = /^SCRAM-SHA-256\$(\d+):([A-Za-z0-9+/=]+)\$[A-Za-z0-9+/=]+:[A-Za-z0-9+/=]+$/;
const MD5 = /^md5[0-9a-f]{32}$/;
const ITERATIONS = 4096;
/** Whoever may set a role's password chooses the count, and must not stall a run with it. */
const MOST_ITERATIONS = 1_000_000;

/** What SASLprep drops or turns into a space, beside what Unicode's normal form changes. */
const REWRITTEN = /[\u00ad\u1680\u1806\u200b\u2060\ufeff]|\u034f|[\u180b-\u180d]|\u200c|\u200d|[\ufe00-\ufe0f]/;

function isVerifier(text: string): boolean {
  return SCRAM.test(text) || MD5.test(text);
}

export function checkPassword(password: string): void {
  const refuse = (message: string, hint: string): never => {
    throw new GoalError(message, { field: 'password', hint });
  };
  if (password === '') refuse('The password is empty.', 'For no password, write null.');
  if (/[\0\p{Cs}]/u.test(password)) refuse('The password holds a NUL character, or is not text.', 'Choose another.');
  if (password.normalize('NFKC') !== password || REWRITTEN.test(password)) {
    refuse(
      'The password holds a character that PostgreSQL would rewrite, such as a ligature or a no-break space.',
      'Choose another, or give the SCRAM-SHA-256 verifier that \\password in psql makes of it.',
    );
  }
}

/** What the server stores. Making it here keeps the password itself from the server. */
export function verifierOf(password: string): string {
  return isVerifier(password) ? password : scram(password, randomBytes(16), ITERATIONS);
}

export function verifies(stored: string, password: string, role: string): boolean {
  if (isVerifier(password)) return stored === password;
  const [, iterations, salt = ''] = SCRAM.exec(stored) ?? [];
  if (iterations === undefined) return stored === `md5${createHash('md5').update(`${password}${role}`).digest('hex')}`;
  const count = Number(iterations);
  return count > 0 && count <= MOST_ITERATIONS && stored === scram(password, Buffer.from(salt, 'base64'), count);
}

/** RFC 5802. */
function scram(password: string, salt: Buffer, iterations: number): string {
  const salted = pbkdf2Sync(password, salt, iterations, 32, 'sha256');
  const key = (name: string): Buffer => createHmac('sha256', salted).update(name).digest();
  const storedKey = createHash('sha256').update(key('Client Key')).digest('base64');
  return `SCRAM-SHA-256$${iterations}:${salt.toString('base64')}$${storedKey}:${key('Server Key').toString('base64')}`;
}
