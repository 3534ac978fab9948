// Times as a form holds them, in the user's own zone, and as the API takes them.
import { moment } from "../../format.js";

/** @param {number} value */
const twoDigits = (value) => String(value).padStart(2, "0");

/**
 * The value for a `datetime-local` input.
 * @param {string | Date | null | undefined} time
 */
export function asLocal(time) {
  if (!time) return "";
  const date = new Date(time);
  const parts = [date.getMonth() + 1, date.getDate(), date.getHours(), date.getMinutes()];
  const [month, day, hour, minute] = parts.map(twoDigits);
  return `${String(date.getFullYear()).padStart(4, "0")}-${month}-${day}T${hour}:${minute}`;
}

/**
 * With the user's offset, from which the server takes the day.
 * @param {string | Date} local
 */
export function withOffset(local) {
  const date = new Date(local);
  const minutes = Math.trunc(date.getTimezoneOffset());
  const [hours, rest] = [Math.floor(Math.abs(minutes) / 60), Math.abs(minutes) % 60];
  return `${asLocal(date)}${minutes > 0 ? "-" : "+"}${twoDigits(hours)}:${twoDigits(rest)}`;
}

/**
 * The user's midnight, if `day` is a date.
 * @param {string | undefined} day as YYYY-MM-DD
 * @param {number} daysLater
 */
export function midnight(day, daysLater) {
  if (!/^\d{4}-\d\d-\d\d$/.test(day ?? "") || day?.startsWith("9999")) return undefined;
  const time = new Date(`${day}T00:00`);
  return Number.isNaN(time.setDate(time.getDate() + daysLater)) ? undefined : withOffset(time);
}

/**
 * Refuses, in the form's words, an end before the start, and an expiry that would erase at once.
 * @param {Record<string, string | null | undefined>} times
 */
export function checkTimes({ validFrom, validTo, expiresAt }) {
  if (validFrom && validTo && new Date(validTo) <= new Date(validFrom)) {
    throw new Error(`validTo: must be later than when it became true, ${moment(validFrom)}`);
  }
  if (expiresAt && new Date(expiresAt) <= new Date()) {
    throw new Error("expiresAt: must be in the future");
  }
}
