// The client's names for the types that are generated from the schema.
import type * as api from "./generated/types.js";

export type {
  BlockEdit,
  ChangeKind,
  Entity,
  Episode,
  Feedback,
  Hit,
  Memory,
  MemoryFilter,
  MemoryInput,
  MemoryKind,
  MemoryPatch,
  MetadataCondition,
  NamedRelation,
  Order,
  Reach,
  RecallMode,
  RecordType,
  Relation,
  Reminder,
  ReminderState,
  Role,
  ScopeState,
  ScopeStatePatch,
  SessionEvent,
  SessionEventInput,
  SessionLog,
  SessionWindow,
  StatePatch,
} from "./generated/types.js";

/** A path of segments. A string is one segment, whatever it holds. */
export type Scope = string | readonly string[];

export type Appended = api.AppendEventsResult["appendEvents"];
export type ChildScope = api.ScopesResult["scopes"]["nodes"][number];
export type ConsolidationReport = api.ConsolidateResult["consolidate"];
export type Context = api.ContextResult["context"];
export type Forgotten = api.ForgetResult["forget"];
export type Profile = api.ProfileResult["profile"];
export type Stats = api.StatsResult["stats"];
export type Subgraph = api.GraphResult["graph"];
export type Token = api.CreateTokenResult["createToken"];

/** Anything that is stored in a scope. `__typename` tells which. */
export type ScopedRecord =
  | api.Memory
  | api.Entity
  | api.Relation
  | api.Episode
  | api.Reminder
  | api.SessionLog
  | api.ScopeState;

/** One event of the feed. */
export type Change = Omit<api.ChangesResult["changes"], "node"> & {
  readonly node: ScopedRecord | null;
};

/** Part of a list, with the cursors to continue or follow it. */
export interface Page<T> {
  readonly nodes: readonly T[];
  /** Pass it as `after` for the next page. Null on the last. */
  readonly nextCursor: string | null;
  /** Pass it as `before`, with `last`, for the previous page. Null on the first. */
  readonly previousCursor: string | null;
  /** How many match, over all pages. Null unless the option `totalCount` asked for it. */
  readonly totalCount: number | null;
  /** For a list of records: pass it as `after` to `watch`, to keep the list current. */
  readonly changesCursor: string | null;
}

export interface CallOptions {
  /** Aborting it ends the call and its retries, which then throws the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** An operation's variables, less those that its method takes by position. */
export type Options<Variables, Taken extends keyof Variables = never> = Omit<Variables, Taken> &
  CallOptions;

/** The same for an operation that takes a scope and an input object, whose fields are options. */
export type InputOptions<Input, Taken extends keyof Input> = Options<Input, Taken> & {
  scope: Scope;
};
