import { readFileSync } from "node:fs";
import { codeOf, messageOf, UsageError } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";

/** The range of the optional peers in package.json. */
const SDK = "^1.28.0";
const PEERS = { batch: ["client"], worker: ["activity", "client", "worker", "workflow"] };

/** A Temporal server, and how to log in to it. */
export interface Server {
  address: string;
  namespace: string;
  taskQueue: string;
  apiKey?: string;
  tls?: { ca?: string; cert?: string; key?: string; serverName?: string };
}

/** What the client's connection and the worker's both take. */
export interface Login {
  address: string;
  apiKey?: string;
  tls:
    | false
    | {
        serverRootCACertificate?: Buffer;
        serverNameOverride?: string;
        clientCertPair?: { crt: Buffer; key: Buffer };
      };
}

/** Loads code that needs Temporal's packages. If they are missing, says what to install. */
export async function withPeers<T>(command: keyof typeof PEERS, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (!codeOf(error)?.endsWith("MODULE_NOT_FOUND") || !messageOf(error).includes("@temporalio/"))
      throw error;
    const packages = PEERS[command].map((name) => `"@temporalio/${name}@${SDK}"`).join(" ");
    throw new UsageError(
      `A fleet needs Temporal's packages, which untildone does not bring. Install them where it is installed, without --global if that is in a project:\n  npm install --global ${packages}`,
    );
  }
}

export function loginOf({ address, apiKey, tls }: Server): Login {
  if (!tls) return { address, apiKey, tls: false };
  const { ca, cert, key, serverName } = tls;
  if (!cert !== !key)
    throw new UsageError("A client certificate takes both --tls-cert-path and --tls-key-path.");
  return {
    address,
    apiKey,
    tls: {
      serverRootCACertificate: ca ? readPem(ca) : undefined,
      serverNameOverride: serverName,
      clientCertPair: cert && key ? { crt: readPem(cert), key: readPem(key) } : undefined,
    },
  };
}

/** Why the server cannot be used, from an error of either SDK. */
export function refusalOf({ address, namespace, tls }: Server, error: unknown): UsageError {
  const said = messageOf(error instanceof Error && error.cause ? error.cause : error);
  if (/namespace .*not found/i.test(said))
    return new UsageError(
      `Temporal at ${address} has no namespace ${namespace}. Name another with --namespace.`,
    );
  const advice = /unauthenticated|unauthorized|permission.?denied/i.test(said)
    ? "Check TEMPORAL_API_KEY and --namespace."
    : `Check that it runs there, and ${tls ? "the certificates" : "whether it needs --tls"}.`;
  return new UsageError(`Temporal at ${address} cannot be used: ${oneLine(said, 300)}\n${advice}`);
}

function readPem(path: string): Buffer {
  let content: Buffer;
  try {
    content = readFileSync(path);
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
  }
  if (content.includes("-----BEGIN ")) return content;
  throw new UsageError(`${path} is no certificate or key in PEM form, which begins with -----BEGIN.`);
}
