import type { Diagnostic } from '../../src/model/diagnostic.ts';
import type { ShownNeed } from '../../src/report/needs.ts';
import type { Project } from '../project.ts';

interface DoctorDocument {
  readonly ready: boolean;
  readonly complete: boolean;
  readonly needs: readonly ShownNeed[];
  readonly diagnostics: readonly Diagnostic[];
}

/** What `doctor` finds. `lacks` has each need that is not ok, as `status kind name`. Throws if one lacks advice. */
export async function examined(project: Project, ...flags: string[]) {
  const { status, stdout, output } = await project.run('doctor', '--json', ...flags);
  if (stdout === '') throw new Error(output);
  const document: DoctorDocument = JSON.parse(stdout);
  if (document.needs.some((need) => /missing|warning/.test(need.status) && !need.hint)) throw new Error(stdout);
  return {
    ...document,
    status,
    output,
    lacks: document.needs
      .filter((need) => need.status !== 'ok')
      .map((need) => `${need.status} ${need.kind} ${need.name}`),
    need: (name: string) => document.needs.find((need) => need.name === name),
  };
}
