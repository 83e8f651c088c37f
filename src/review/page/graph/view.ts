import { count } from '../../../system/words.ts';
import { button, closest, fill, h, isComposing } from '../dom.ts';
import { Canvas } from './canvas.ts';
import { drawGraph, taskDetails } from './drawing.ts';
import { type Layout, layOut } from './layout.ts';
import { type Scope, scopes, TaskGraph } from './model.ts';
import type { Place, View } from '../navigation.ts';
import { emptyState, shapeText } from '../parts.ts';
import { state, watch } from '../store.ts';

// The smallest scale at which titles are easy to read.
const readable = 0.85;

export class GraphView implements View {
	readonly element: HTMLElement;
	private readonly canvas = new Canvas();
	private readonly search = h('input', { type: 'search', placeholder: 'Find a task', 'aria-label': 'Find a task' });
	private readonly found = h('span', { class: 'found muted', role: 'status' });
	private readonly scopePicker = h('select', { 'aria-label': 'Tasks to show' });
	private readonly caption = h('span', { class: 'caption grow', role: 'status' });
	private readonly details = h('div', { class: 'details' });
	private readonly nothing = emptyState('No tasks yet', 'The graph appears when the plan has tasks.');
	private graph = new TaskGraph(null);
	private drawn: { source: string; layout: Layout } | undefined;
	private scope: Scope = 'all';
	private selected: string | undefined;

	constructor() {
		const { canvas, search, scopePicker } = this;
		const choices = ['all', 'critical', 'related'] as const;
		fill(
			scopePicker,
			choices.map((scope) => h('option', {}, scopes[scope])),
		);
		const zoom = h(
			'span',
			{ class: 'joined' },
			button({ 'aria-label': 'Zoom out' }, () => canvas.zoomBy(0.8), '−'),
			button({}, () => canvas.fit(), 'Fit'),
			button({ 'aria-label': 'Zoom in' }, () => canvas.zoomBy(1.25), '+'),
		);
		const toolbar = h('div', { class: 'toolbar' }, search, this.found, scopePicker, this.caption, zoom);
		this.element = h('section', { class: 'graph-view' }, toolbar, this.nothing, canvas.element, this.details);

		scopePicker.addEventListener('change', () => {
			this.scope = choices[scopePicker.selectedIndex] ?? 'all';
			this.selected ??= this.scope === 'related' ? this.graph.tasks.keys().next().value : undefined;
			this.render();
		});
		search.addEventListener('input', () => this.find(0));
		search.addEventListener('keydown', (event) => event.key === 'Enter' && !isComposing(event) && this.find(1));
		canvas.element.addEventListener('click', ({ target }) => {
			const key = closest(target, '.node')?.dataset.key;
			if (key !== undefined) this.select(key === this.selected ? undefined : key);
		});
		canvas.element.addEventListener('keydown', (event) => this.move(event));
		watch(['plan'], () => {
			this.graph = new TaskGraph(state.plan);
			if (!this.graph.tasks.has(this.selected ?? '')) this.selected = undefined;
			this.render();
		});
	}

	show({ task }: Place): void {
		if (task === undefined) this.render();
		else this.jumpTo(task);
	}

	private render(): void {
		const { graph, canvas, selected } = this;
		if (this.element.hidden) return;
		const { shown, total } = graph.within(this.scope, selected);
		this.nothing.hidden = shown.length > 0;
		canvas.element.hidden = shown.length === 0;
		const task = graph.tasks.get(selected ?? '');
		fill(this.details, task && taskDetails(graph, task, (key) => (key ? this.jumpTo(key) : this.select(undefined))));
		fill(
			this.caption,
			graph.criticalPath.length > 0 &&
				h('span', { class: 'legend' }, `Critical path: ${count(graph.criticalPath.length, 'task')}`),
			shown.length < total
				? `Showing ${shown.length} of ${total} tasks. Find one to see those near it.`
				: state.plan?.summary.waves[0] && shapeText(state.plan.summary),
		);
		if (shown.length === 0) return;

		const source = JSON.stringify(shown.map(({ key, after }) => [key, after]));
		const isNew = source !== this.drawn?.source;
		if (!this.drawn || isNew) this.drawn = { source, layout: layOut(shown, graph.depths) };
		const { layout } = this.drawn;
		const focused = closest(document.activeElement, '.node')?.dataset.key;
		const critical = new Set(graph.criticalPath);
		canvas.draw(layout, drawGraph(graph, layout, selected), (key) => ({
			class: key === selected ? 'selected' : critical.has(key) ? 'critical' : '',
			'data-state': graph.tasks.get(key)?.state ?? '',
		}));
		this.nodeOf(focused)?.focus({ preventScroll: true });
		if (!isNew) return;
		canvas.fit(readable);
		this.reveal(selected ?? graph.criticalPath[0] ?? shown[0]?.key);
	}

	private select(key: string | undefined): void {
		this.selected = key;
		this.render();
	}

	private jumpTo(key: string): void {
		if (this.scope === 'critical' && !this.graph.criticalPath.includes(key)) {
			this.scope = 'all';
			this.scopePicker.selectedIndex = 0;
		}
		this.select(key);
		this.reveal(key);
	}

	private reveal(key: string | undefined): void {
		const corner = this.drawn?.layout.nodes.get(key ?? '');
		if (corner) this.canvas.reveal(corner);
	}

	private find(step: number): void {
		const matches = this.graph.find(this.search.value);
		const match = matches[step === 0 ? 0 : (matches.indexOf(this.selected ?? '') + step) % matches.length];
		this.search.classList.toggle('no-match', this.search.value !== '' && !match);
		const place = match ? `${matches.indexOf(match) + 1} of ${matches.length}` : 'No match';
		fill(this.found, this.search.value.trim() !== '' && place);
		if (match) this.jumpTo(match);
		else this.select(undefined);
	}

	/** Left and right follow dependencies; up and down stay in the wave. */
	private move(event: KeyboardEvent): void {
		const nodes = this.drawn?.layout.nodes;
		const key = closest(event.target, '.node')?.dataset.key ?? '';
		const here = nodes?.get(key);
		if (event.key === 'Escape') this.select(undefined);
		if (!nodes || !here || !event.key.startsWith('Arrow')) return;
		event.preventDefault();
		const isThatWay: Record<string, (other: string, x: number, y: number) => boolean> = {
			ArrowLeft: (other) => this.graph.before(key).includes(other),
			ArrowRight: (other) => this.graph.after(key).includes(other),
			ArrowUp: (_, x, y) => x === here.x && y < here.y,
			ArrowDown: (_, x, y) => x === here.x && y > here.y,
		};
		const [next] = [...nodes]
			.filter(([other, { x, y }]) => isThatWay[event.key]?.(other, x, y))
			.map(([other, { x, y }]) => ({ other, distance: Math.hypot(x - here.x, y - here.y) }))
			.sort((left, right) => left.distance - right.distance);
		if (!next) return;
		this.select(next.other);
		this.nodeOf(next.other)?.focus();
	}

	private nodeOf(key: string | undefined): HTMLElement | null {
		return this.canvas.element.querySelector(`.node[data-key="${CSS.escape(key ?? '')}"]`);
	}
}
