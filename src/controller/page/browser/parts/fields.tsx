import type { VNode } from 'preact';
import type { ChangeDocument, FieldDocument, Shown } from '../types.ts';
import { count, isLines, isNote, visible } from '../words.ts';
import { usePaged } from './paged.tsx';
import { Time } from './time.tsx';
import { TextDiff, Value } from './value.tsx';

/** Each field that is not agreed, on all three sides. Those that have moved from the record are marked. */
export function Fields({ change }: { change: ChangeDocument }): VNode | null {
  const [shown, more] = usePaged(change.fields);
  if (shown.length === 0) return null;
  // What is yet to be made has only one side.
  if (change.action === 'create' && !change.drift) {
    return (
      <>
        <dl class="declared">
          {shown.map(({ path, declared }) => (
            <div key={path}>
              <dt>
                <code>{visible(path)}</code>
              </dt>
              <dd>
                <Value value={declared} />
              </dd>
            </div>
          ))}
        </dl>
        {more}
      </>
    );
  }
  return (
    <>
      <table class="fields">
        <thead>
          <tr>
            <th scope="col">
              Source <small>the files</small>
            </th>
            <th scope="col">
              Record <small>last agreed</small>
            </th>
            <th scope="col">
              Live <small>the target</small>
            </th>
          </tr>
        </thead>
        {shown.map((field) => (
          <Field key={field.path} field={field} change={change} />
        ))}
      </table>
      {more}
    </>
  );
}

function Field({ field, change }: { field: FieldDocument; change: ChangeDocument }): VNode {
  const { path, side, declared, recorded, live, unread } = field;
  const isText = (value: Shown): boolean => value === null || (typeof value === 'string' && !isNote(value));
  const isDiffed = [declared, live].every(isText) && [declared, live].some(isLines);
  const cell = (name: string, value: Shown, tone: string | false): VNode => (
    <td data-side={name} class={tone ? `moved ${tone}` : undefined}>
      {isDiffed && isLines(value) && (side !== 'both' || value !== recorded) ? (
        <code class="value note">({count(value.replace(/\n$/, '').split('\n').length, 'line')})</code>
      ) : (
        <Value value={value} />
      )}
    </td>
  );
  // A diff reads from the side that has stayed to the one that has moved.
  const [from, to] = (side === 'source' ? [live, declared] : [declared, live]) as (string | null)[];
  return (
    <tbody>
      <tr>
        <th scope="rowgroup" colSpan={3}>
          <div>
            <span>
              <code>{visible(path)}</code>{' '}
              {field.written && side !== 'source' && <span class="tag failing toned">to be overwritten</span>}
            </span>
            <Author field={field} change={change} />
          </div>
        </th>
      </tr>
      <tr>
        {cell('Source', declared, side !== 'live' && 'out-of-sync')}
        {cell('Record', recorded, false)}
        {unread ? (
          <td data-side="Live" class="quiet">
            Cannot be read
          </td>
        ) : (
          cell('Live', live, side !== 'source' && 'drifted')
        )}
      </tr>
      {isDiffed && (
        <tr>
          <td colSpan={3} class="lines">
            <p class="quiet">{side === 'source' ? '− live, + source' : '− source, + live'}</p>
            <TextDiff from={from ?? ''} to={to ?? ''} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Author({ field, change }: { field: FieldDocument; change: ChangeDocument }): VNode {
  if (field.side === 'source') return <span class="author">changed in the source</span>;
  // Some targets know only who last changed the whole object, which may have been another field.
  const isOwn = change.fields.some(({ changedBy }) => changedBy !== undefined);
  const { changedBy, changedAt } = isOwn ? field : change;
  const both = field.recorded === null ? 'differs, with no record' : 'changed on both sides';
  return (
    <span class="author">
      {field.side === 'live' ? 'changed live' : both}
      {!isOwn && (changedBy ?? changedAt) && '; the resource was last changed'}
      {changedBy && ' by '}
      {changedBy && <strong>{visible(changedBy)}</strong>} {changedAt && <Time at={changedAt} />}
    </span>
  );
}
