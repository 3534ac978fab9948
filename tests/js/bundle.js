// Bundles the current folder's main.js for a browser, as a project with Relay would.
import { createRequire } from "node:module";

import { build } from "esbuild";

// Babel has no types of its own.
const babel = createRequire(import.meta.url)("@babel/core");

await build({
  entryPoints: ["main.js"],
  outfile: "bundle.js",
  bundle: true,
  jsx: "automatic",
  plugins: [
    {
      name: "relay",
      setup({ onLoad }) {
        onLoad({ filter: /[\\/]src[\\/][\w-]+\.jsx?$/ }, async ({ path }) => {
          const options = { plugins: ["relay"], parserOpts: { plugins: ["jsx"] } };
          return { contents: (await babel.transformFileAsync(path, options)).code, loader: "jsx" };
        });
      },
    },
  ],
});
