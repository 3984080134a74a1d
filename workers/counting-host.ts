// The entry point of the child process in which the calls of a module or a built-in solver are counted.

import { createCountingHandlers } from "../src/engine/counting/host.ts";
import { serve } from "../src/engine/modules/serve.ts";

serve(createCountingHandlers(process.argv.slice(2)));
