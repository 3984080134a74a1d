// The entry point of the child process that hosts a user's module.

import { serve } from "../src/engine/modules/serve.ts";

serve();
