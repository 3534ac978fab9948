import type { Client } from "../client.js";
import type { ProfileVariables } from "../generated/types.js";
import type { Profile } from "../types.js";
import { type LiveState, type Source, useLive } from "./live.js";
import { keepCurrent } from "./rereading.js";

export type ProfileOptions = ProfileVariables;

export interface LiveProfile extends LiveState {
  profile: Profile | undefined;
}

/** A scope's profile, which stays current. Null options ask for nothing. */
export function useProfile(client: Client, options: ProfileOptions | null): LiveProfile {
  const { data, ...state } = useLive(client, options, sourceOf);
  return { profile: data, ...state };
}

function sourceOf(client: Client, options: ProfileOptions): Source<Profile> {
  const { scope } = options;
  const reach = options.reach ?? "WITH_ANCESTORS";
  return (run) =>
    keepCurrent(client, run, {
      changes: { scope, reach, types: ["MEMORY", "ENTITY", "RELATION", "EPISODE"] },
      read: () => client.profile({ ...options, signal: run.signal }),
      endings: ({ blocks, facts, relations }) => [
        ...[...blocks, ...facts].flatMap((each) => [each.validTo, each.expiresAt]),
        ...relations.map((each) => each.validTo),
      ],
    }).ended;
}
