// `node serve.js FOLDER PORT`

import { serve } from "./server.js";

const [folder = ".", port = "0"] = process.argv.slice(2);
try {
  const { address } = await serve(folder, Number(port));
  console.log(`The playground is at ${address}. Ctrl-C stops it.`);
} catch (error) {
  console.error(`${(error as Error).message}. Choose another port with --port.`);
  process.exitCode = 1;
}
