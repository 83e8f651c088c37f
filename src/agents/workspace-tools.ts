// Fuel's own tools, which every agent but Claude Code works with. A tool fails by throwing words for the model.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { decodeText } from '../system/encoding.ts';
import { writeFileAtomic } from '../system/files.ts';
import { imageTypeOf, maxImageBytes } from '../system/images.ts';
import { findProgram, runProcess } from '../system/processes.ts';
import { oneLine } from '../system/words.ts';
import { isInside } from '../project/project.ts';
import { prompt } from '../project/prompts.ts';
import { describeDenials } from '../sandbox/denials.ts';
import type { SandboxStep } from '../sandbox/sandbox.ts';
import { callEvent, resultEvent } from './activity.ts';
import type { AgentRequest } from './agent.ts';
import { isBarred, pathRefusal, reachOf, topOf, type Use } from './paths.ts';
import type { Denies } from './rules/deny.ts';
import type { Rules } from './rules/rules.ts';
import { type Answer, defineTool, type Tool } from './tool.ts';

type Request = AgentRequest & Pick<Rules, 'arriving'> & { denied: Denies; shell: SandboxStep };

export const maxCommandSeconds = 1800;
const maxCharacters = 40_000;
const maxFileBytes = 20 * 2 ** 20;
const linesPerRead = 500;
const path = z.string();
const fields = z.record(z.string(), z.unknown()).catch({});

/** The tools that the step's access gives. Each call is shown to the user. */
export function toolsFor(request: Request): Tool[] {
	const tool = <Shape extends z.ZodRawShape>(
		name: string,
		shape: Shape,
		use: (input: z.output<z.ZodObject<Shape>>, request: Request) => Answer | Promise<Answer>,
	): Tool =>
		watched(
			request,
			defineTool(`tools#${name}`, z.object(shape), (input, signal = request.signal) =>
				use(input, { ...request, signal: AbortSignal.any([signal, request.signal]) }),
			),
		);
	const withInstructions =
		<Input extends { path: string }>(use: (input: Input, request: Request) => Answer) =>
		(input: Input) => {
			const answer = use(input, request);
			return typeof answer === 'string' ? [answer, request.arriving(input.path)].filter(Boolean).join('\n\n') : answer;
		};
	const reading = [
		tool('read', { path, from_line: z.int().positive().default(1) }, withInstructions(read)),
		tool('search', { pattern: z.string().min(1), path: path.default('.') }, search),
		tool('list', { path: path.default('.') }, list),
	];
	const editing = [
		tool('write', { path, content: z.string() }, withInstructions(write)),
		tool('edit', { path, old: z.string().min(1), new: z.string() }, withInstructions(edit)),
	];
	const timeout_seconds = z.number().positive().max(maxCommandSeconds).default(300);
	const shell = tool('run', { command: z.string().min(1), timeout_seconds }, run);
	return { read: reading, run: [...reading, shell], write: [...reading, ...editing, shell] }[request.access];
}

function watched({ onEvent, cwd }: Request, tool: Tool): Tool {
	return {
		...tool,
		async call(input, signal) {
			onEvent(callEvent(tool.name, fields.parse(input), cwd));
			const { text, isError = false, image } = await tool.call(input, signal);
			const result = resultEvent(tool.name, text, isError);
			if (result) onEvent(result);
			return { text: text || prompt('tools#nothing'), isError, image };
		},
	};
}

function read(input: { path: string; from_line: number }, request: Request): Answer {
	const bytes = readBytes(confined(request, input.path, 'read'));
	const mimeType = imageTypeOf(bytes);
	if (mimeType && bytes.length > maxImageBytes) throw new Error(prompt('tools#image-too-large'));
	if (mimeType) return { text: input.path, image: { mimeType, data: bytes.toString('base64') } };
	const lines = decodeText(bytes).split('\n');
	if (lines.some((line) => line.includes('\0'))) throw new Error(prompt('tools#not-text'));
	const next = input.from_line + linesPerRead;
	const shown = shorten(lines.slice(input.from_line - 1, next - 1).join('\n'));
	return next > lines.length ? shown : `${shown}\n${prompt('tools#more-lines', { next, total: lines.length })}`;
}

