// A longer delay overflows, and the timer then fires at once.
const LONGEST_MS = 2 ** 31 - 1;

/** Runs an action later, unless the returned function is called first. */
export function after(ms: number, action: () => void): () => void {
  const timer = setTimeout(action, Math.min(ms, LONGEST_MS));
  return () => clearTimeout(timer);
}

/** Runs an action once the signal is aborted, unless the returned function is called first. */
export function onAbort(signal: AbortSignal | undefined, action: () => void): () => void {
  if (signal?.aborted) action();
  signal?.addEventListener("abort", action);
  return () => signal?.removeEventListener("abort", action);
}

/** Settles as the promise does, or rejects as soon as the signal is aborted. */
export function unlessAborted<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const release = onAbort(signal, () => reject(signal?.reason));
    promise.then(resolve, reject).finally(release);
  });
}

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let cancel: () => void;
  const slept = new Promise<void>((resolve) => {
    cancel = after(ms, resolve);
  });
  return unlessAborted(slept, signal).finally(() => cancel());
}

/** Does some work under a signal that is aborted with the caller's, or when time runs out. */
export async function within<T>(
  ms: number,
  late: () => Error,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const limited = new AbortController();
  const release = onAbort(signal, () => limited.abort(signal?.reason));
  const cancel = after(ms, () => limited.abort(late()));
  try {
    return await unlessAborted(work(limited.signal), limited.signal);
  } finally {
    cancel();
    release();
  }
}
