import type { TaskView } from '../../protocol.ts';
import { startComment } from '../feedback/composer.ts';
import { button, type Child, h, svg } from '../dom.ts';
import { type Layout, nodeSize } from './layout.ts';
import type { TaskGraph } from './model.ts';
import { renderInline } from '../markdown.ts';
import { go } from '../navigation.ts';
import { command, stateNames, statePill } from '../parts.ts';
import { state } from '../store.ts';

export function drawGraph(
	graph: TaskGraph,
	{ width, height, nodes, edges }: Layout,
	selected: string | undefined,
): Child {
	const steps = new Map(graph.criticalPath.map((key, step) => [key, step]));
	const related = selected === undefined ? undefined : graph.related(selected);
	const look = (isCritical: boolean, ...keys: string[]): string => {
		const bearing = keys.every((key) => related?.has(key)) ? 'related' : 'faded';
		return [isCritical && 'critical', related && bearing].filter(Boolean).join(' ');
	};
	const arrow = svg(
		'marker',
		{ id: 'arrow', markerUnits: 'userSpaceOnUse', markerWidth: 7, markerHeight: 8, refX: 7, refY: 4 },
		svg('path', { d: 'M0,0L7,4L0,8z' }),
	);
	const paths = edges.map(({ from, to, path }) =>
		svg('path', { d: path, class: `edge ${look(steps.get(to) === (steps.get(from) ?? Number.NaN) + 1, from, to)}` }),
	);
	const stop = selected !== undefined && nodes.has(selected) ? selected : nodes.keys().next().value;
	const boxes = [...nodes].map(([key, { x, y }]) => {
		const task = graph.tasks.get(key);
		if (!task) return null;
		const node = h(
			'button',
			{
				class: `node ${look(steps.has(key), key)}`,
				title: task.title,
				tabindex: key === stop ? 0 : -1,
				'data-key': key,
				'data-state': task.state,
				'aria-pressed': String(key === selected),
			},
			h('span', { class: 'node-head' }, h('b', {}, key), ' ', task.state !== 'planned' && stateNames[task.state]),
			h('span', { class: 'node-title', dir: 'auto' }, task.title.replaceAll('`', '')),
		);
		Object.assign(node.style, {
			left: `${x}px`,
			top: `${y}px`,
			width: `${nodeSize.width}px`,
			height: `${nodeSize.height}px`,
		});
		return node;
	});
	// The critical path goes last, so that it lies on top.
	const isCritical = (path: SVGElement): number => Number(path.classList.contains('critical'));
	return [
		svg(
			'svg',
			{ width, height, 'aria-hidden': 'true' },
			arrow,
			paths.sort((left, right) => isCritical(left) - isCritical(right)),
		),
		boxes,
	];
}

export function taskDetails(graph: TaskGraph, task: TaskView, select: (key: string | undefined) => void): Child {
	const { key, title, line } = task;
	const links = (keys: string[]): Child[] =>
		keys.map((other) => {
			const linked = graph.tasks.get(other);
			const name = linked?.title ?? state.plan?.criteria.find((criterion) => criterion.key === other)?.title;
			return h(
				'span',
				{ class: 'link' },
				linked ? button({ class: 'key' }, () => select(other), other) : h('span', { class: 'key' }, other),
				' ',
				h('span', { dir: 'auto' }, renderInline(name ?? '')),
				linked && linked.state !== 'planned' && [' ', statePill(linked.state)],
			);
		});
	const row = (name: string, values: Child[]): Child =>
		values.length > 0 && h('div', {}, h('dt', {}, name), h('dd', {}, values));
	const passage = { quote: `${key} ${title}`, line, revision: state.plan?.revision ?? 1 };
	const comment = button(
		{ class: 'comment-on-task' },
		() => startComment(passage, comment.getBoundingClientRect()),
		'Comment',
	);
	return [
		h(
			'div',
			{ class: 'item-head' },
			h('p', {}, h('span', { class: 'key' }, key), ' ', renderInline(title)),
			task.state !== 'planned' && statePill(task.state),
			comment,
			button({}, () => go({ tab: 'plan', line }), 'Show in plan'),
			button({ class: 'quiet', 'aria-label': 'Close' }, () => select(undefined), '✕'),
		),
		h(
			'dl',
			{},
			row('Stopped', task.stop ? [h('span', {}, renderInline(task.stop))] : []),
			row('After', links(task.after)),
			row('Blocks', links(graph.after(key))),
			row('Covers', links(task.covers)),
			row(
				'Files',
				task.files.map((file) => h('code', {}, file)),
			),
			row('Verify', task.verify.map(command)),
			row('Id', task.id ? [h('code', {}, task.id)] : []),
		),
	];
}
