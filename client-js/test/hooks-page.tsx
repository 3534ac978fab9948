// A page on which tests/client_js/test_hooks.py mounts hooks, and reads what they rendered.
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Client } from "reverie-client";
import {
  type LiveState,
  type MemoriesOptions,
  useMemories,
  useProfile,
  useRecall,
} from "reverie-client/react";

type Options = (MemoriesOptions & { query?: string }) | null;
type Shown = LiveState & { texts: string[] };

const root = createRoot(document.body.appendChild(document.createElement("div")));
const page = {
  Client,
  client: undefined as unknown as Client,
  /** What each hook returned last. */
  shown: [] as Shown[],
  /** The scope and the texts of every render. */
  renders: [] as [unknown, string[]][],
  mount(...hooks: [keyof typeof HOOKS, Options][]) {
    const probes = hooks.map(([name, options], n) => ({ name, options, n }));
    root.render(
      <StrictMode>
        {probes.map((each) => (
          <Probe key={`${each.n} ${each.name}`} {...each} />
        ))}
      </StrictMode>,
    );
  },
};
Object.assign(window, { page });

const HOOKS = { memories: useListTexts, recall: useRecallTexts, profile: useProfileTexts };

function useListTexts(options: Options): Shown {
  const list = useMemories(page.client, options);
  return { ...list, texts: list.memories.map(({ text }) => text) };
}

function useRecallTexts(options: Options): Shown {
  const recall = useRecall(page.client, options?.query ?? "", options);
  return { ...recall, texts: recall.hits.map(({ excerpt }) => excerpt) };
}

function useProfileTexts(options: Options): Shown {
  const live = useProfile(page.client, options);
  return { ...live, texts: live.profile?.facts.map(({ text }) => text) ?? [] };
}

function Probe({ name, options, n }: { name: keyof typeof HOOKS; options: Options; n: number }) {
  // A new object each time, as a component would write it.
  const shown = HOOKS[name](options && { ...options });
  page.shown[n] = shown;
  page.renders.push([options?.scope, shown.texts]);
  return null;
}
