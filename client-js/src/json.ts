import * as lossless from "lossless-json";
import { BadInput } from "./errors.js";

/** A JSON value. An integer that a number cannot hold exactly is a bigint. */
export type Json = null | boolean | number | bigint | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json };

const LONG_INTEGER = /[:,[]\s*-?\d{16}/;

export function parse(text: string): unknown {
  // The built-in parser is many times faster, and exact up to 15 digits.
  return LONG_INTEGER.test(text) ? lossless.parse(text, null, parseNumber) : JSON.parse(text);
}

function parseNumber(text: string): number | bigint {
  const number = Number(text);
  return Number.isSafeInteger(number) || /[.e]/i.test(text) ? number : BigInt(text);
}

// JavaScript writes 1e20 in digits alone, which the server would keep as an integer.
const LARGE_FLOAT = {
  test: (value: unknown) => Number.isInteger(value) && !Number.isSafeInteger(value),
  stringify: (value: unknown) => (value as number).toExponential(),
};

export function stringify(value: object): string {
  try {
    return lossless.stringify(value, refuseLoss, undefined, [LARGE_FLOAT]) as string;
  } catch (cause) {
    throw new BadInput(`a value cannot be sent as JSON: ${cause}`, { cause });
  }
}

/** JSON would turn these into null or `{}` without a word. */
function refuseLoss(key: string, value: unknown): unknown {
  const type = Object.prototype.toString.call(value).slice(8, -1);
  const isKept =
    type === "Number" || type === "Date"
      ? Number.isFinite(Number(value))
      : /^(Object|Array|String|Boolean|BigInt|Null|Undefined)$/.test(type) ||
        typeof (value as { toJSON?: unknown }).toJSON === "function";
  if (isKept) return value;
  throw new TypeError(`"${key}" is ${type === "Number" ? value : `an unusable ${type}`}`);
}
