import type { Context, Memory } from "../types.js";

const ITEM = /^- \[(\d{4}-\d\d-\d\d)[^\]]*\] (.*)$/s;

/** A context's text without the items that quote some memories, which no filter can leave out. */
export function textWithout({ text, memories }: Context, isHidden: (each: Memory) => boolean) {
  const hidden = memories.filter(isHidden).map((each) => ({
    day: each.occurredOn,
    author: squeezed(`${each.speaker ?? each.role}:`),
    whole: squeezed(each.text),
  }));
  function isShown(item: string) {
    const [, itemDay, rest = ""] = ITEM.exec(item) ?? [];
    const quote = squeezed(rest);
    return !hidden.some(
      ({ day, author, whole }) =>
        day === itemDay && quote.startsWith(author) && whole.includes(quote.slice(author.length)),
    );
  }
  // Stored text never begins a line without an indent, so it cannot pose as either of these.
  const sections = text
    .split(/\n\n(?=## )/)
    .map((each) => each.split(/\n(?=- \[)/).filter(isShown));
  return sections.flatMap((lines) => (lines.length > 1 ? lines.join("\n") : [])).join("\n\n");
}

/** An item may be an excerpt, with other white space and other fences around its code. */
function squeezed(text: string): string {
  return text.replace(/[\s`~…]+/g, "");
}
