// `node:constants`, the old home of the constants of `node:os` and `node:fs`.

import { constants as fs } from "ingot:fs";

const os = require<{ constants: Record<string, object> }>("node:os").constants;

export default { ...os.dlopen, ...os.errno, ...os.priority, ...os.signals, ...fs };
