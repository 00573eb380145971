import { basename, dirname } from 'node:path';
import type { Context } from '../../model/context.ts';
import { type Diagnostic, didYouMean, problem, warning } from '../../model/diagnostic.ts';
import { valueAt } from '../../model/field-path.ts';
import { LIMITS } from '../../model/limits.ts';
import { asMap, contains, isMap, type Value } from '../../model/value.ts';
import { addTo } from '../../support/collections.ts';
import { Problems } from '../../support/problems.ts';
import { leaveOutHint, listingAt } from '../manifests/folder.ts';
import { checkClaim } from './check.ts';
import { Claim } from './claim.ts';
import { checkReach, filledIn, isDefaultsFile, readShared, type Shared } from './defaults.ts';
import { type Document, readDocuments } from './document.ts';
import { CLAIMS } from './schema.ts';
import { variantsOf } from './variants.ts';

const READ_RESOURCES = ['FirestartrProviderConfig', 'FirestartrTerraformWorkspace'];

const isFirestartrs = (apiVersion: Value | undefined): boolean =>
  typeof apiVersion === 'string' && apiVersion.startsWith('firestartr.dev/');

function resemblesClaim(value: Value): boolean {
  if (!isMap(value) || (value.apiVersion !== undefined && !isFirestartrs(value.apiVersion))) return false;
  return value.providers !== undefined || (typeof value.kind === 'string' && /claim/i.test(value.kind));
}

/** All that a folder of claims holds. */
export class Collection {
  readonly folder: string;
  readonly problems: Problems = new Problems();
  /** In file order, each variant after its parent. */
  readonly claims: Claim[] = [];
  /** Firestartr's own custom resources, by kind. */
  readonly resources: Map<string, Document[]> = new Map();
  /** What is amiss with each file that is no claim, unless a workspace turns out to use it. */
  readonly strays: Map<string, Diagnostic[]> = new Map();
  shared!: Shared;
  /** As its folder's `Listing` has it. */
  doubt: string | undefined;
  readonly #byName = new Map<string, Claim>();

  private constructor(folder: string) {
    this.folder = folder;
  }

  /** No shared file is looked for above `top`. */
  static async read(path: string, files: Context['files'], top?: string): Promise<Collection> {
    const isFolder = (await files.kind(path)) === 'folder';
    const collection = new Collection(isFolder ? path : dirname(path));
    const { paths, diagnostics, doubt } = await listingAt(path, files);
    collection.problems.add(diagnostics);
    collection.doubt = doubt;
    collection.shared = await readShared(
      collection.folder,
      paths.filter(isDefaultsFile),
      files,
      collection.problems,
      top,
    );
    for (const file of paths) {
      if (isDefaultsFile(file)) continue;
      const contents = await readDocuments(file, files);
      for (const diagnostic of contents.diagnostics) addTo(collection.strays, file, diagnostic);
      for (const document of contents.documents) collection.#take(document);
      if (collection.claims.length <= LIMITS.resources) continue;
      collection.problems.add([
        problem(`there are more claims than the limit of ${LIMITS.resources}`, 'Split the folder into several.'),
      ]);
      break;
    }
    const claimFiles = collection.claims.map(({ document }) => document.path);
    for (const file of paths.filter(isDefaultsFile)) collection.problems.add(checkReach(file, claimFiles));
    return collection;
  }

  find(kind: string, name: string): Claim | undefined {
    return this.#byName.get(`${kind} ${name}`);
  }

  ofKind(kind: string): Claim[] {
    return this.claims.filter((claim) => claim.kind === kind);
  }

  #take(document: Document): void {
    const { kind, apiVersion } = document.data;
    const isKnown = typeof kind === 'string' && Object.hasOwn(CLAIMS, kind);
    if (isKnown) return this.#add(document, kind);
    if (isFirestartrs(apiVersion) && READ_RESOURCES.includes(kind as string))
      return addTo(this.resources, kind as string, document);

    // A catalog that `render` has written here.
    if (apiVersion === 'backstage.io/v1alpha1') return;

    const leaveOut = leaveOutHint(this.folder, document.path);
    // One that is misspelt must not pass for one that was taken away.
    const resembles = resemblesClaim(document.data);
    if (
      !resembles &&
      (apiVersion === undefined || isFirestartrs(apiVersion)) &&
      contains(document.whole, (part) => isMap(part) && 'kind' in part && resemblesClaim(part))
    ) {
      const hint = `Make each a document of its own, with --- between them. ${leaveOut}`;
      return addTo(
        this.strays,
        document.path,
        problem('a claim cannot be inside a list or map', hint, document.locate([])),
      );
    }
    const kinds = Object.keys(CLAIMS);
    const hint =
      (typeof kind === 'string' && didYouMean(kind, kinds)) || `Give "kind" one of: ${kinds.join(', ')}. ${leaveOut}`;
    const found = resembles
      ? problem(
          typeof kind === 'string' ? `there is no kind of claim called "${kind}"` : 'a claim needs "kind"',
          hint,
          document.locate(['kind']),
        )
      : warning(
          `${basename(document.path)} holds something that is no claim, which is not applied`,
          leaveOut,
          document.locate([]),
        );
    addTo(this.strays, document.path, found);
  }

  #add(document: Document, kind: string): void {
    const defaults = this.shared.claims;
    const own = defaults && valueAt(defaults.data, [kind]);
    const claim = new Claim(
      own ? filledIn(document.data, asMap(defaults.at([kind]))) : document.data,
      document,
      defaults,
      this.problems,
    );
    checkClaim(claim);
    for (const each of [claim, ...variantsOf(claim)]) this.#enter(each);
  }

  #enter(claim: Claim): void {
    const other = this.find(claim.kind, claim.name);
    if (other === undefined || claim.name === '') {
      this.#byName.set(`${claim.kind} ${claim.name}`, claim);
      this.claims.push(claim);
      return;
    }
    // The variant is told of, whichever file comes first.
    const [subject, rival] = other.variantOf && !claim.variantOf ? [other, claim] : [claim, other];
    const { file, line } = rival.locate(['name']);
    if (subject.variantOf)
      subject.report(
        [],
        `its name ${claim.name} is that of ${rival.label} too, at ${file}:${line}`,
        'Give it another suffix.',
      );
    else
      subject.report(['name'], `it is declared twice: here and at ${file}:${line}`, 'Remove or rename one of the two.');
  }
}
