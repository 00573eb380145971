import type { Finding } from '../../src/model/rule.ts';
import { Project } from '../project.ts';

export const PRIVATE = `
  private:
    scope: { types: host.file }
    condition: resource.spec.mode.endsWith("0")
    message: others can read it
    hint: End the mode with 0.`;

export const fileWith = (id: string, mode: string, rest = ''): string => `
  ${id}:
    type: host.file${rest}
    spec:
      path: ${id}.txt
      content: hello
      mode: "${mode}"`;

export const projectWith = (rules: string, resources: string, rest = ''): Project =>
  new Project({ 'trueup.yaml': `version: 1\nrules:${rules}\nresources:${resources}\n${rest}` });

export async function findingsOf(project: Project, ...args: string[]): Promise<Finding[]> {
  return (await project.json<{ findings: Finding[] }>('lint', ...args)).findings;
}
