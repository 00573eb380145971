import type { VNode } from 'preact';
import { post, stackPath } from '../data/api.ts';
import { useOnce } from '../data/fetched.ts';
import { request } from '../data/requests.ts';
import { Banner, Empty, Waiting } from '../parts/notes.tsx';
import { usePaged } from '../parts/paged.tsx';
import { Diff } from '../parts/value.tsx';
import type { CaptureDocument, FileDocument, ResourceStatus } from '../types.ts';
import { count, originText, sentence, visible } from '../words.ts';
import { Dialog } from './dialog.tsx';
import { seenOf, useIsOutdated } from './outdated.ts';

interface CaptureProps {
  readonly stack: string;
  readonly resources: readonly ResourceStatus[];
  readonly mayAct: boolean;
}

export function CaptureDialog({ stack, resources, mayAct }: CaptureProps): VNode {
  const addresses = resources.map(({ address }) => address);
  const { value, error } = useOnce((signal) =>
    post<CaptureDocument>(stackPath(stack, 'capture-preview'), { addresses }, signal),
  );
  const isOutdated = useIsOutdated(resources);
  const hasWork = value !== undefined && value.captured.length + value.files.length > 0;
  const hindrance = isOutdated ? 'The diff is out of date' : hasWork ? undefined : 'There is nothing to capture';
  const capture = (): void => request(stack, 'capture', { seen: seenOf(resources) });
  return (
    <Dialog
      title={`Capture ${count(resources.length, 'resource')}`}
      lead="The live values are written into the source, as below. Nothing live is changed."
      confirm={mayAct ? { text: 'Capture', hindrance, onPress: capture } : undefined}
      warning={
        isOutdated && (
          <Banner tone="blocked" role="alert" title="This has changed since you opened it.">
            Open it again to see the new diff.
          </Banner>
        )
      }
    >
      {value ? <Preview preview={value} /> : <Waiting error={error} text="Working out the diff" />}
    </Dialog>
  );
}

function Preview({ preview }: { preview: CaptureDocument }): VNode {
  const [refused, moreRefused] = usePaged(preview.refused, 10);
  const [files, moreFiles] = usePaged(preview.files, 10);
  return (
    <>
      {refused.map(({ address, path, reason, hint, origin }, index) => (
        <Banner key={index} tone="blocked" title={visible(`${address}${path ? `, ${path},` : ''} cannot be captured`)}>
          <p>
            {sentence(reason)}. {hint} {origin && <code>{originText(origin)}</code>}
          </p>
        </Banner>
      ))}
      {moreRefused}
      {files.map((file) => (
        <FileDiff key={file.file} document={file} />
      ))}
      {moreFiles}
      {files.length === 0 && <Empty title="No file would change" />}
    </>
  );
}

function FileDiff({ document: { file, size, deleted, hunks } }: { document: FileDocument }): VNode {
  return (
    <section class="file">
      <h3>
        <code>{visible(file)}</code> {deleted && <span class="tag failing toned">deleted</span>}
      </h3>
      {hunks ? (
        <Diff hunks={hunks} />
      ) : (
        <p class="quiet none">{count(size, 'byte')}, not shown: the file is not text, or may hold a secret.</p>
      )}
    </section>
  );
}
