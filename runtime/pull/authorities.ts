import { readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';

/** Where Debian and Alpine, Red Hat, and SUSE list them. */
const SYSTEM_LISTS = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
];

/** Node by itself ignores the certificate authorities that the host trusts, such as a company's own. */
export function trustedAuthorities(): string[] {
  const { SSL_CERT_FILE: chosen, NODE_EXTRA_CA_CERTS: extra } = process.env;
  const paths = [...(chosen ? [chosen] : SYSTEM_LISTS), ...(extra ? [extra] : [])];
  return [...rootCertificates, ...paths.flatMap(textIfReadable)];
}

function textIfReadable(path: string): string[] {
  try {
    return [readFileSync(path, 'utf8')];
  } catch {
    return [];
  }
}
