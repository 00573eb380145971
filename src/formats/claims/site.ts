import { type Origin, problem } from '../../model/diagnostic.ts';
import { type FieldPath, formatPath, withValueAt } from '../../model/field-path.ts';
import type { EditRequest, Proposal, Site } from '../../model/format.ts';
import { contains, isList, type Plain, type PlainMap } from '../../model/value.ts';
import type { Claim } from './claim.ts';

/** A place in a claim, and what it is to hold. Undefined removes it. */
export type Change = readonly [path: FieldPath, value: Plain | undefined];

/** How a resource's spec comes from its claim. */
export interface Mapping {
  /** Where in the claim a field's value stands as it is. */
  place?(path: FieldPath): FieldPath | undefined;
  /** For the other fields: the ways to change the claim, best first, or why there is none. */
  rewrite?(path: FieldPath, value: Plain | undefined): readonly (readonly Change[])[] | string | undefined;
  /** The part of the claim that is this resource alone. It is empty for the whole. */
  readonly extent?: FieldPath | undefined;
}

/** `place` for a table of fields. What lies inside a field lies inside its place. */
export function placing(table: () => Readonly<Record<string, FieldPath>>): NonNullable<Mapping['place']> {
  return (path) => {
    const places = table();
    const depth = path.findIndex((_, index) => Object.hasOwn(places, formatPath(path.slice(0, index + 1))));
    return depth < 0
      ? undefined
      : [...(places[formatPath(path.slice(0, depth + 1))] as FieldPath), ...path.slice(depth + 1)];
  };
}

export const holdsReference = (value: Plain | undefined): boolean =>
  contains(
    value,
    (part) => typeof part === 'string' && /^ref:secretsclaim:|\$\{\{\s*(?:tfworkspace|secret):/.test(part),
  );

export class ClaimSite implements Site {
  readonly #claim: Claim;
  readonly #mapping: Mapping;

  constructor(claim: Claim, mapping: Mapping) {
    this.#claim = claim;
    this.#mapping = mapping;
  }

  locate([section, ...field]: FieldPath): Origin {
    const { extent } = this.#mapping;
    const own = section === 'spec' && field.length > 0 ? this.#mapping.place?.(field) : undefined;
    return this.#claim.locate(own ?? (extent?.length ? extent : section === 'spec' ? this.#claim.blockPath : []));
  }

  async propose(request: EditRequest): Promise<Proposal> {
    const claim = this.#claim;
    const { extent } = this.#mapping;
    const refuse = (message: string): Proposal => ({
      candidates: [],
      refusal: problem(
        message,
        'Edit the claim by hand.',
        this.locate(request.kind === 'field' ? ['spec', ...request.path] : []),
      ),
    });
    if (request.kind === 'remove') {
      if (extent === undefined) return refuse('it has no claim of its own to remove');
      return extent.length === 0 ? claim.document.remove() : this.#proposalOf([[[extent, undefined]]]);
    }
    const { path, value } = request;
    const place = this.#mapping.place?.(path);
    if (place && holdsReference(claim.at(place))) return refuse('it comes from another claim');
    const ways =
      this.#mapping.rewrite?.(path, value) ?? (place ? [[[place, value] as const]] : 'no key of a claim says this');
    return typeof ways === 'string' ? refuse(ways) : this.#proposalOf(ways);
  }

  #proposalOf(ways: readonly (readonly Change[])[]): Proposal {
    const claim = this.#claim.variantOf?.parent ?? this.#claim;
    const { document } = claim;
    const changed = (data: PlainMap, [path, value]: Change): PlainMap => {
      // A list is all the claim's or all the defaults', so one that is edited comes over whole.
      const list = path.map((_, depth) => path.slice(0, depth)).find((outer) => isList(claim.at(outer)));
      const isLent = list && document.at(list) === undefined;
      return withValueAt(isLent ? withValueAt(data, list, claim.at(list)) : data, path, value) as PlainMap;
    };
    return { candidates: ways.flatMap((changes) => document.rewrite(changes.reduce(changed, document.data))) };
  }
}
