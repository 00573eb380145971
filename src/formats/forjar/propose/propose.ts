import { Bytes } from '../../../model/bytes.ts';
import { withValueAt } from '../../../model/field-path.ts';
import type { EditRequest, Proposal } from '../../../model/format.ts';
import { hasUnknown, member, type Plain, resolve, reveal } from '../../../model/value.ts';
import { allOf, type Candidates, proposalOf } from '../../../support/candidates.ts';
import type { Drafted } from '../drafted.ts';
import { remove } from './remove.ts';
import { Rewriter } from './rewrite.ts';

/** The edits that might satisfy a request, best first. */
export function propose(drafted: Drafted, request: EditRequest): Promise<Proposal> {
  const { resource } = drafted;
  const isOneOfSeveral = request.perTarget && resource.placements.filter(({ isOn }) => isOn).length > 1;
  return proposalOf(async () => {
    if (request.kind === 'remove') return remove(drafted, isOneOfSeveral);
    if (isOneOfSeveral) {
      const hint = 'Split the resource by hand, or capture with --from to change it for all of them.';
      resource.entry.at('machine').fail('a forjar resource cannot differ between its machines', hint);
    }
    return changeField(drafted, request);
  });
}

async function changeField(
  { config, resource, draft }: Drafted,
  { path: [field, ...inner], value, outputs }: Extract<EditRequest, { kind: 'field' }>,
): Promise<Candidates> {
  const { entry, names } = resource;
  const spelling = typeof field === 'string' ? member(draft.spellings, field) : undefined;
  if (typeof field !== 'string' || spelling === undefined) {
    return entry.fail('forjar has no key for this field', 'Apply to undo the change.');
  }
  const place = entry.at(spelling.key);
  const live = withValueAt(reveal(resolve(draft.spec[field] ?? null, outputs)), inner, value);
  if (hasUnknown(live)) place.fail('a part of the value is not known', 'Provide its secret, and capture again.');

  if (spelling.file !== undefined) {
    const isContent = typeof live === 'string' || live instanceof Bytes;
    return [
      [
        {
          file: spelling.file,
          content: isContent ? live : place.fail('the live value is not text', 'Edit it by hand.'),
        },
      ],
    ];
  }
  const writes = spelling.write?.(live as Plain | undefined) ?? { [spelling.key]: live as Plain | undefined };
  const rewriter = new Rewriter(config, outputs);
  const changes: Candidates[] = [];
  for (const [key, wanted] of Object.entries(writes)) changes.push(await rewriter.change(entry.at(key), names, wanted));
  return allOf(changes);
}
