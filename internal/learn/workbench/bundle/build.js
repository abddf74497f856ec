// Writes the third-party bundle, and the licence of every package in it, into ../page.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const { outputFiles, metafile } = await build({
  entryPoints: { vendor: "entry.js" },
  outdir: ".",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "none",
  metafile: true,
  write: false,
});
for (const file of outputFiles) {
  writeFileSync(`../page/${file.path.split(/[\\/]/).pop()}.gz`, gzipSync(file.contents, { level: 9 }));
}

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file`);
  return `${name} ${version} (${license})\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
});
writeFileSync("../page/licences.txt", ["The workbench includes these libraries.\n", ...notices].join(`\n${"=".repeat(78)}\n`));
