/** The value that follows promises, ticks and callbacks. It is `undefined` at the start of other jobs. */
declare module "ingot:context" {
  export function getContext(): unknown;
  export function setContext(context: unknown): void;
  /** A function that calls `callback` in the present context, or `callback` itself if there is none. */
  export function bindContext<F extends Function>(callback: F): F;
}
