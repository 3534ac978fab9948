import * as errors from "../errors.js";
import { parse } from "../json.js";

export type Data = Record<string, unknown>;

const CODE_OF_STATUS: Record<number, string> = {
  401: "UNAUTHENTICATED",
  403: "FORBIDDEN",
  408: "UNAVAILABLE",
  413: "LIMIT_EXCEEDED",
  429: "UNAVAILABLE",
  500: "UNAVAILABLE",
  502: "UNAVAILABLE",
  503: "UNAVAILABLE",
  504: "UNAVAILABLE",
};

interface Result {
  data?: unknown;
  errors?: { message?: unknown; extensions?: { code?: unknown; retryAfterSeconds?: unknown } }[];
}

export function parseOrNull(text: string): unknown {
  try {
    return parse(text);
  } catch {
    return null;
  }
}

/** The data of a GraphQL result, or its first error thrown. */
export function dataOf(result: unknown, url: string, status = 200): Data {
  const { data, errors: listed } = (result ?? {}) as Result;
  const first = listed?.[0];
  if (typeof first?.message === "string" && typeof first.extensions?.code === "string") {
    const { code, retryAfterSeconds } = first.extensions;
    const error = errorOf(code, first.message);
    throw typeof retryAfterSeconds === "number"
      ? Object.assign(error, { retryAfterSeconds })
      : error;
  }
  const isData = data && typeof data === "object" && !Array.isArray(data);
  if (isData && Object.keys(data).length && !listed?.length) return data as Data;
  // A gateway's page may quote the request's headers, so it is left out.
  const message = `${url} answered with HTTP ${status}, and not as Reverie does`;
  throw errorOf(CODE_OF_STATUS[status] ?? null, message);
}

function errorOf(code: string | null, message: string): errors.ReverieError {
  const Class = Object.values(errors).find((each) => new each().code === code);
  return Object.assign(new (Class ?? errors.ReverieError)(message), { code });
}
