declare module "ingot:spawn" {
  export interface Plan {
    file: string;
    /** From `argv[0]` on. */
    args: string[];
    /** Names and values in turn. */
    env: string[];
    cwd?: string | Uint8Array;
    uid?: number;
    gid?: number;
    detached?: boolean;
    /** For each descriptor of the child: one to share, -1 for a pipe, or -2 for none. */
    stdio: number[];
  }
  export interface BlockingPlan extends Plan {
    input?: ArrayBufferView;
    timeout: number;
    maxBuffer: number;
    killSignal: number;
  }
  export const signals: Record<string, number | undefined>;
  // A number in place of a result is a negated error number.
  export function spawn(
    plan: Plan,
    onExit: (code: number | null, signal: number | null) => void,
  ): number | { pid: number; pipes: (number | undefined)[] };
  export function spawnSync(
    plan: BlockingPlan,
  ): number | { errno: number; status: number | null; signal: number | null; output: (Buffer | null)[]; pid: number };
  export function kill(pid: number, signal: number): number;
  export function setReferenced(pid: number, isReferenced: boolean): void;
}
