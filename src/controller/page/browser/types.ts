/** All that the browser knows of the rest of trueup. */
export type { Diagnostic, Origin } from '../../../model/diagnostic.ts';
export type {
  CaptureDocument,
  ChangeDocument,
  FieldDocument,
  FileDocument,
  Hunk,
  NestedDocument,
  PlanDocument,
  Shown,
} from '../../../model/documents.ts';
export type { Action } from '../../../model/verdict.ts';
export type { RunDocument } from '../../../report/history.ts';
export type { RunRecord } from '../../../state/entries.ts';
export type * from '../../status.ts';
