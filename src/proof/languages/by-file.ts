import { extname } from 'node:path';
import { c } from './c.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { javascript } from './javascript.ts';
import type { Language } from './language.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';
import { shell } from './shell.ts';

const languages: [extensions: string, language: Language, interpreter?: RegExp][] = [
	['.js .mjs .cjs .jsx', javascript('javascript'), /^#!.*\bnode\b/],
	['.ts .mts .cts', javascript('typescript')],
	['.tsx', javascript('tsx')],
	['.py', python, /^#!.*\bpython/],
	['.go', go],
	['.rs', rust],
	['.c .h', c('c')],
	['.cc .cpp .cxx .hh .hpp .hxx', c('c++')],
	['.java', java],
	['.sh .bash', shell, /^#!.*\b(ba|da)?sh\b/],
];

const unparsed =
	/\.(rb|rake|php|kts?|scala|groovy|swift|mm?|cs|fs|vb|dart|exs?|erl|hs|mli?|clj[sc]?|lua|p[lm]|r|jl|zig|nim|cr|elm|vue|svelte|astro|coffee|pyx|cu|f90|zsh|fish|ps1|bats|sol)$/i;

export function languageOf(path: string, text: string): Language | undefined {
	const extension = extname(path);
	return languages.find(([extensions, , interpreter]) =>
		extension ? extensions.split(' ').includes(extension) : interpreter?.test(text),
	)?.[1];
}

/** Also in a language that Fuel cannot parse. */
export function isProgram(path: string, text: string): boolean {
	return languageOf(path, text) !== undefined || unparsed.test(path) || text.startsWith('#!');
}
