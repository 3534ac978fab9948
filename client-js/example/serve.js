// Serves the example on PORT, for the server at REVERIE_URL.
import { fileURLToPath } from "node:url";
import { context } from "esbuild";

const { PORT = "5173", REVERIE_URL = "http://127.0.0.1:8000" } = process.env;
const bundler = await context({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: ["app.tsx"],
  outdir: "dist",
  write: false,
  bundle: true,
  format: "esm",
  jsx: "automatic",
  define: { REVERIE_URL: JSON.stringify(REVERIE_URL) },
});
const { port } = await bundler.serve({ servedir: ".", host: "127.0.0.1", port: Number(PORT) });
const origin = `http://127.0.0.1:${port}`;
console.log(`The example is at ${origin}. It needs \`reverie serve --cors-origins ${origin}\`.`);
