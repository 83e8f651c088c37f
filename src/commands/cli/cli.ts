import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FuelError, usageError } from '../../system/errors.ts';
import { fuelVersion, packagePath } from '../../system/package.ts';
import { refuseInsideRun } from '../../project/project.ts';
import { closest } from '../../system/words.ts';
import { print } from '../../terminal/output.ts';
import { parseArguments } from './arguments.ts';
import type { Command } from './command.ts';
import { reportFailure } from './failure.ts';
import { commandHelp, overview } from './help.ts';
import { type CatalogEntry, readCatalog } from './spec.ts';

/** Runs one command line and gives its exit code. */
export async function runCli(argv: string[]): Promise<number> {
	let cwd = '.';
	try {
		if (process.platform === 'win32')
			throw new FuelError('unsupported_system', 'Fuel does not run on Windows itself.', {
				hint: 'Run `wsl --install`, and install Fuel inside WSL.',
			});
		const { words, leading } = splitLeadingOptions(argv);
		if (words[0] === '--version' || words[0] === '-v' || words[0] === '-V') {
			print(fuelVersion());
			return 0;
		}
		const catalog = readCatalog();
		if (words.length === 0 || ['help', '--help', '-h'].includes(words[0] ?? '')) {
			const topic = words.slice(1).filter((word) => !word.startsWith('-'));
			print(
				topic.length > 0
					? commandHelp(findCommand(catalog, topic), catalog)
					: overview(catalog, words.includes('--all')),
			);
			return 0;
		}
		const command = findCommand(catalog, words);
		const { args, options: given } = parseArguments(command, [
			...leading,
			...words.slice(command.name.split(' ').length),
		]);
		const { help, json, cwd: folder, ...options } = given;
		if (help) {
			print(commandHelp(command, catalog));
			return 0;
		}
		cwd = resolve(String(folder ?? '.'));
		if (options['no-sandbox']) process.env.FUEL_SANDBOX = 'off';
		if (command.writes && !options['dry-run']) refuseInsideRun(command.name, process.env, '.', cwd);
		return (await (await load(command)).run({ args, options, cwd, json: json === true })) ?? 0;
	} catch (error) {
		return reportFailure(error, cwd, argv.includes('--json'));
	}
}

async function load({ name, module }: CatalogEntry): Promise<Command> {
	const path = packagePath('dist', module);
	const { commands }: { commands: Command[] } = path.endsWith('.cjs')
		? require(path)
		: await import(pathToFileURL(path).href);
	const command = commands.find((candidate) => candidate.name === name);
	if (!command) throw new Error(`${module} lacks the command ${name}.`);
	return command;
}

function splitLeadingOptions(argv: string[]): { leading: string[]; words: string[] } {
	let end = 0;
	while (/^--(json$|cwd$|cwd=)/.test(argv[end] ?? '')) end += argv[end] === '--cwd' ? 2 : 1;
	return { leading: argv.slice(0, end), words: argv.slice(end) };
}

function findCommand(commands: CatalogEntry[], [first = '', ...rest]: string[]): CatalogEntry {
	const words = [first.replace(/^\//, ''), ...rest];
	for (let length = Math.min(3, words.length); length > 0; length--) {
		const name = words.slice(0, length).join(' ');
		const command = commands.find((candidate) => candidate.name === name);
		if (command) return command;
		const below = commands.filter((candidate) => candidate.name.startsWith(`${name} `));
		if (below.length > 0) {
			const choices = below.map((candidate) => candidate.name.slice(name.length + 1)).join(', ');
			throw usageError(`\`fuel ${name}\` needs one of: ${choices}.`, 'See `fuel help --all`.');
		}
	}
	const names = commands.filter(({ group }) => group).map(({ name }) => name);
	const guess = names.find((name) => name === words.slice(0, 2).join(':')) ?? closest(words[0] ?? '', names);
	throw usageError(`Unknown command "${first}".`, guess ? `Did you mean \`fuel ${guess}\`?` : 'See `fuel help --all`.');
}
