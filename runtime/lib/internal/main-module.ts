// `process.mainModule`.

import { main } from "ingot:commonjs";

export const mainModule = main();
