/** The base of the client's errors. */
export class ReverieError extends Error {
  override name = "ReverieError";
  /** The API's error code, or null if what answered was not Reverie. */
  code: string | null = null;
}

/** A value or the GraphQL document is invalid. Nothing was written. */
export class BadInput extends ReverieError {
  override name = "BadInput";
  override code = "BAD_INPUT";
}

/** An id names nothing that the caller may see. */
export class NotFound extends ReverieError {
  override name = "NotFound";
  override code = "NOT_FOUND";
}

/** A key, name or revision clashes with what is stored. Nothing was written. */
export class Conflict extends ReverieError {
  override name = "Conflict";
  override code = "CONFLICT";
}

/** The request is over one of the server's limits on size or rate. */
export class LimitExceeded extends ReverieError {
  override name = "LimitExceeded";
  override code = "LIMIT_EXCEEDED";
  /** For the limit on rate, how long until the key may make another request. Otherwise null. */
  retryAfterSeconds: number | null = null;
}

/** The key or token is missing, unknown, expired or revoked. */
export class Unauthenticated extends ReverieError {
  override name = "Unauthenticated";
  override code = "UNAUTHENTICATED";
}

/** The key's role or scope does not allow the call. */
export class Forbidden extends ReverieError {
  override name = "Forbidden";
  override code = "FORBIDDEN";
}

/** The cursor is malformed, or is from another list or deployment. */
export class BadCursor extends ReverieError {
  override name = "BadCursor";
  override code = "BAD_CURSOR";
}

/** The feed's history no longer reaches the cursor. Start again from a snapshot. */
export class CursorExpired extends ReverieError {
  override name = "CursorExpired";
  override code = "CURSOR_EXPIRED";
}

/** The server or its database did not answer. A write may or may not have happened. */
export class Unavailable extends ReverieError {
  override name = "Unavailable";
  override code = "UNAVAILABLE";
}

/** A fault in the server. The message has the request id under which its log holds it. */
export class Internal extends ReverieError {
  override name = "Internal";
  override code = "INTERNAL";
}
