import type { Origin } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { EditRequest, Proposal, Site } from '../../model/format.ts';
import type { Scope } from './scope.ts';

const KEYS: Readonly<Record<string, string>> = { spec: 'Properties', type: 'Type', dependsOn: 'DependsOn' };

export class ResourceSite implements Site {
  readonly #scope: Scope;
  readonly #id: string;

  constructor(scope: Scope, id: string) {
    this.#scope = scope;
    this.#id = id;
  }

  locate([key, ...field]: FieldPath): Origin {
    const section = typeof key === 'string' ? KEYS[key] : undefined;
    return this.#scope.problemAt(['Resources', this.#id, ...(section ? [section, ...field] : [])], '').origin as Origin;
  }

  async propose(request: EditRequest): Promise<Proposal> {
    return (await import('./propose.ts')).propose(this.#scope, this.#id, request);
  }
}
