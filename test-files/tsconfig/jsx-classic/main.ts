// JSX calls the factory that the configuration names.
import { view } from "./view.js";
console.log(JSON.stringify(view));
