/** Commits in the language of `git fast-import`, which needs no index and no checkout. */
import type { Identity } from './identity.ts';

/** With neither content nor a blob, the file is removed. */
export interface FileChange {
  readonly path: string;
  readonly mode?: string | undefined;
  readonly content?: Uint8Array | undefined;
  readonly blob?: string | undefined;
}

export interface NewCommit {
  readonly author: Identity;
  readonly time: Date;
  readonly message: string;
  readonly changes: readonly FileChange[];
}

export const FILE_MODE = '100644';

export function messageText(message: string): string {
  const text = message.replaceAll('\0', '');
  return text.endsWith('\n') ? text : `${text}\n`;
}

export function timeStamp(time: Date): string {
  return `${Math.floor(time.getTime() / 1000)} +0000`;
}

/** It makes the process print each commit's hash. Every text is counted or quoted, so none can pass for a command. */
export function importStream(
  ref: string,
  parent: string | undefined,
  commits: readonly NewCommit[],
  committer: Identity,
): Buffer {
  const parts: Uint8Array[] = [];
  const line = (text: string): void => void parts.push(Buffer.from(`${text}\n`));
  const data = (bytes: Uint8Array): void => {
    line(`data ${bytes.length}`);
    parts.push(bytes);
    line('');
  };
  line(`feature done\nreset ${ref}`);
  for (const [index, { author, time, message, changes }] of commits.entries()) {
    line(`commit ${ref}\nmark :${index + 1}`);
    for (const [role, { name, email }] of Object.entries({ author, committer }))
      line(`${role} ${name} <${email}> ${timeStamp(time)}`);
    data(Buffer.from(messageText(message)));
    if (index === 0 && parent !== undefined) line(`from ${parent}`);
    for (const { path, mode = FILE_MODE, content, blob } of changes) {
      line(content || blob ? `M ${mode} ${blob ?? 'inline'} ${quoted(path)}` : `D ${quoted(path)}`);
      if (content && !blob) data(content);
    }
    line(`\nget-mark :${index + 1}`);
  }
  line('done');
  return Buffer.concat(parts);
}

function quoted(path: string): string {
  return `"${path.replace(/["\\\n]/g, (sign) => (sign === '\n' ? '\\n' : `\\${sign}`))}"`;
}
