// Start-up time decides the shape of dist/. Node loads one small CommonJS file much faster than a graph of ES modules,
// so the entry and every lazily imported module that needs only light packages become single files in dist/bin.
// The rest share ES module chunks in dist/lib. Every output lies two folders below the package's root.
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const entry = 'src/main.ts';
const lightPackage =
	/node_modules\/(better-sqlite3|get-east-asian-width|markdown-it|entities|linkify-it|mdurl|punycode\.js|uc\.micro)\//;
const common = {
	absWorkingDir: root,
	bundle: true,
	platform: 'node',
	target: 'node20',
	minifySyntax: true,
	minifyWhitespace: true,
	lineLimit: 200,
	logLevel: 'warning',
	external: ['bindings', 'koffi', 'openai', '@anthropic-ai/sdk', '@modelcontextprotocol/sdk'],
};

const { light, heavy } = await sortModules();
rmSync(join(root, 'dist'), { recursive: true, force: true });
await Promise.all([
	build({
		...common,
		entryPoints: named(light),
		outdir: 'dist/bin',
		outExtension: { '.js': '.cjs' },
		format: 'cjs',
		define: { 'import.meta.url': 'undefined' },
		plugins: [linkLazyImports()],
	}),
	build({
		...common,
		entryPoints: named(heavy),
		outdir: 'dist/lib',
		format: 'esm',
		splitting: true,
		banner: {
			js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
		},
	}),
]);
chmodSync(join(root, 'dist/bin/fuel.cjs'), 0o755);

async function sortModules() {
	const survey = { ...common, entryPoints: [entry], format: 'esm', outdir: 'dist', write: false, metafile: true };
	const { inputs } = (await build(survey)).metafile;
	const importsOf = (file, isLazy) =>
		inputs[file].imports
			.filter(({ kind, external }) => !external && (kind === 'dynamic-import') === isLazy)
			.map(({ path }) => path);
	const sorted = { light: new Set(), heavy: new Set() };
	const queue = new Set([entry]);
	for (const module of queue) {
		const closure = new Set([module]);
		for (const file of closure) for (const path of importsOf(file, false)) closure.add(path);
		const files = [...closure];
		const isLight =
			module === entry || files.every((file) => !file.includes('node_modules') || lightPackage.test(file));
		sorted[isLight ? 'light' : 'heavy'].add(module);
		if (isLight) for (const path of files.flatMap((file) => importsOf(file, true))) queue.add(path);
	}
	return sorted;
}

function outputName(module) {
	return module === entry ? 'fuel' : module.replace(/^src\/|\.ts$/g, '').replaceAll('/', '.');
}

function named(modules) {
	return [...modules].map((module) => ({ in: module, out: outputName(module) }));
}

/** Points each `import('./x.ts')` at the file that x is built into. */
function linkLazyImports() {
	return {
		name: 'link-lazy-imports',
		setup(plugin) {
			plugin.onResolve({ filter: /^built:/ }, ({ path }) => ({ path: path.slice('built:'.length), external: true }));
			plugin.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
				loader: 'ts',
				contents: readFileSync(path, 'utf8').replace(/\bimport\(\s*'(\.[^']+)'\s*\)/g, (_, target) => {
					const module = relative(root, resolve(dirname(path), target)).replaceAll('\\', '/');
					return light.has(module)
						? `Promise.resolve(require('built:./${outputName(module)}.cjs'))`
						: `import('built:../lib/${outputName(module)}.js')`;
				}),
			}));
		},
	};
}
