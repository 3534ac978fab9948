export { type MemoryMiddlewareOptions, memoryMiddleware } from "./middleware.js";
export { type MemoryTools, type MemoryToolsOptions, memoryTools } from "./tools.js";
