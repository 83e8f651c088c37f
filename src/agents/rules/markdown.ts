// The parts of an instruction file, a rule or a skill.
import { parseDocument } from 'yaml';
import * as z from 'zod';

const optional = <Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> =>
	schema.optional().catch(undefined);
const headSchema = z
	.object({
		paths: optional(z.union([z.string(), z.array(z.string())])),
		description: optional(z.string()),
		when_to_use: optional(z.string()),
		'disable-model-invocation': optional(z.union([z.boolean(), z.stringbool()])),
	})
	.catch({});

export interface Parts {
	/** The files that it is for. Empty when it is for all. */
	paths: string[];
	description: string;
	/** A skill that only a person may start. */
	isManual: boolean;
	/** Without its head, and without comments, which are for people. */
	body: string;
}

const fence = /^[ \t]*(`{3,}|~{3,})[^]*?(?:^[ \t]*\1|$(?![^]))/gm;
const fenceOrComment = new RegExp(`${fence.source}|^ {0,3}<!--[^]*?-->`, 'gm');

export function partsOf(text: string): Parts {
	const lines = text.replace(/\r\n?/g, '\n');
	const [whole = '', yaml = ''] = /^---[ \t]*\n([^]*?)\n---[ \t]*(?:\n|$)/.exec(lines) ?? [];
	const head = headSchema.parse(readHead(yaml));
	return {
		paths: [head.paths ?? []]
			.flat()
			.flatMap((list) => list.split(/,(?![^{]*\})/))
			.map((pattern) => pattern.trim())
			.filter(Boolean),
		description: [head.description, head.when_to_use].filter(Boolean).join(' '),
		isManual: head['disable-model-invocation'] ?? false,
		body: lines
			.slice(whole.length)
			.replace(fenceOrComment, (found, isFence?: string) => (isFence ? found : ''))
			.trim(),
	};
}

/** The paths that a text names as `@path`, outside code. */
export function importsOf(body: string): string[] {
	const prose = body.replace(fence, '').replace(/`[^`\n]*`/g, '');
	return [...prose.matchAll(/(?<=^|\s)@((?:\\ |[^\s\\#\0]){1,200})/g)].map(([, path = '']) =>
		path.replaceAll('\\ ', ' ').replace(/[.,;:!?)]{1,5}$/, ''),
	);
}

// People write `paths: *.py` and `description: Use when: …`, which Claude Code takes and YAML does not.
function readHead(yaml: string): unknown {
	const quoted = yaml.replace(
		/^([\w-]+:[ \t]+|[ \t]*- +)([*{@`].*|[^"'[\s].*: .*)$/gm,
		(_, start: string, value: string) => start + JSON.stringify(value.trim()),
	);
	for (const text of [yaml, quoted])
		try {
			const document = parseDocument(text, { logLevel: 'silent' });
			if (document.errors.length === 0) return document.toJS();
		} catch {
			// A `*` was taken for an alias.
		}
	return {};
}
