import { SITE } from "./paths.js";
import { serve } from "./server.js";

const { origin } = await serve(SITE, Number(process.env.PORT ?? 8000));
console.log(`The playground is at ${origin}`);
