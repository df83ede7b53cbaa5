import posix from "ingot:path";
import { defineLazy } from "./internal/objects.ts";

defineLazy(posix, () => require<typeof import("./internal/path-glob.ts")>("./internal/path-glob.ts"), ["matchesGlob"]);
defineLazy(posix, () => require<typeof import("./internal/windows-path.ts")>("./internal/windows-path.ts"), ["win32"]);

export default Object.assign(posix, { _makeLong: posix.toNamespacedPath });
