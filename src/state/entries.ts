import type { Group } from '../model/format.ts';
import type { Lifecycle } from '../model/lifecycle.ts';
import type { Plain, PlainMap } from '../model/value.ts';
import type { Sealed } from '../support/cipher.ts';
import type { Envelope } from './keys.ts';
import type { Stored } from './stored.ts';

/** What the state remembers of one object, from the last time that source and live agreed. */
export interface ResourceRecord {
  /** Stays through renames. It is also the idempotency token of the create that made the object. */
  readonly key: string;
  readonly address: string;
  readonly type: string;
  readonly variant?: string | undefined;
  readonly target: string;
  /** What the target was. */
  readonly pin?: string | undefined;
  readonly identity?: string | undefined;
  /** What completed that identity. */
  readonly within?: string | undefined;
  readonly id?: string | undefined;
  /** `absent` remembers that a declared absence was reached, so that the object's return is drift. */
  readonly standing: 'created' | 'adopted' | 'absent';
  readonly group?: Group | undefined;
  /** Only what differs from the defaults. */
  readonly lifecycle?: Partial<Lifecycle> | undefined;
  /** Addresses, which order deletions once the declarations are gone. */
  readonly dependsOn?: readonly string[] | undefined;
  /** What it adds to other objects. */
  readonly parts?: readonly string[] | undefined;
  /** By printed path. */
  readonly fields: Readonly<Record<string, FieldRecord>>;
  /** A task's inputs and outputs, as keyed digests. */
  readonly probe?: ProbeRecord | undefined;
  /** `Kept`, which may hold secrets. */
  readonly kept?: Sealed | undefined;
  /** A replacement has taken over the address, and this object has yet to be deleted. */
  readonly superseded?: true | undefined;
  /** Its create was cut short after the object appeared. */
  readonly unfinished?: { readonly checkpoint?: Sealed | undefined } | undefined;
  /** Capture has removed the declaration, and no apply has seen that yet. */
  readonly pruned?: true | undefined;
}

export interface FieldRecord {
  readonly declared: Stored;
  /** The read-back, if it differs from what was declared. */
  readonly live?: Stored | undefined;
  /** Values that capture has written into the source and no apply has seen yet, oldest first. */
  readonly captured?: readonly Stored[] | undefined;
}

export interface ProbeRecord {
  readonly inputs: Readonly<Record<string, string | null>>;
  readonly outputs: Readonly<Record<string, string | null>>;
}

export interface Kept {
  readonly data?: Plain | undefined;
  readonly outputs?: PlainMap | undefined;
}

/** A change that was about to be made. One that is still open when a run starts may or may not have happened. */
export interface Intent {
  readonly action: 'create' | 'update' | 'delete' | 'run';
  /** The record as the change would leave it; for a delete, as it was. */
  readonly record: ResourceRecord;
  /** The fields that an update writes. */
  readonly writes?: readonly string[] | undefined;
  /** What to record with it if it turns out to have happened. */
  readonly effects: Effects;
  readonly checkpoint?: Sealed | undefined;
}

export interface Effects {
  /** The key of a record to remove. */
  readonly drop?: string | undefined;
  /** The key of a record that is now superseded. */
  readonly supersede?: string | undefined;
  /** Addresses that now owe a restart or a rerun. */
  readonly fire?: readonly string[] | undefined;
  /** Addresses that no longer do. */
  readonly clear?: readonly string[] | undefined;
}

/** Enough to reach a target after its entry has left the source. */
export interface TargetRecord {
  readonly platform: string;
  /** Relative to the stack's folder. */
  readonly folder: string;
  readonly settings: Sealed;
}

export interface Hold {
  readonly until: string;
  readonly by: string;
  readonly reason?: string | undefined;
}

export interface RunRecord {
  readonly id: number;
  readonly command: string;
  readonly by: string;
  readonly startedAt: string;
  /** `unfinished` until the run says otherwise, and so for ever after a crash. */
  readonly outcome: 'unfinished' | 'succeeded' | 'failed' | 'interrupted';
  /** How many of each action were done. */
  readonly counts: Readonly<Record<string, number>>;
  /** How many live values it kept before overwriting them. */
  readonly overwritten: number;
}

/** The checkout that a shared state was last applied from. */
export interface Revision {
  readonly commit: string;
  /** The stack's folder in its repository: empty, or ending in a slash. */
  readonly folder: string;
}

/** A state that is being copied here, and may not be used yet. */
export interface Arrival {
  readonly from: string;
  /** Tells that state from any other. */
  readonly id: string;
}

/** One step from a state to the next. Each stands alone, so the state is sound after any prefix of the journal. */
export type Entry =
  | { readonly op: 'key'; readonly envelope: Envelope }
  | { readonly op: 'target'; readonly name: string; readonly target: TargetRecord }
  | { readonly op: 'intent'; readonly intent: Intent }
  | { readonly op: 'checkpoint'; readonly key: string; readonly checkpoint: Sealed }
  | ({
      readonly op: 'result';
      readonly close?: string | undefined;
      readonly put?: ResourceRecord | undefined;
    } & Effects)
  | { readonly op: 'hold'; readonly address: string; readonly hold?: Hold | undefined }
  | { readonly op: 'run'; readonly run: RunRecord }
  | { readonly op: 'expire-run'; readonly id: number }
  | { readonly op: 'outputs'; readonly outputs: Sealed }
  | { readonly op: 'applied'; readonly revision: Revision }
  /** The state is at this URL, or `local`, and whatever else the journal holds is out of use. */
  | { readonly op: 'moved'; readonly to: string }
  | { readonly op: 'arriving'; readonly arrival: Arrival };
