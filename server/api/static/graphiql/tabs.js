const remember = `# Press play, then try the other tabs.
mutation Remember {
  remember(
    scope: ["demo"]
    memories: [
      { text: "Alice is allergic to peanuts." }
      { text: "Alice moved to Lisbon in March." }
      { text: "The team meets on Fridays." }
    ]
  ) {
    memories {
      id
      kind
      text
    }
  }
}
`;

const recall = `# Finds memories by words and by meaning.
query Recall {
  recall(
    scope: ["demo"]
    query: "What food should Alice avoid?"
    first: 3
  ) {
    hits {
      excerpt
      score
      signals {
        name
        contribution
      }
    }
  }
}
`;

const subscribe = `# Shows what the scope holds, then each change.
# Leaving this tab stops it, so remember
# something new from a second window.
subscription Subscribe {
  changes(
    scope: ["demo"]
    types: [MEMORY]
    snapshot: true
  ) {
    kind
    cursor
    node {
      ... on Memory {
        text
      }
    }
  }
}
`;

export const starterTabs = [remember, recall, subscribe].map((query) => ({ query }));
