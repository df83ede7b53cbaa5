// The part of the host that only ingot itself can provide. Few tests need it, and it links the interpreter.
import { collect, evalScript } from "ingot:internals";

$262.evalScript = evalScript;
$262.gc = collect;
