import { bold, dim } from '../../terminal/style.ts';
import { type CatalogEntry, type CommandSpec, globalOptions, type OptionSpec } from './spec.ts';

// What a newcomer needs, in the order in which they need it.
const mainPath = {
	'From an idea to a pull request': ['do', 'plan', 'consume', 'diff', 'open', 'fix', 'pr'],
	'Along the way': ['status', 'watch', 'tell', 'land', 'stop', 'doctor'],
};

export function overview(commands: readonly CatalogEntry[], showsAll: boolean): string[] {
	const groups: [string, CatalogEntry[]][] = showsAll
		? headings(commands).map((heading) => [heading, commands.filter(({ group }) => group === heading)])
		: Object.entries(mainPath).map(([heading, names]) => [
				heading,
				names.flatMap((name) => commands.filter((command) => command.name === name)),
			]);
	const width = Math.max(...groups.flatMap(([, listed]) => listed.map(({ name }) => name.length)));
	return [
		'Plan a change with Claude Code, approve it, and land only what was verified.',
		'',
		`${bold('Usage:')} fuel COMMAND [options]`,
		...groups.flatMap(([heading, listed]) =>
			section(
				heading,
				listed.map(({ name, summary }) => `${name.padEnd(width)}  ${summary}`),
			),
		),
		...section('Examples', [
			`fuel do "Sort the list by date"  ${dim('# make a small change')}`,
			`fuel plan                        ${dim('# talk a feature through and approve its plan')}`,
			`fuel consume --branch feat/quota ${dim('# run its tasks, and land them on a branch')}`,
			`fuel pr e-3fa9c1                 ${dim('# open the pull request')}`,
		]),
		'',
		'Every command takes --json, --cwd DIR and --help. `fuel --version` prints the version.',
		...(showsAll ? [] : ['`fuel help --all` lists the rest: plan files, the tracker, imports and set-up.']),
	];
}

export function commandHelp(command: CommandSpec, commands: readonly CatalogEntry[]): string[] {
	const options = Object.entries<OptionSpec>({ ...command.options, ...globalOptions });
	const below = commands.filter(({ name, group }) => group && name.startsWith(`${command.name} `));
	return [
		command.summary,
		'',
		`${bold('Usage:')} ${usage(command)} [options]`,
		...(command.details ? ['', command.details] : []),
		...section('Options', columns(options.map(([name, spec]) => [optionLabel(name, spec), optionHelp(spec)]))),
		...section('Related', columns(below.map((related) => [usage(related), related.summary]))),
		...section('Examples', command.examples ?? []),
	];
}

export function headings(commands: readonly CatalogEntry[]): string[] {
	return [...new Set(commands.flatMap(({ group }) => group ?? []))];
}

export function usage({ name, args = {} }: CommandSpec): string {
	const words = Object.entries(args).map(([label, { optional, multiple, choices }]) => {
		const word = `${choices?.join('|') ?? label.toUpperCase()}${multiple ? '...' : ''}`;
		return optional ? `[${word}]` : word;
	});
	return ['fuel', name, ...words].join(' ');
}

export function optionLabel(name: string, { short, value }: OptionSpec): string {
	return `${short ? `-${short}, ` : '    '}--${name}${value ? ` ${value}` : ''}`;
}

export function optionHelp({ help, choices }: OptionSpec): string {
	return choices ? `${help}: ${choices.join(', ')}` : help;
}

function columns(rows: [string, string][]): string[] {
	const width = Math.max(0, ...rows.map(([left]) => left.length));
	return rows.map(([left, right]) => `${left.padEnd(width)}  ${right}`);
}

function section(title: string, lines: readonly string[]): string[] {
	return lines.length > 0 ? ['', bold(title), ...lines.map((line) => `  ${line}`)] : [];
}
