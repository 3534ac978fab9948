import { type Document, variablesFor } from "./document.js";
import { NotFound } from "./errors.js";
import * as documents from "./generated/documents.js";
import type * as api from "./generated/types.js";
import { listed, randomKey, refuseUndefined } from "./inputs.js";
import type { JsonObject } from "./json.js";
import { readPage, readRecord } from "./reading.js";
import { Transport } from "./transport/index.js";
import type { ClientOptions } from "./transport/settings.js";
import type * as types from "./types.js";
import type { CallOptions, InputOptions, Options, Page } from "./types.js";
import { type WatchOptions, watch } from "./watch.js";

type RememberOptions = Options<api.RememberVariables, "memories">;
/** A memory's episode costs the server a further read, so lists and the feed go without it. */
type FullRecord =
  Exclude<types.ScopedRecord, api.Memory> | (api.Memory & { readonly episodeId: string | null });
type Ids = string | Iterable<string>;

/** A Reverie server. Each method is the GraphQL field of its name, which the schema describes. */
export class Client {
  readonly #transport: Transport;

  constructor(options: ClientOptions = {}) {
    this.#transport = new Transport(options);
  }

  /** @internal For the hooks and the middleware, which retry in their own ways. */
  static transportOf(client: Client): Transport {
    return client.#transport;
  }

  /** Stores one memory. With `wait`, the default, its vector and entities are made first. */
  async remember(
    text: string,
    options: RememberOptions & Omit<api.MemoryInput, "text">,
  ): Promise<api.Memory> {
    const { scope, wait, idempotencyKey, signal, ...fields } = { ...options };
    const call = { scope, wait, idempotencyKey, signal };
    return (await this.rememberMany([{ ...fields, text }], call))[0] as api.Memory;
  }

