declare module "ingot:inspect" {
  export interface InspectOptions {
    showHidden?: boolean;
    depth?: number | null;
    colors?: boolean;
    customInspect?: boolean;
    showProxy?: boolean;
    maxArrayLength?: number | null;
    maxStringLength?: number | null;
    breakLength?: number;
    compact?: boolean | number;
    sorted?: boolean | ((a: string, b: string) => number);
    getters?: boolean | "get" | "set";
    numericSeparator?: boolean;
    stylize?: (text: string, style: string) => string;
  }
  export const inspect: {
    (value: unknown, options?: InspectOptions): string;
    readonly custom: symbol;
    readonly colors: Record<string, [number, number] | undefined>;
    defaultOptions: InspectOptions;
  };
  export function format(...values: unknown[]): string;
  export function formatWithOptions(options: InspectOptions, ...values: unknown[]): string;
}
