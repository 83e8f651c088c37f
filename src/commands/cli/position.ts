import { type ArgumentSpec, type CatalogEntry, globalOptions, type OptionSpec } from './spec.ts';

export interface Candidate {
	value: string;
	title: string;
}

/** What may stand where the cursor is. */
export interface Position {
	command?: CatalogEntry;
	/** The start of the word that is not being completed, as in `--epic=`. */
	lead: string;
	typed: string;
	/** Those that the definitions alone give. */
	candidates: Candidate[];
	value?: ArgumentSpec | OptionSpec;
	/** From `--cwd`. */
	folder?: string;
}

/** `line` is the command line up to the cursor. */
export function positionIn(line: string, all: readonly CatalogEntry[]): Position {
	const commands = all.filter(({ group }) => group);
	const [, ...words] = splitWords(line);
	const current = words.pop() ?? '';
	let name = '';
	let given = 0;
	let folder: string | undefined;
	let waiting: [name: string, spec: OptionSpec] | undefined;
	let isText = false;
	let isHelp = false;
	const commandNow = (): CatalogEntry | undefined => commands.find((candidate) => candidate.name === name);
	const optionsNow = (): [string, OptionSpec][] => Object.entries({ ...commandNow()?.options, ...globalOptions });
	const optionOf = (word: string): [string, OptionSpec] | undefined =>
		optionsNow().find(([long, { short }]) => word === `--${long}` || (short !== undefined && word === `-${short}`));
	const longer = (): CatalogEntry[] =>
		given > 0 ? [] : commands.filter((other) => other.name.startsWith(name && `${name} `));

	for (const word of words) {
		const extended = name ? `${name} ${word}` : word.replace(/^\//, '');
		if (waiting) {
			if (waiting[0] === 'cwd') folder = word;
			waiting = undefined;
		} else if (word === '--' && !isText) isText = true;
		else if (word.startsWith('--cwd=') && !isText) folder = word.slice('--cwd='.length);
		else if (word.startsWith('-') && !isText) waiting = optionOf(word)?.[1].value ? optionOf(word) : undefined;
		else if (extended === 'help' && !isHelp) isHelp = true;
		else if (longer().some((other) => `${other.name} `.startsWith(`${extended} `))) name = extended;
		else given++;
	}

	const command = commandNow();
	const valueAt = (value: ArgumentSpec | OptionSpec | undefined, lead = '', more: Candidate[] = []): Position => {
		const range = value && 'range' in value ? value.range : undefined;
		const numbers =
			range?.max !== undefined && range.max < 10 && !range.fractional
				? '0123456789'.split('').slice(range.min, range.max + 1)
				: [];
		const choices = (value?.choices ?? numbers).map((choice) => ({ value: choice, title: '' }));
		return { command, folder, lead, typed: current.slice(lead.length), value, candidates: [...more, ...choices] };
	};
	if (waiting) return valueAt(waiting[1]);
	if (current.startsWith('-') && !isText) {
		const [, flag] = /^(--[\w-]+)=/.exec(current) ?? [];
		if (flag) return valueAt(optionOf(flag)?.[1], `${flag}=`);
		const flags = optionsNow().map(([long, { help }]) => ({ value: `--${long}`, title: help }));
		return valueAt(undefined, '', name ? flags : [...flags, { value: '--version', title: 'Print the version' }]);
	}
	const args = isHelp ? [] : Object.values(command?.args ?? {});
	const argument = args[given] ?? (args.at(-1)?.multiple ? args.at(-1) : undefined);
	return valueAt(argument, '', nextWords(longer(), name));
}

function nextWords(commands: readonly CatalogEntry[], name: string): Candidate[] {
	const titles = new Map<string, string>();
	for (const { name: whole, summary } of commands) {
		const [word = '', ...rest] = whole.slice(name.length).trim().split(' ');
		if (rest.length === 0) titles.set(word, summary);
		else if (!titles.has(word)) titles.set(word, '');
	}
	return [...titles].map(([value, title]) => ({ value, title }));
}

/** As a shell splits and unquotes them, but expanding nothing. The last is the one at the cursor. */
function splitWords(line: string): string[] {
	const words = [''];
	for (const [piece] of line.trimStart().matchAll(/\s+|\\.?|'[^']*'?|"(?:[^"\\]|\\.?)*"?|[^\s\\'"]+/gs)) {
		if (/^\s/.test(piece)) words.push('');
		else words.push(`${words.pop()}${piece.replace(/^\\|^['"]|['"]$/g, '')}`);
	}
	return words;
}
