// The tools of the agents that have none of their own. A tool fails by throwing words for the model.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { decodeText } from '../../system/encoding.ts';
import { realPath, writeFileAtomic } from '../../system/files.ts';
import { isInside } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { isSecretFile } from '../../project/secrets.ts';
import type { AgentRequest } from '../agent.ts';
import { pathRefusal, workspaceTop } from '../workspace.ts';
import { capture, shorten } from './capture.ts';
import type { ToolSpec } from './types.ts';

export interface Tool {
	spec: ToolSpec;
	use(input: unknown, request: AgentRequest): string | Promise<string>;
}

const maxFileBytes = 20 * 2 ** 20;
const linesPerRead = 500;
const path = z.string();

export function toolsFor(access: AgentRequest['access']): Tool[] {
	const reading = [
		tool('read', { path, from_line: z.int().positive().default(1) }, read),
		tool('search', { pattern: z.string().min(1), path: path.default('.') }, search),
		tool('list', { path: path.default('.') }, list),
	];
	if (access === 'read') return reading;
	return [
		...reading,
		tool('write', { path, content: z.string() }, write),
		tool('edit', { path, old: z.string().min(1), new: z.string() }, edit),
		tool('run', { command: z.string().min(1), timeout_seconds: z.number().positive().max(1800).default(300) }, run),
	];
}

function tool<Shape extends z.ZodRawShape>(
	name: string,
	shape: Shape,
	use: (input: z.output<z.ZodObject<Shape>>, request: AgentRequest) => string | Promise<string>,
): Tool {
	const input = z.object(shape);
	const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' });
	return {
		spec: { name, description: prompt(`tools#${name}`), schema },
		use(given, request) {
			const { data, error } = input.safeParse(given);
			if (error) throw new Error(z.prettifyError(error));
			return use(data, request);
		},
	};
}

function read(input: { path: string; from_line: number }, request: AgentRequest): string {
	const lines = decodeText(readBytes(confined(request, input.path, 'read'))).split('\n');
	if (lines.some((line) => line.includes('\0'))) throw new Error(prompt('tools#not-text'));
	const next = input.from_line + linesPerRead;
	const shown = shorten(lines.slice(input.from_line - 1, next - 1).join('\n'));
	return next > lines.length ? shown : `${shown}\n${prompt('tools#more-lines', { next, total: lines.length })}`;
}

function list(input: { path: string }, request: AgentRequest): string {
	const entries = readdirSync(confined(request, input.path, 'read'), { withFileTypes: true });
	const names = entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
	return shorten(names.sort().join('\n'));
}

// git follows no link, and a pattern that never ends cannot hang Fuel.
async function search(input: { pattern: string; path: string }, request: AgentRequest): Promise<string> {
	const target = confined(request, input.path, 'read');
	const isFolder = statSync(target).isDirectory();
	const skipsIgnored = isFolder && isInside(workspaceTop(request.cwd), target);
	const options = [
		'--no-index',
		'--no-color',
		'--no-full-name',
		'--null',
		'-nIE',
		...(skipsIgnored ? ['--exclude-standard'] : []),
	];
	const args = [
		'--literal-pathspecs',
		'grep',
		...options,
		'-e',
		input.pattern,
		'--',
		isFolder ? '.' : basename(target),
	];
	const { text, exitCode } = await capture(
		'git',
		args,
		{ ...request, cwd: isFolder ? target : dirname(target) },
		60,
		(line) => {
			const [file = '', number, ...rest] = line.split('\0');
			if (number === undefined) return line;
			const shown = isFolder ? join(input.path, file) : input.path;
			return isSecretFile(join(target, file)) ? undefined : `${shown}:${number}: ${rest.join('')}`;
		},
	);
	if (exitCode !== 0 && exitCode !== 1) throw new Error(text);
	return text;
}

function write(input: { path: string; content: string }, request: AgentRequest): string {
	writeFileAtomic(confined(request, input.path, 'write'), input.content);
	return prompt('tools#saved');
}

// On bytes, so that the rest of a file stays as it is in any encoding.
function edit(input: { path: string; old: string; new: string }, request: AgentRequest): string {
	const file = confined(request, input.path, 'write');
	const bytes = readBytes(file);
	const isCrlf = bytes.includes('\r\n') && !/(?<!\r)\n/.test(bytes.toString('latin1'));
	const asInFile = (text: string): Buffer => Buffer.from(isCrlf ? text.replace(/\r?\n/g, '\r\n') : text);
	const old = asInFile(input.old);
	const start = bytes.indexOf(old);
	if (start === -1) throw new Error(prompt('tools#no-match'));
	if (bytes.lastIndexOf(old) !== start) throw new Error(prompt('tools#many-matches'));
	writeFileAtomic(
		file,
		Buffer.concat([bytes.subarray(0, start), asInFile(input.new), bytes.subarray(start + old.length)]),
	);
	return prompt('tools#saved');
}

async function run(input: { command: string; timeout_seconds: number }, request: AgentRequest): Promise<string> {
	const { text, exitCode } = await capture(input.command, 'shell', request, input.timeout_seconds);
	return prompt('tools#ran', { code: exitCode ?? 'none', output: text });
}

function confined(request: AgentRequest, named: string, use: 'read' | 'write'): string {
	const refusal = pathRefusal(request, named, use);
	if (refusal) throw new Error(refusal);
	return realPath(resolve(request.cwd, named));
}

function readBytes(file: string): Buffer {
	const facts = statSync(file);
	if (!facts.isFile() || facts.size > maxFileBytes) throw new Error(prompt('tools#not-text'));
	return readFileSync(file);
}
