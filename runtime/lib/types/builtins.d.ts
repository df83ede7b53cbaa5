// What the runtime has besides the builtins that TypeScript declares.

interface ErrorConstructor {
  stackTraceLimit: number;
  prepareStackTrace: unknown;
  captureStackTrace(holder: object, above?: Function): void;
}

interface RegExpConstructor {
  escape(text: string): string;
}

declare var console: { error(...values: unknown[]): void };
