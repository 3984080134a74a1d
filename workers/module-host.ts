import { serve } from "../src/engine/modules/serve.ts";

serve();
