import { equal, type Plain } from '../../../model/value.ts';
import type { Aws } from '../client/aws.ts';
import { unlessMissing } from '../client/errors.ts';
import type { Call, Props, Provider } from '../provider.ts';
import { parsedDocument } from '../schemas/conform.ts';
import { itemsOf, lacking } from './shared.ts';

interface Holders {
  /** The property that lists them. */
  readonly property: string;
  /** Undefined if it has none. */
  get(on: Call, holder: string): Promise<string | undefined>;
  /** Undefined removes it. */
  set(aws: Aws, holder: string, document: unknown): Promise<unknown>;
}

/** The one of several copies of a document that has been edited, or else the first. */
export function oddOneOut(copies: readonly string[], applied: unknown): Plain | undefined {
  const documents = copies.map(parsedDocument);
  const [first] = documents;
  if (documents.every((document) => equal(document, first))) return first;
  return documents.find((document) => !equal(document, applied as Plain));
}

/** One document that is the whole policy of each of several queues or topics. */
export function sharedPolicy({ property, ...holders }: Holders): Provider {
  const listIn = (props: Props<object>): string[] => itemsOf(props[property] as string[] | undefined);
  const policyOf = (holder: string): string => `policy of ${holder}`;
  const clear = ({ aws, isShared }: Call, names: readonly string[]): Promise<unknown> =>
    Promise.all(
      names.filter((name) => !isShared(policyOf(name))).map((name) => unlessMissing(holders.set(aws, name, undefined))),
    );
  async function put(on: Call): Promise<void> {
    const { aws, props, applied } = on;
    await Promise.all(listIn(props).map((name) => holders.set(aws, name, props.PolicyDocument)));
    await clear(on, lacking(listIn(applied), listIn(props)));
  }
  return {
    handles: `${property} PolicyDocument`,
    namedBy: property,
    resumes: true,
    overwrites: true,
    isAttachment: true,
    idOf: ({ props }) => listIn(props).join(),
    create: put,
    async read(on) {
      const names = listIn(on.props);
      const copies = await Promise.all(names.map((name) => unlessMissing(holders.get(on, name))));
      const PolicyDocument = oddOneOut(
        copies.flatMap((copy) => copy || []),
        on.props.PolicyDocument,
      );
      return PolicyDocument
        ? { Id: on.id, PolicyDocument, [property]: names.filter((_, index) => copies[index]) }
        : undefined;
    },
    update: put,
    delete: (on) => clear(on, listIn(on.live)),
    parts: (props) => listIn(props).map(policyOf),
  };
}
