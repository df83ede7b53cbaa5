declare module "ingot:errno" {
  /** The code and the description of a negated error number. */
  export function describeErrno(errno: number): [code: string, description: string];
}
