import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { headings, optionHelp, optionLabel, usage } from '../src/commands/cli/help.ts';
import { readCatalog } from '../src/commands/cli/spec.ts';
import { project } from './support/project.js';

const commands = readCatalog();
const root = fileURLToPath(new URL('..', import.meta.url));
const marker = '<!-- The rest is made from src/commands. -->';
const read = (name) => readFileSync(join(root, name), 'utf8');

function entry(command) {
	const options = Object.entries(command.options ?? {}).map(
		([name, spec]) => `- \`${optionLabel(name, spec).trim()}\`: ${optionHelp(spec)}`,
	);
	return [
		`### \`${usage(command)}\``,
		`${command.summary}. ${command.details ?? ''}`.trim(),
		options.join('\n'),
	].filter(Boolean);
}

test('the command reference matches the definitions', async () => {
	const reference = headings(commands).flatMap((group) => [
		`## ${group}`,
		...commands.filter((command) => command.group === group).flatMap(entry),
	]);
	const [head] = read('docs/commands.md').split(marker);
	await expect(`${head}${[marker, ...reference].join('\n\n')}\n`).toMatchFileSnapshot('../docs/commands.md');
});

test('the help leads with the way to a pull request, and --all lists every command', async () => {
	const listed = async (...args) =>
		(await project().fuel(...args)).stdout.match(/(?<=^ {2})(?!fuel )\S+( \S+)*(?= {2})/gm);
	expect((await listed('--help')).join(' ')).toBe(
		'do plan consume diff open fix pr status watch tell land stop doctor',
	);
	expect(await listed('help', '--all')).toEqual(commands.flatMap(({ group, name }) => (group ? [name] : [])));
});

test('every link between the pages leads to a file and a heading', () => {
	const anchorsOf = (name) =>
		[...read(name).matchAll(/^#+ (.*)$/gm)].map(([, text]) =>
			text
				.toLowerCase()
				.replace(/[^\w -]/g, '')
				.replaceAll(' ', '-'),
		);
	const pages = [
		'README.md',
		...readdirSync(join(root, 'docs'))
			.filter((name) => name.endsWith('.md'))
			.map((name) => `docs/${name}`),
	];
	const broken = pages.flatMap((page) =>
		[...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)]
			.filter(([, path, anchor]) => {
				const target = path ? join(dirname(page), path) : page;
				return !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
			})
			.map(([link]) => `${page}: ${link}`),
	);
	expect(broken).toEqual([]);
});

test("this repository's example plan passes the check", async () => {
	const { code, stdout, stderr } = await project().fuel('plan', 'check', '--strict', '--cwd', root);
	expect([code, stdout + stderr]).toEqual([0, expect.stringContaining('no problems')]);
});
