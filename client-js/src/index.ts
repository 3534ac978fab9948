export { Client } from "./client.js";
export * from "./errors.js";
export type { Json, JsonObject } from "./json.js";
export type { ClientOptions } from "./transport/settings.js";
export type * from "./types.js";
export type { WatchOptions } from "./watch.js";
