// Relay lists that page both ways: at the root, in a memory and in an entity.
import { createElement as h } from "react";
import { graphql, useLazyLoadQuery, usePaginationFragment } from "react-relay";

const QUERY = graphql`
  query listsQuery($scope: [String!]!, $id: ID!, $first: Int, $last: Int) {
    ...lists_root @arguments(first: $first, last: $last)
    node(id: $id) {
      ...lists_memory @arguments(first: $first, last: $last) @alias(as: "memory")
      ...lists_entity @arguments(first: $first, last: $last) @alias(as: "entity")
    }
  }
`;

const FRAGMENTS = {
  root: graphql`
    fragment lists_root on Query
    @argumentDefinitions(
      first: { type: "Int" }, after: { type: "String" }
      last: { type: "Int" }, before: { type: "String" }
    )
    @refetchable(queryName: "listsRootQuery") {
      list: memories(
        scope: $scope, filter: { kinds: [MESSAGE] }
        first: $first, after: $after, last: $last, before: $before
      ) @connection(key: "root_list") { totalCount edges { node { text } } }
    }
  `,
  memory: graphql`
    fragment lists_memory on Memory
    @argumentDefinitions(
      first: { type: "Int" }, after: { type: "String" }
      last: { type: "Int" }, before: { type: "String" }
    )
    @refetchable(queryName: "listsMemoryQuery") {
      title: text
      list: sourcesConnection(first: $first, after: $after, last: $last, before: $before)
      @connection(key: "memory_list") { totalCount edges { node { text } } }
    }
  `,
  entity: graphql`
    fragment lists_entity on Entity
    @argumentDefinitions(
      first: { type: "Int" }, after: { type: "String" }
      last: { type: "Int" }, before: { type: "String" }
    )
    @refetchable(queryName: "listsEntityQuery") {
      title: name
      list: memories(first: $first, after: $after, last: $last, before: $before)
      @connection(key: "entity_list") { totalCount edges { node { text } } }
    }
  `,
};

/**
 * @typedef {{title?: string, list: {totalCount: number, edges: {node: {text: string}}[]}}} Data
 * @typedef {{" $data"?: Data, " $fragmentSpreads": unknown}} Key
 * @typedef {{response: Key & {node: Record<string, Key>}, variables: {}}} Query
 */

/** @param {{parent: keyof typeof FRAGMENTS, variables: {}}} props */
export function List({ parent, variables }) {
  const root = /** @type {Query["response"]} */ (useLazyLoadQuery(QUERY, variables));
  const page = usePaginationFragment(FRAGMENTS[parent], root.node?.[parent] ?? root);
  const { title, list } = page.data;
  /** @type {(name: string, onClick: () => void) => import("react").ReactNode} */
  const button = (name, onClick) => h("button", { type: "button", onClick }, name);
  return h(
    "main",
    null,
    h("h1", null, title),
    h("output", null, list.totalCount),
    ...list.edges.map(({ node }) => h("span", null, node.text)),
    page.hasNext && button("Next", () => page.loadNext(2)),
    page.hasPrevious && button("Previous", () => page.loadPrevious(2)),
    button("Refetch", () => page.refetch({}, { fetchPolicy: "network-only" })),
  );
}
