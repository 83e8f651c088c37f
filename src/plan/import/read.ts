import { FuelError } from '../../system/errors.ts';
import { isRecord } from '../../system/values.ts';
import { readBeads } from './beads.ts';
import { findCheckboxes } from './markdown/checklist.ts';
import { SourceDocument } from './markdown/document.ts';
import type { Format } from './formats.ts';
import { readFuel } from './fuel.ts';
import { parseJson } from './json.ts';
import { readKiro } from './markdown/kiro.ts';
import { readMarkdown } from './markdown/generic.ts';
import { readOpenSpec } from './markdown/openspec.ts';
import { broken, limitTasks, type Source, type SourceFile } from './source.ts';
import { readSpecKit } from './markdown/spec-kit.ts';
import { matterWithTodos } from './markdown/todos.ts';
import { readTaskMaster } from './task-master.ts';

export type ReadSource = Source & { format: Format };

const fromJson = { 'task-master': readTaskMaster, beads: readBeads, fuel: readFuel };
const fromMarkdown = { 'spec-kit': readSpecKit, openspec: readOpenSpec, kiro: readKiro, markdown: readMarkdown };

/** Reads a file in the format given, or in the one that its content shows. It may have no plans. */
export function readSource(given: SourceFile, chosen?: Format): ReadSource {
	// Text that was copied from a terminal may have its colour codes.
	const file = { ...given, text: given.text.replace(/\r\n?/g, '\n').replace(/\x1b\[[\d;]*m/g, '') };
	const nul = file.text.indexOf('\0');
	if (nul >= 0) throw broken(file, file.text.slice(0, nul).split('\n').length, 'this is not text: it has a NUL byte');
	const source = readAs(file, chosen ?? jsonFormat(file));
	limitTasks(source.plans.reduce((sum, { tasks, criteria = [] }) => sum + tasks.length + criteria.length, 0));
	return source;
}

function readAs(file: SourceFile, format: Format | undefined): ReadSource {
	if (format === 'task-master' || format === 'beads' || format === 'fuel') return { format, ...fromJson[format](file) };
	const document = new SourceDocument(file);
	const name = format ?? markdownFormat(document);
	return { format: name, ...fromMarkdown[name](document) };
}

function jsonFormat(file: SourceFile): Format | undefined {
	const text = file.text.trim();
	if (text === '' || !(/^(\{(?![{%])|\[\s*[{\]])/.test(text) || /\.jsonl?$/i.test(file.name))) return undefined;
	const isLines =
		/^\{[^\n]*\}[ \t]*\n\s*[^\s\]},]/.test(text) || (/\.jsonl$/i.test(file.name) && !text.includes('"tasks"'));
	if (isLines || text.startsWith('[')) return 'beads';
	const { value } = parseJson(file);
	if (isRecord(value)) {
		if (value.format === 'fuel') return 'fuel';
		if ([value, ...Object.values(value)].some((tag) => isRecord(tag) && 'tasks' in tag)) return 'task-master';
		if ('id' in value && 'title' in value) return 'beads';
	}
	throw new FuelError('unknown_format', `${file.name} is JSON, but not from Task Master, Beads or Fuel.`, {
		hint: 'See `fuel import --help` for the formats.',
	});
}

function markdownFormat(document: SourceDocument): keyof typeof fromMarkdown {
	const { blocks, file } = document;
	const has = (pattern: RegExp): boolean => blocks.some(({ type, text }) => type === 'heading' && pattern.test(text));
	const boxes = findCheckboxes(document).filter(({ id, within }) => id !== '' || !within);
	const ids = boxes.map(({ id }) => id).filter(Boolean);
	// Reading it as a checklist would turn its fields into prose.
	if (
		has(/^epic:/i) &&
		has(/^(tasks|acceptance criteria)$/i) &&
		boxes.length > 0 &&
		!ids.some((id) => /^(\d|T0)/.test(id))
	) {
		throw new FuelError('already_a_plan', `${file.name} is a Fuel plan already.`, {
			hint: 'Load it with `fuel accept-plan FILE`.',
		});
	}
	if (matterWithTodos(document) || ids.length === 0 || ids.length * 4 < boxes.length) return 'markdown';
	if (ids.filter((id) => /^\D/.test(id)).length * 2 >= ids.length) return 'spec-kit';
	const isKiro = ids.some((id) => !id.includes('.')) || /_Requirements:|"waves"/.test(file.text);
	return isKiro ? 'kiro' : 'openspec';
}
