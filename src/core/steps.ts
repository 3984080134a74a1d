// Code that is written once and waits only where it must. A generator yields the promises that it meets, so with
// synchronous parts it runs to its end in the caller's own turn, which the library's `solve` and `check` promise.

export type Awaitable<T> = T | Promise<T>;

export type Steps<T> = Generator<Promise<unknown>, T, unknown>;

/** `yield* waitFor(value)` is the `await` of a generator. */
export function* waitFor<T>(value: Awaitable<T>): Steps<T> {
  return value instanceof Promise ? ((yield value) as T) : value;
}

/** A rejected promise ends the steps; they cannot catch it. */
export function runSteps<T>(steps: Steps<T>, awaited?: unknown): Awaitable<T> {
  const step = steps.next(awaited);
  return step.done ? step.value : step.value.then((value) => runSteps(steps, value));
}
