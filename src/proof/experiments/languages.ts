// How to make each language throw. The condition keeps compilers from calling the rest unreachable, and the
// token is joined at run time, so that an error which only quotes the source does not print it.
import { extname } from 'node:path';

export interface Language {
	blocks: 'braces' | 'indentation';
	/** Matches comments in the group `comment`, and strings. */
	literals: RegExp;
	/** Whether a line break can end a statement. */
	hasOptionalSemicolons?: boolean;
	/** Whether statements can stand outside functions. */
	hasTopLevel?: boolean;
	/** Tokens, with spaces between, after which a brace opens a function whatever its result type. */
	functionHead?: RegExp;
	/** The same for a brace that holds no statements. They end in a space if one stands before the brace. */
	otherHead?: RegExp;
	/** A statement that throws `fuel-TOKEN` if 0 < LIMIT. */
	statement: string;
	/** The same before an arrow function's expression, with what precedes such a function. */
	expression?: { text: string; after: RegExp };
	/** Quiets linters and formatters, which a check may run before its tests. */
	header?: string;
	/** Where the tests begin that a source file holds itself. */
	ownTests?: RegExp;
}

const slashComment = String.raw`(?<comment>^#!.*|//.*|/\*[^]*?\*/)`;
const quoted = (quote: string): string => String.raw`${quote}(?:\\[^]|[^\\\n${quote}])*${quote}`;
const character = String.raw`'(?:\\.[^'\n]{0,8}|[^'\\\n])'`;
const template = String.raw`\x60(?:\\[^]|\$\{(?:[^{}]|\{[^{}]*\})*\}|\$(?!\{)|[^\\\x60$])*\x60`;
const regex = String.raw`/(?<=(?:[(,=:[!&|?{;]|=>|return)\s*/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+/`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'g');

const jsThrow = "throw new Error(['fuel', 'TOKEN'].join('-'));";
const arrowAfter = (lead: string): RegExp => new RegExp(`(${lead}) (async )?(<.*> )?(\\( \\)|[\\w$]+)( :[^=]*)?$`);
const javascript = (lead: string): Language => ({
	blocks: 'braces',
	literals: anyOf(slashComment, quoted('"'), quoted("'"), template, regex),
	hasOptionalSemicolons: true,
	hasTopLevel: true,
	statement: `// prettier-ignore\nif (Number(0) < LIMIT) ${jsThrow}`,
	expression: { text: `Number(0) < LIMIT ? (() => { ${jsThrow} })() : `, after: arrowAfter(lead) },
	// ESLint warns of a directive that disables nothing, so it gets a rule that every file breaks.
	header:
		'/* eslint-disable */\n/* eslint max-lines: [2, 1] */\n// biome-ignore-all lint: trip\n// biome-ignore-all format: trip\n',
});

const python: Language = {
	blocks: 'indentation',
	literals: anyOf(
		'(?<comment>#.*)',
		String.raw`[rRuU]?(?<triple>"""|''')(?:\\[^]|[^\\])*?\k<triple>`,
		quoted('"'),
		quoted("'"),
	),
	hasTopLevel: true,
	statement: 'assert not 0 < LIMIT, "-".join(["fuel", "TOKEN"])',
	header: '# flake8: noqa\n# pylint: skip-file\n# fmt: off\n',
};

// The `let` carries the attributes, and a `const fn` may not format.
const rustThrow =
	'#[allow(clippy::all, clippy::pedantic)]\n#[rustfmt::skip]\nlet () = assert!(0 >= LIMIT, concat!("fuel-", "TOKEN"));';

const compiled = (statement: string, ...strings: string[]): Language => ({
	blocks: 'braces',
	literals: anyOf(slashComment, ...strings, quoted('"'), character),
	statement,
});

const byExtensions: Record<string, Language> = {
	'.js .mjs .cjs .jsx': javascript('=|default|:'),
	// After a colon, TypeScript may have a type.
	'.ts .mts .cts .tsx': javascript('=|default'),
	'.py': python,
	'.go': {
		...compiled('if 0 < LIMIT {\n\tpanic("fuel-" + "TOKEN")\n}', '`[^`]*`'),
		hasOptionalSemicolons: true,
		// gofmt leaves no space before a literal's brace.
		otherHead: /[\w}]$| (struct|interface) $/,
	},
	'.rs': {
		...compiled(rustThrow, 'r#"[^]*?"#', String.raw`"(?:\\[^]|[^\\"])*"`),
		functionHead: / fn \w+ [^{]*$|\|$/,
		otherHead: / (match|struct|enum|impl|trait|mod) [^{]*$| let [^=]*$/,
		ownTests: /#\[cfg\(test\)\]\s*mod \w+\s*\{/,
	},
	'.java': {
		...compiled('if (0 < LIMIT) throw new Error("fuel-" + "TOKEN");', '"""[^]*?"""'),
		functionHead: /\) throws [\w ,.]+$/,
		otherHead: / new [^{(]+ \( \) ?$| (interface|enum|record) \w[^{]*$/,
	},
	// It prints nothing, as that would need an include.
	'.c .h .cc .cpp .cxx .hpp': compiled('if (0 < LIMIT) __builtin_trap();'),
};

export function languageOf(path: string, text: string): Language | undefined {
	if (/\.d\.[cm]?ts$/.test(path)) return undefined;
	const interpreter = /^#!.*\b(node|python)/.exec(text)?.[1];
	const extension = extname(path) || (interpreter && (interpreter === 'node' ? '.js' : '.py')) || 'none';
	return Object.entries(byExtensions).find(([extensions]) => extensions.split(' ').includes(extension))?.[1];
}
