import { bold, dim } from '../../terminal/style.ts';
import { type CatalogEntry, type CommandSpec, globalOptions, type OptionSpec } from './spec.ts';

export function overview(commands: readonly CatalogEntry[]): string[] {
	const width = Math.max(...commands.filter(({ group }) => group).map(({ name }) => name.length));
	return [
		'Plan a change with Claude Code, approve it, and land only what was verified.',
		'',
		`${bold('Usage:')} fuel COMMAND [options]`,
		...headings(commands).flatMap((group) =>
			section(
				group,
				commands
					.filter((command) => command.group === group)
					.map(({ name, summary }) => `${name.padEnd(width)}  ${summary}`),
			),
		),
		...section('Examples', [
			`fuel plan                ${dim('# talk a feature through and approve its plan')}`,
			`fuel consume --jobs 2    ${dim('# run the ready tasks, two at a time')}`,
			`fuel add "Fix the typo"  ${dim('# add a task by hand')}`,
		]),
		'',
		'Every command takes --json, --cwd DIR and --help. `fuel --version` prints the version.',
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
