// The server's errors begin with the path of the value at fault, as in "memories[0].text: …".

/**
 * The names on an error's path, innermost first, and what it says of that value.
 * @param {{ message: string }} error
 */
export function splitError({ message }) {
  const [, path = "", fault = message] = /^([a-z][\w.[\]]*): (.+)$/s.exec(message) ?? [];
  return { names: (path.match(/[a-z_]\w*/gi) ?? []).reverse(), fault };
}

/**
 * An error as a sentence.
 * @param {{ message: string }} error
 * @param {string} [label] what the page calls the value at fault
 */
export function plainWords(error, label) {
  const { names, fault } = splitError(error);
  const subject = label ?? names[0]?.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const joint = /^(cannot|must|is|has|holds|needs)\b/.test(fault) ? " " : ": ";
  const text = subject ? subject + joint + fault : fault;
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}
