import type { RunContext } from "../../phases/context.ts";
import { userSettings } from "../../store/settings/load.ts";
import { learnWorkspaceSecrets } from "../../util/env-files.ts";
import { keyVariables } from "../../util/key-variables.ts";
import { learnSecrets, TextMasker } from "../../util/masking.ts";

const SECRET_HEADER = /auth|key|token|secret|cookie/i;

/** Comes before a process's first event, so that nothing is recorded unmasked. */
export async function learnRunSecrets(workspace: string): Promise<void> {
  const settings = await userSettings(workspace);
  learnSecrets(process.env);
  for (const name of keyVariables(settings)) learnSecrets({ [name]: process.env[name] }, { areKeys: true });
  for (const { headers = {} } of Object.values(settings.providers ?? {})) {
    for (const [name, value] of Object.entries(headers)) {
      if (SECRET_HEADER.test(name) && !value.includes("${"))
        learnSecrets({ [name]: value.replace(/^(Bearer|Basic) /i, "") }, { areKeys: true });
    }
  }
  learnWorkspaceSecrets(workspace);
}

/** The run's streamed text, masked. An end that is still in doubt is shown by the reply's event alone. */
export function maskedText({ journal, supplied }: RunContext): (text: string) => void {
  let masker = new TextMasker();
  journal.subscribe(({ type }) => {
    if (["request.started", "agent.started", "reply.received"].includes(type)) masker = new TextMasker();
  });
  return (piece) => {
    const text = masker.push(piece);
    if (text) supplied.onText?.(text);
  };
}
