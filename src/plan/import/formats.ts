export const formatNames = {
	'task-master': 'Task Master',
	beads: 'Beads',
	'spec-kit': 'Spec Kit',
	openspec: 'OpenSpec',
	kiro: 'Kiro',
	markdown: 'Markdown',
	fuel: 'Fuel',
} as const;

export type Format = keyof typeof formatNames;

export const formats = Object.keys(formatNames) as Format[];

/** What Fuel's own export starts with. */
export const backlogFormat = { format: 'fuel', version: 1 } as const;

const beadsTitleBytes = 500;

/** A title that Beads accepts. It counts bytes. */
export function beadsTitle(title: string): string {
	if (Buffer.byteLength(title) <= beadsTitleBytes) return title;
	const { read } = new TextEncoder().encodeInto(title, new Uint8Array(beadsTitleBytes - Buffer.byteLength('…')));
	return `${title.slice(0, read)}…`;
}
