// The entry point of the child process that hosts a user's module.

import { createHandlers } from "../src/engine/modules/handlers.ts";
import { serve } from "../src/engine/modules/serve.ts";

serve(createHandlers());
