// `node:console`.

import { Console } from "./internal/console.ts";

declare const console: object;

export default Object.assign(console, { Console });
