// Numbers, times and names, as people read them.
const formatter = (options) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(new Date(time));
};

export const day = formatter({ dateStyle: "medium" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "short" });
export const clock = formatter({ timeStyle: "short" });
export const clockWithSeconds = formatter({ timeStyle: "medium" });
export const month = formatter({ month: "short", year: "numeric" });
export const year = formatter({ year: "numeric" });

export const number = new Intl.NumberFormat().format;
export const compact = new Intl.NumberFormat(undefined, { notation: "compact" }).format;
export const percent = new Intl.NumberFormat(undefined, { style: "percent" }).format;

export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;
export const words = (name) => name.toLowerCase().replaceAll("_", " ");
export const capitalized = (name) => name[0].toUpperCase() + words(name).slice(1);
export const path = (scope) => scope.join(" / ") || "the root scope";

export function clip(text, length) {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

export function validity({ validFrom, validTo }) {
  if (validFrom && validTo) return `${day(validFrom)} to ${day(validTo)}`;
  if (validFrom) return `${new Date(validFrom) > new Date() ? "from" : "since"} ${day(validFrom)}`;
  return validTo ? `until ${day(validTo)}` : "always";
}

export const hasEnded = ({ validTo }) => Boolean(validTo) && new Date(validTo) <= new Date();

/** Whether a relation says more than that two entities were mentioned together. */
export const isStated = ({ predicate }) => predicate !== "mentioned_with";

export function statement({ subject, predicate, object }) {
  return `${subject?.name ?? "(erased)"} ${words(predicate)} ${object?.name ?? "(erased)"}`;
}
