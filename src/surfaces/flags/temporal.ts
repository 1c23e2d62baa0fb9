import type { Command } from "commander";
import { addFlags, flag } from "./add.ts";

/** The variables are those of Temporal's own command. */
export function addTemporalFlags(command: Command): void {
  addFlags(command, "Temporal", [
    flag("--temporal <address>", "the server's HOST:PORT; its API key is $TEMPORAL_API_KEY"),
    flag("--namespace <name>", "the namespace, if not default").env("TEMPORAL_NAMESPACE"),
    flag("--task-queue <name>", "the task queue, if not untildone"),
    flag("--tls", "use TLS, as an API key or any flag below does"),
    flag("--no-tls", "send even an API key in the clear"),
    flag("--tls-ca-path <file>", "the server's authority").env("TEMPORAL_TLS_SERVER_CA_CERT_PATH"),
    flag("--tls-cert-path <file>", "a client certificate").env("TEMPORAL_TLS_CLIENT_CERT_PATH"),
    flag("--tls-key-path <file>", "its key").env("TEMPORAL_TLS_CLIENT_KEY_PATH"),
    flag("--tls-server-name <name>", "the name in the server's certificate").env("TEMPORAL_TLS_SERVER_NAME"),
  ]);
}
