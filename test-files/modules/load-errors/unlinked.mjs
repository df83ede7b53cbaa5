import { missing } from "./main.mjs";
