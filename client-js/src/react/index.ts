"use client";

export type { Connection, LiveState } from "./live.js";
export { type LiveMemories, type MemoriesOptions, useMemories } from "./memories.js";
export { type LiveProfile, type ProfileOptions, useProfile } from "./profile.js";
export { type LiveRecall, type RecallOptions, useRecall } from "./recall.js";
