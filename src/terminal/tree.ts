import { listSome } from '../system/words.ts';
import type { TaskStatus } from '../tracker/work/statuses.ts';
import type { TaskTree, TreeTask } from '../tracker/views/tree.ts';
import { bold, dim } from './style.ts';
import { cleanLine } from './text.ts';
import { heading, paragraphs, statusPaints } from './work.ts';

// Past this, a long chain would be all indentation, so each task names what it comes after instead.
const maxIndent = 12;

export function treeLines(trees: readonly TaskTree[]): string[] {
	return paragraphs(
		trees.map(({ epic, tasks }) => {
			const title = epic
				? `${heading(epic)} ${dim(`(${epic.status}, ${epic.tasks_done}/${epic.tasks_total})`)}`
				: bold('In no epic');
			return [title].concat(branchLines(tasks));
		}),
	);
}

function branchLines(tasks: readonly TreeTask[]): string[] {
	const names = new Map(tasks.map(({ id, plan_key }) => [id, plan_key ?? id]));
	const lastChildren = new Map(tasks.map(({ id, parent_id }) => [parent_id, id]));
	const rails: string[] = [];
	return tasks.map(({ id, plan_key, title, status, blocked_by, parent_id, depth }) => {
		const isDeep = depth >= maxIndent;
		const isLast = lastChildren.get(parent_id) === id;
		const indent = rails.slice(0, depth).join('') + (isDeep ? '┆  ' : isLast ? '└─ ' : '├─ ');
		if (!isDeep) rails[depth] = isLast ? '   ' : '│  ';
		const others = blocked_by
			.filter((blocker) => isDeep || blocker !== parent_id)
			.map((blocker) => names.get(blocker) ?? blocker);
		const after =
			others.length > 0 ? dim(`  ${isDeep || parent_id === null ? '' : 'also '}after ${listSome(others.sort())}`) : '';
		const state = status === 'open' ? '' : `  ${statusPaints[status]?.(`[${status}]`)}`;
		return `${dim(indent + id)} ${plan_key ? `${plan_key} ` : ''}${cleanLine(title)}${state}${after}`;
	});
}

const mermaidStyles: Partial<Record<TaskStatus, string>> = {
	done: 'fill:#dafbe1,stroke:#1a7f37,color:#1f2328',
	in_progress: 'fill:#ddf4ff,stroke:#0969da,color:#1f2328',
	review: 'fill:#fff8c5,stroke:#9a6700,color:#1f2328',
	failed: 'fill:#ffebe9,stroke:#cf222e,color:#1f2328',
	cancelled: 'stroke-dasharray:4',
};

/** A fenced flowchart, ready to paste into Markdown. Arrows point from a task to those that wait for it. */
export function mermaidLines(trees: readonly TaskTree[]): string[] {
	const tasks = trees.flatMap((tree) => tree.tasks);
	const shown = new Set(tasks.map(({ id }) => id));
	const outside = new Set(tasks.flatMap(({ blocked_by }) => blocked_by.filter((id) => !shown.has(id))));
	const node = ({ id, plan_key, title, status }: TreeTask): string =>
		`${nodeId(id)}[${label(`${plan_key ?? id} ${title}`)}]${mermaidStyles[status] ? `:::${status}` : ''}`;
	const body = [
		...trees.flatMap(({ epic, tasks: own }) =>
			epic
				? [`subgraph ${nodeId(epic.id)} [${label(epic.title)}]`, ...own.map((task) => `  ${node(task)}`), 'end']
				: own.map(node),
		),
		...[...outside].map((id) => `${nodeId(id)}([${label(id)}])`),
		...tasks.flatMap(({ id, blocked_by }) => blocked_by.map((blocker) => `${nodeId(blocker)} --> ${nodeId(id)}`)),
		...Object.entries(mermaidStyles)
			.filter(([status]) => tasks.some((task) => task.status === status))
			.map(([status, style]) => `classDef ${status} ${style}`),
	];
	return ['```mermaid', 'flowchart TD', ...body.map((line) => `  ${line}`), '```'];
}

function nodeId(id: string): string {
	return id.replace('-', '_');
}

// Mermaid reads Markdown, HTML and directives inside quotes too, so most punctuation goes in as entity codes.
function label(text: string): string {
	return `"${cleanLine(text).replace(/[!-&*:-@[-`{-~]/g, (character) => `#${character.charCodeAt(0)};`)}"`;
}
