// JSX calls the factory that the configuration names.
import { view } from "./view.tsx";
console.log(JSON.stringify(view));
