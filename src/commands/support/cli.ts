import { resolve } from 'node:path';
import { usageError } from '../../system/errors.ts';
import { pendingJournals } from '../../system/journal.ts';
import { fuelVersion } from '../../system/package.ts';
import { findProject, type Project, refuseInsideRun } from '../../project/project.ts';
import { closest } from '../../system/words.ts';
import { print } from '../../terminal/output.ts';
import { commands } from '../catalog/all.ts';
import { parseArguments } from './arguments.ts';
import type { CommandSpec } from './spec.ts';

/** Runs one command line and gives its exit code. */
export async function runCli(argv: string[]): Promise<number> {
	let project: Project | undefined;
	try {
		const { words, leading } = splitLeadingOptions(argv);
		if (words[0] === '--version' || words[0] === '-v' || words[0] === '-V') {
			print(fuelVersion());
			return 0;
		}
		if (words.length === 0 || ['help', '--help', '-h'].includes(words[0] ?? '')) {
			const topic = words.slice(1).filter((word) => !word.startsWith('-'));
			return await showHelp(topic.length > 0 ? findCommand(topic) : undefined);
		}
		const command = findCommand(words);
		const { args, options } = parseArguments(command, [...leading, ...words.slice(command.name.split(' ').length)]);
		if (options.help) return await showHelp(command);

		const cwd = resolve(String(options.cwd ?? '.'));
		if (command.writes && !options['dry-run']) refuseInsideRun(command.name, '.', cwd);
		project = findProject(cwd);
		if (pendingJournals(project.journalDir).length > 0)
			(await import('../../tracker/db/recover.ts')).recoverJournals(project);
		// The parser built these from the same definition that gives the command its types.
		const invocation = { args, options, project, cwd, json: options.json } as never;
		return (await (await command.load()).run(invocation)) ?? 0;
	} catch (error) {
		return (await import('./failure.ts')).reportFailure(error, project, argv.includes('--json'));
	}
}

function splitLeadingOptions(argv: string[]): { leading: string[]; words: string[] } {
	let end = 0;
	while (/^--(json$|cwd$|cwd=)/.test(argv[end] ?? '')) end += argv[end] === '--cwd' ? 2 : 1;
	return { leading: argv.slice(0, end), words: argv.slice(end) };
}

function findCommand([first = '', ...rest]: string[]): CommandSpec {
	const words = [first.replace(/^\//, ''), ...rest];
	for (let length = Math.min(3, words.length); length > 0; length--) {
		const name = words.slice(0, length).join(' ');
		const command = commands.find((candidate) => candidate.name === name);
		if (command) return command;
		const below = commands.filter((candidate) => candidate.name.startsWith(`${name} `));
		if (below.length > 0) {
			const choices = below.map((candidate) => candidate.name.slice(name.length + 1)).join(', ');
			throw usageError(`\`fuel ${name}\` needs one of: ${choices}.`, 'See `fuel --help`.');
		}
	}
	const names = commands.filter(({ group }) => group).map(({ name }) => name);
	const guess = names.find((name) => name === words.slice(0, 2).join(':')) ?? closest(words[0] ?? '', names);
	throw usageError(`Unknown command "${first}".`, guess ? `Did you mean \`fuel ${guess}\`?` : 'See `fuel --help`.');
}

async function showHelp(command: CommandSpec | undefined): Promise<number> {
	const { commandHelp, overview } = await import('./help.ts');
	print(command ? commandHelp(command, commands) : overview(commands));
	return 0;
}
