import type { Origin } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { EditRequest, Proposal, Site } from '../../model/format.ts';
import { member } from '../../model/value.ts';
import type { Drafted } from './drafted.ts';

const KEYS = { type: 'type', target: 'machine', absent: 'state', dependsOn: 'depends_on', ignore: 'lifecycle' };

/** Where one draft of a resource is written. */
export class ForjarSite implements Site {
  readonly #drafted: Drafted;

  constructor(drafted: Drafted) {
    this.#drafted = drafted;
  }

  locate([section, field]: FieldPath): Origin {
    const { draft, resource } = this.#drafted;
    const spelling = section === 'spec' && typeof field === 'string' ? member(draft.spellings, field) : undefined;
    const key = spelling?.key ?? (typeof section === 'string' ? member(KEYS, section) : undefined);
    return (key === undefined ? resource.entry : resource.entry.at(key)).locate();
  }

  async propose(request: EditRequest): Promise<Proposal> {
    return (await import('./propose/propose.ts')).propose(this.#drafted, request);
  }
}