function list(input: { path: string }, request: Request): string {
	const entries = readdirSync(confined(request, input.path, 'read'), { withFileTypes: true });
	const names = entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
	return shorten(names.sort().join('\n'));
}

// git follows no link, and a pattern that never ends cannot hang Fuel.
async function search(input: { pattern: string; path: string }, request: Request): Promise<string> {
	const target = confined(request, input.path, 'read');
	const isFolder = statSync(target).isDirectory();
	const skipsIgnored = isFolder && isInside(topOf(request.cwd), target);
	const args = [
		'-c core.fsmonitor=false --literal-pathspecs grep --no-index --no-color --no-full-name --null -nIE'.split(' '),
		skipsIgnored ? ['--exclude-standard'] : [],
		['-e', input.pattern, '--', isFolder ? '.' : basename(target)],
	].flat();
	const output = { stdout: '', stderr: '' };
	const { exitCode, timedOut } = await runProcess(findProgram('git', request.env) ?? 'git', args, {
		env: request.env,
		signal: request.signal,
		cwd: isFolder ? target : dirname(target),
		timeoutMs: 60_000,
		// Only the start is kept: a line that had lost its file's name could be a secret's.
		onOutput: (text, stream) => (output[stream] += output[stream].length < 100 * maxCharacters ? text : ''),
	});
	if (exitCode !== 0 && exitCode !== 1)
		throw new Error(timedOut ? prompt('tools#timed-out', { seconds: 60 }) : shorten(output.stderr));
	const found = [...output.stdout.matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n?/gy)]
		.filter(([, file = '']) => !isBarred(request, isFolder ? join(target, file) : target))
		.map(([, file = '', number, line]) => `${isFolder ? join(input.path, file) : input.path}:${number}: ${line}\n`);
	return shorten(found.join(''));
}

function write(input: { path: string; content: string }, request: Request): string {
	writeFileAtomic(confined(request, input.path, 'write'), input.content);
	return prompt('tools#saved');
}

// On bytes, so that the rest of a file stays as it is in any encoding.
function edit(input: { path: string; old: string; new: string }, request: Request): string {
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

async function run(input: { command: string; timeout_seconds: number }, request: Request): Promise<string> {
	const { command, timeout_seconds: seconds } = input;
	if (await request.denied.deniesCommand(command))
		deny(request, `run ${oneLine(command)}`, prompt('agents#denied-command'));
	let text = '';
	const { exitCode, timedOut, denials } = await request.shell.run(['bash', '--norc', '-c', '--', command], {
		cwd: request.cwd,
		signal: request.signal,
		timeoutMs: seconds * 1000,
		onOutput: (more) => (text = text.length > 10 * maxCharacters ? shorten(text + more) : text + more),
	});
	const notes = [timedOut && prompt('tools#timed-out', { seconds }), describeDenials(denials)];
	const output = [shorten(text), ...notes].filter(Boolean).join('\n');
	return prompt('tools#ran', { code: exitCode ?? 'none', output });
}

function confined(request: Request, named: string, use: Use): string {
	const reach = reachOf(request, named, use);
	const refusal = pathRefusal(reach);
	if (refusal) deny(request, `${use} ${oneLine(named)}`, refusal);
	return reach.path;
}

function deny({ onEvent }: Request, call: string, reason: string): never {
	onEvent({ type: 'hindered', text: `Denied: ${call}` });
	throw new Error(reason);
}

function readBytes(file: string): Buffer {
	const facts = statSync(file);
	if (!facts.isFile() || facts.size > maxFileBytes) throw new Error(prompt('tools#not-text'));
	return readFileSync(file);
}

/** The start and the end of a long text, cut between words, as half of a key would escape redaction. */
function shorten(text: string): string {
	if (text.length <= maxCharacters) return text;
	const half = maxCharacters / 2 - 200;
	const head = text.slice(0, half - 200) + text.slice(half - 200, half).replace(/[\w\ud800-\udfff-]*$/, '');
	const tail = text.slice(-half).replace(/^[\w\ud800-\udfff-]{0,200}/, '');
	return [head, prompt('tools#left-out'), tail].join('\n');
}