  /** Stores up to 500 memories, all or none. */
  async rememberMany(
    memories: Iterable<string | api.MemoryInput>,
    options: RememberOptions,
  ): Promise<readonly api.Memory[]> {
    const stored = await this.#send(documents.remember, {
      ...options,
      memories: listed(memories).map((each) => (typeof each === "string" ? { text: each } : each)),
      idempotencyKey: options?.idempotencyKey || randomKey(),
    });
    return stored.memories;
  }

  /** Changes a memory, keeping the earlier revision. Null clears a field. */
  async revise(
    id: string,
    options: api.MemoryPatch & Options<api.ReviseVariables, "id" | "patch">,
  ): Promise<api.Memory> {
    const { ifRevision, signal, ...patch } = { ...options };
    // A repeat would conflict with the revision that its first try made.
    return this.#send(documents.revise, { id, patch, ifRevision, signal }, ifRevision == null);
  }

  /** Writes a named, pinned block, which `context` always shows. */
  async editBlock(
    name: string,
    text: string,
    options: Options<api.EditBlockVariables, "name" | "text">,
  ): Promise<api.Memory> {
    const repeatable = (options?.edit ?? "REPLACE") === "REPLACE" && options?.ifRevision == null;
    return this.#send(documents.editBlock, { ...options, name, text }, repeatable);
  }

  /** Erases records of any type, with what was derived from them. */
  async forget(ids: Ids, options?: CallOptions): Promise<types.Forgotten> {
    return this.#erase(documents.forget, { ...options, ids: listed(ids) });
  }

  /** Erases the memories that match. A condition that is null or undefined is refused. */
  async forgetMemories(options: Options<api.ForgetMemoriesVariables>): Promise<types.Forgotten> {
    refuseUndefined("filter", options?.filter);
    return this.#erase(documents.forgetMemories, options);
  }

  /** Erases all that a scope and those below it hold. */
  forgetScope(options: Options<api.ForgetScopeVariables>): Promise<types.Forgotten> {
    return this.#erase(documents.forgetScope, options);
  }

  /** The memories that best answer a query, best first. */
  async recall(
    query: string,
    options: Options<api.RecallVariables, "query">,
  ): Promise<readonly api.Hit[]> {
    return (await this.#send(documents.recall, { ...options, query })).hits;
  }

  /** Text for a prompt, within a budget. With a null query it is a briefing. */
  context(
    query: string | null,
    options: Options<api.ContextVariables, "query">,
  ): Promise<types.Context> {
    return this.#send(documents.context, { ...options, query });
  }

  /** What holds now of the scope's user, or of the person that `subject` names. */
  profile(options: Options<api.ProfileVariables>): Promise<types.Profile> {
    return this.#send(documents.profile, options);
  }

  /** A session's latest summary, and as many of the turns since as fit. */
  sessionWindow(
    session: string,
    options: Options<api.SessionWindowVariables, "session">,
  ): Promise<api.SessionWindow> {
    return this.#send(documents.sessionWindow, { ...options, session });
  }

  /** Summarises a session's older turns if it does not fit. The messages stay. */
  compactSession(
    session: string,
    options: Options<api.CompactSessionVariables, "session">,
  ): Promise<api.SessionWindow> {
    return this.#send(documents.compactSession, { ...options, session });
  }

  /** A record of any type, or null if there is none that the key may read. */
  async get(id: string, options?: CallOptions): Promise<FullRecord | null> {
    const node = await this.#send(documents.node, { ...options, id });
    return node?.__typename === "Memory" ? node : (readRecord(node) as FullRecord | null);
  }

  /** A page of memories, by when they occurred. */
  memories(options: Options<api.MemoriesVariables>): Promise<Page<api.Memory>> {
    return this.#send(documents.memories, options).then(readPage);
  }

  /** A page of episodes, the latest to begin first. */
  episodes(options: Options<api.EpisodesVariables>): Promise<Page<api.Episode>> {
    return this.#send(documents.episodes, options).then(readPage);
  }

  /** A page of entities, by name. */
  entities(options: Options<api.EntitiesVariables>): Promise<Page<api.Entity>> {
    return this.#send(documents.entities, options).then(readPage);
  }

  /** A page of the relations that hold at `validAt`, by default now. */
  relations(options: Options<api.RelationsVariables>): Promise<Page<api.NamedRelation>> {
    return this.#send(documents.relations, options).then(readPage);
  }

  /** A scope's entities and relations, or those `around` one entity's id. */
  graph(options: Options<api.GraphVariables>): Promise<types.Subgraph> {
    return this.#send(documents.graph, options);
  }

  /** Makes an entity, or adds to the one of that name and type. */
  async upsertEntity(
    name: string,
    options: InputOptions<api.EntityInput, "name">,
  ): Promise<api.Entity> {
    const { scope, signal, ...fields } = { ...options };
    return this.#send(documents.upsertEntity, { scope, signal, entity: { ...fields, name } });
  }

  /** Joins two entities. An `exclusive` relation ends the subject's earlier exclusive one. */
  async relate(
    subjectId: string,
    predicate: string,
    objectId: string,
    options: InputOptions<api.RelationInput, "subjectId" | "predicate" | "objectId">,
  ): Promise<api.NamedRelation> {
    const { scope, signal, ...fields } = { ...options };
    const relation = { ...fields, subjectId, predicate, objectId };
    return this.#send(documents.relate, { scope, signal, relation });
  }

  /** Records that a relation stopped being true, by default now. */
  endRelation(
    id: string,
    options?: Options<api.EndRelationVariables, "id">,
  ): Promise<api.NamedRelation> {
    return this.#send(documents.endRelation, { ...options, id });
  }

  /** Sets a reminder, with one of `at`, `onEvent` and `onTopic`. A `key` makes a retry safe. */
  async remind(
    text: string,
    options: InputOptions<api.ReminderInput, "text">,
  ): Promise<api.Reminder> {
    const { scope, signal, ...fields } = { ...options };
    const reminder = { ...fields, text };
    return this.#send(documents.remind, { scope, signal, reminder }, reminder.key != null);
  }

  /** A page of reminders, the latest made first. */
  reminders(options: Options<api.RemindersVariables>): Promise<Page<api.Reminder>> {
    return this.#send(documents.reminders, options).then(readPage);
  }

  /** Says that an event has happened. Returns the reminders that this fired. */
  fireEvent(
    name: string,
    options: Options<api.FireEventVariables, "name">,
  ): Promise<readonly api.Reminder[]> {
    // A repeat would answer that none fired.
    return this.#send(documents.fireEvent, { ...options, name }, false);
  }

  /** Stores how to do something. Writing its `key` again revises it and keeps its outcomes. */
  async rememberProcedure(
    goal: string,
    steps: readonly string[],
    options: InputOptions<api.ProcedureInput, "goal" | "steps">,
  ): Promise<api.Memory> {
    const { scope, signal, ...fields } = { ...options };
    const variables = { scope, signal, procedure: { ...fields, goal, steps } };
    return this.#send(documents.rememberProcedure, variables, fields.key != null);
  }

  /** The procedures that fit an intent; among like ones, the more successful first. */
  procedures(
    intent: string,
    options: Options<api.ProceduresVariables, "intent">,
  ): Promise<readonly api.Memory[]> {
    return this.#send(documents.procedures, { ...options, intent });
  }

  /** Counts one success or failure of a procedure. */
  recordOutcome(
    id: string,
    options: Options<api.RecordOutcomeVariables, "id">,
  ): Promise<api.Memory> {
    return this.#send(documents.recordOutcome, { ...options, id }, false);
  }

  /** Judges a memory. CORRECT needs `text`, which takes the place of the memory's own. */
  giveFeedback(
    id: string,
    feedback: api.Feedback,
    options?: Options<api.GiveFeedbackVariables, "id" | "feedback">,
  ): Promise<api.Memory> {
    return this.#send(documents.giveFeedback, { ...options, id, feedback }, feedback === "CORRECT");
  }

  /** Strengthens memories that were of use, and brings them into a session's working memory. */
  async markUsed(
    ids: Ids,
    options: Options<api.MarkUsedVariables, "ids">,
  ): Promise<readonly api.Memory[]> {
    return this.#send(documents.markUsed, { ...options, ids: listed(ids) }, false);
  }

  /** Promotes stated preferences and decisions to facts, folds repeats and flags conflicts. */
  async consolidate(
    options: Options<api.ConsolidateVariables>,
  ): Promise<types.ConsolidationReport> {
    return this.#send(documents.consolidate, options, options?.dryRun === true);
  }

  /** Settles a fact's conflicts in its favour. The others end now, unless `keepOthers`. */
  resolveConflict(
    id: string,
    options?: Options<api.ResolveConflictVariables, "id">,
  ): Promise<api.Memory> {
    return this.#send(documents.resolveConflict, { ...options, id });
  }

  /** How many records a scope has, and how much work on them is still open. */
  stats(options: Options<api.StatsVariables>): Promise<types.Stats> {
    return this.#send(documents.stats, options);
  }

  /** A page of the scopes one level below this one. */
  scopes(options: Options<api.ScopesVariables>): Promise<Page<types.ChildScope>> {
    return this.#send(documents.scopes, options).then(readPage);
  }

  /** Makes a token for a browser, with no more rights than this client's key. */
  createToken(options: Options<api.CreateTokenVariables>): Promise<types.Token> {
    return this.#send(documents.createToken, options);
  }

  /** Appends to a session's log and changes its own and shared states, all or nothing. */
  async appendEvents(
    session: string,
    events: Iterable<api.SessionEventInput>,
    options: Options<api.AppendEventsVariables, "session" | "events">,
  ): Promise<types.Appended> {
    const idempotencyKey = options?.idempotencyKey || randomKey();
    const variables = { ...options, session, events: listed(events), idempotencyKey };
    return this.#send(documents.appendEvents, variables);
  }

  /** A session's log, without its events. */
  sessionLog(
    session: string,
    options: Options<api.SessionLogVariables, "session">,
  ): Promise<api.SessionLog | null> {
    return this.#send(documents.sessionLog, { ...options, session });
  }

  /** A page of session logs, the latest to begin first. */
  sessionLogs(options: Options<api.SessionLogsVariables>): Promise<Page<api.SessionLog>> {
    return this.#send(documents.sessionLogs, options).then(readPage);
  }

  /** A page of a log's events, by when they occurred. */
  async sessionEvents(
    logId: string,
    options?: Options<api.SessionEventsVariables, "id">,
  ): Promise<Page<api.SessionEvent>> {
    const log = await this.#send(documents.sessionEvents, { ...options, id: logId });
    if (log?.__typename === "SessionLog") return readPage(log.events);
    throw new NotFound(`logId: there is no session log ${JSON.stringify(logId)}`);
  }

  /** The state that the sessions in and below a scope share. */
  scopeState(options: Options<api.ScopeStateVariables>): Promise<api.ScopeState | null> {
    return this.#send(documents.scopeState, options);
  }

  /** Runs any query or mutation, and returns its `data`. */
  async execute<Data = JsonObject>(
    document: string,
    variables: object = {},
    options?: CallOptions,
  ): Promise<Data> {
    const isQuery = !/\bmutation\b/.test(document);
    return (await this.#transport.call(document, variables, isQuery, options?.signal)) as Data;
  }

  /**
   * Each change once and in order, for as long as you iterate, whatever outages come.
   *
   * It subscribes when the first change is asked for. To begin at a known place, give `after` a
   * change's `cursor` or a page's `changesCursor`, or ask for a `snapshot`.
   */
  watch(options: WatchOptions): AsyncGenerator<types.Change, void> {
    return watch(this.#transport, options);
  }

  /** A repeat does not list what an earlier try erased, so its `ids` may be incomplete. */
  async #erase<Variables>(
    document: Document<Record<string, types.Forgotten>, Variables>,
    options: NoInfer<Variables> & CallOptions,
  ): Promise<types.Forgotten> {
    const { signal, ...given } = { ...options };
    const variables = variablesFor(document, given);
    const { data, isRepeat } = await this.#transport.callAndTellRepeat(document, variables, signal);
    const forgotten = Object.values(data)[0] as types.Forgotten;
    return isRepeat ? { ...forgotten, truncated: true } : forgotten;
  }

  /** The value of an operation's one field. */
  async #send<Data, Variables>(
    document: Document<Data, Variables>,
    options: NoInfer<Variables> & CallOptions,
    repeatable = true,
  ): Promise<Data[keyof Data]> {
    const { signal, ...given } = { ...options };
    const variables = variablesFor(document, given);
    const data = await this.#transport.call(document, variables, repeatable, signal);
    return Object.values(data)[0] as Data[keyof Data];
  }
}
