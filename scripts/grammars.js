// The proof's parser loads its WebAssembly from files, so it is copied to dist/grammars and not bundled.
import { chmodSync, copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

// The package ships no licence for its grammars. Each is under the MIT licence, with this holder.
const grammars = {
	bash: 'Max Brunsfeld',
	cpp: 'Max Brunsfeld',
	go: 'Max Brunsfeld',
	java: 'Ayman Nadeem',
	javascript: 'Max Brunsfeld',
	python: 'Max Brunsfeld',
	rust: 'Maxim Sokolov',
	tsx: 'Max Brunsfeld',
	typescript: 'Max Brunsfeld',
};

/** Gives the notices for what it copied. */
export function copyGrammars(root) {
	const [source, target] = [join(root, 'node_modules/@vscode/tree-sitter-wasm'), join(root, 'dist/grammars')];
	const parts = [
		['tree-sitter', 'Max Brunsfeld'],
		...Object.entries(grammars).map(([name, holder]) => [`tree-sitter-${name}`, holder]),
	];
	mkdirSync(target, { recursive: true });
	copyFileSync(join(source, 'wasm/tree-sitter.js'), join(target, 'tree-sitter.cjs'));
	for (const [name] of parts) {
		copyFileSync(join(source, `wasm/${name}.wasm`), join(target, `${name}.wasm`));
		chmodSync(join(target, `${name}.wasm`), 0o644);
	}
	const { name, version } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
	const holders = parts.map(([part, holder]) => `${part}: Copyright (c) ${holder}`);
	const licence = readFileSync(join(source, 'LICENSE'), 'utf8').trim();
	return [`${name} ${version} (MIT)\n\n${licence}\n\nIts parts are under the same terms:\n\n${holders.join('\n')}`];
}
