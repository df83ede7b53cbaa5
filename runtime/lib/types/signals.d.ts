declare module "ingot:signals" {
  export const signals: Record<string, number | undefined>;
  export function listen(signal: number, callback: () => void): void;
  export function forget(signal: number): void;
}
