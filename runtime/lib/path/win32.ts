import "../path.ts";

export { win32 as default } from "../internal/windows-path.ts";
